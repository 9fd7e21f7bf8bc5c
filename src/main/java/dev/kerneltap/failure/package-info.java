/** Failures that a user can mend, as opposed to bugs. */
@NullMarked
package dev.kerneltap.failure;

import org.jspecify.annotations.NullMarked;
