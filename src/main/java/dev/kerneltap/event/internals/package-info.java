/** The values of the profile topic. */
@NullMarked
package dev.kerneltap.event.internals;

import org.jspecify.annotations.NullMarked;
