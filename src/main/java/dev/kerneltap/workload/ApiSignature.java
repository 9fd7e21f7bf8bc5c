package dev.kerneltap.workload;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * What the signature table knows about one API.
 *
 * @param names the positional parameters, {@code self} included
 * @param positions the index of each of those
 * @param inputs for a definition's input, the parameter that carries it under another name
 * @param planInputs for a definition's input, the parameter of the wrapper's {@code plan} that carries it
 * @param routingMethods the {@code routing_method_type} that each prefix of a definition's name stands for
 */
record ApiSignature(
        List<String> names,
        Map<String, Integer> positions,
        Map<String, Parameter> inputs,
        Map<String, Parameter> planInputs,
        Map<String, Long> routingMethods) {
    static final ApiSignature UNKNOWN = new ApiSignature(List.of(), Map.of(), Map.of(), Map.of(), Map.of());

    /** A parameter, or with {@code item} at 0 or more, that item of the tuple that it holds. */
    record Parameter(String name, int item) {
        static final int WHOLE = -1;
    }

    /** The routing method of the longest prefix that {@code definitionName} has. */
    OptionalLong routingMethod(String definitionName) {
        OptionalLong method = OptionalLong.empty();
        int longest = -1;
        for (Map.Entry<String, Long> prefix : routingMethods.entrySet()) {
            if (definitionName.startsWith(prefix.getKey()) && prefix.getKey().length() > longest) {
                longest = prefix.getKey().length();
                method = OptionalLong.of(prefix.getValue());
            }
        }
        return method;
    }
}
