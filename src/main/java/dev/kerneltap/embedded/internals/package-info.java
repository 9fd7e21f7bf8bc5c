/** How the services run: the course of {@code up}, and the watch on a sink in this process. */
@NullMarked
package dev.kerneltap.embedded.internals;

import org.jspecify.annotations.NullMarked;
