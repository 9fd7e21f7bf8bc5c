package dev.kerneltap.workload;

import java.util.List;

/**
 * The content of one JSONL line, without its uuid. Axes and inputs are in the order in which the line has them.
 *
 * @param matched whether a definition took the call
 * @param name the definition's name if one did, and otherwise the API's
 * @param axes the variable axes that the call determines; empty for a raw workload
 */
public record Workload(boolean matched, String name, List<Axis> axes, List<NamedInput> inputs) {
    public record Axis(String name, long size) {}

    public record NamedInput(String name, Input input) {}
}
