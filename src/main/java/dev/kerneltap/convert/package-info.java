/** Calls to JSONL files, with no broker. */
@NullMarked
package dev.kerneltap.convert;

import org.jspecify.annotations.NullMarked;
