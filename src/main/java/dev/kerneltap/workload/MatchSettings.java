package dev.kerneltap.workload;

/**
 * How calls are matched.
 *
 * @param strict whether a call that fits no definition fully stays raw, where it could match leniently
 * @param includeDefaults whether lines also carry the parameters that the caller left at their defaults
 */
public record MatchSettings(boolean strict, boolean includeDefaults, SignatureTable signatures) {
    /** Lenient matching on, no defaults in lines, and the built-in table. */
    public static MatchSettings defaults() {
        return new MatchSettings(false, false, SignatureTable.builtIn());
    }
}
