/** Faults that stop nothing, as they are shown to an operator. */
@NullMarked
package dev.kerneltap.failure.internals;

import org.jspecify.annotations.NullMarked;
