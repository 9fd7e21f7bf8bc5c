/** The logs that a file holds, and the files that hold none. */
@NullMarked
package dev.kerneltap.log.internals;

import org.jspecify.annotations.NullMarked;
