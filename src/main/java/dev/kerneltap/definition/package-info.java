/** Kernel definitions, as FlashInfer dumps them and flashinfer-bench keeps them, and the catalog of those in use. */
@NullMarked
package dev.kerneltap.definition;

import org.jspecify.annotations.NullMarked;
