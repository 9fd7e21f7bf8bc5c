/** Makes a dataset that flashinfer-bench loads and runs from a capture. */
@NullMarked
package dev.kerneltap.export;

import org.jspecify.annotations.NullMarked;
