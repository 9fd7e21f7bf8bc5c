/** Failures that a user can mend, as opposed to bugs, and text that is safe to put in a message. */
@NullMarked
package dev.kerneltap.failure;

import org.jspecify.annotations.NullMarked;
