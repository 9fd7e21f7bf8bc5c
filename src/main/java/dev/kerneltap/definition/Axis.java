package dev.kerneltap.definition;

import java.util.OptionalLong;

/**
 * A named size.
 *
 * @param variable whether each workload gives its own value
 * @param value empty for a variable, and for a constant whose value FlashInfer's tracer could not find
 */
public record Axis(String name, boolean variable, OptionalLong value) {}
