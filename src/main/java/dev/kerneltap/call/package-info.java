/** From lines to FlashInfer calls: block assembly, values, plan pairing and signatures. */
@NullMarked
package dev.kerneltap.call;

import org.jspecify.annotations.NullMarked;
