/** From the lines of a vLLM or SGLang server to scheduler steps and speculative-decoding windows. */
@NullMarked
package dev.kerneltap.engine;

import org.jspecify.annotations.NullMarked;
