package dev.kerneltap.workload;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What matching made of a call.
 *
 * @param definitionKey {@code name@structural-hash} of the definition that took the call; null for a raw call
 * @param reasons never empty for a lenient match or a raw call
 */
public record Outcome(
        Kind kind, Workload workload, @Nullable String definitionKey, List<Reason> reasons) {
    public enum Kind {
        STRICT,
        LENIENT,
        RAW
    }
}
