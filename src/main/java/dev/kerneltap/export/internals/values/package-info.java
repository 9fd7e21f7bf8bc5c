/** The values of the tensors that cannot be random: synthesised, or read from FlashInfer's dumps. */
@NullMarked
package dev.kerneltap.export.internals.values;

import org.jspecify.annotations.NullMarked;
