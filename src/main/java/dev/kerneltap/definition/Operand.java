package dev.kerneltap.definition;

import java.util.List;

/**
 * An input or an output of a definition.
 *
 * @param scalar whether it is a Python number and not a tensor; a tensor of rank 0 has an empty shape too
 * @param shape for each dimension an axis's name, or a size in decimal digits
 * @param dtype without {@code torch.}
 */
public record Operand(String name, boolean scalar, List<String> shape, String dtype, boolean optional) {
    /** The dtype that FlashInfer's tracer writes for a tensor that it did not see. It agrees with any. */
    public static final String UNKNOWN_DTYPE = "unknown";

    /** Whether an entry of a shape is a size and not an axis's name. */
    public static boolean isSize(String dimension) {
        for (int i = 0; i < dimension.length(); i++) {
            if (dimension.charAt(i) < '0' || dimension.charAt(i) > '9') {
                return false;
            }
        }
        return !dimension.isEmpty() && dimension.length() <= 18;
    }

    public boolean hasDtype() {
        return !dtype.equals(UNKNOWN_DTYPE);
    }

    public boolean isRequiredTensor() {
        return !scalar && !optional;
    }
}
