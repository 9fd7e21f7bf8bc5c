/** What the file commands share to read calls quickly. */
@NullMarked
package dev.kerneltap.call.internals;

import org.jspecify.annotations.NullMarked;
