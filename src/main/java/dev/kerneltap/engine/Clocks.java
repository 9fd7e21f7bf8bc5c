package dev.kerneltap.engine;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compares the times that servers print, of which vLLM's have no year. */
final class Clocks {
    private static final Duration NEAR = Duration.ofSeconds(2);

    /** The years that two neighbouring lines may be in: a common one, a leap one, or either side of New Year. */
    private static final List<List<Integer>> YEARS =
            List.of(List.of(2024, 2024), List.of(2025, 2025), List.of(2025, 2026), List.of(2026, 2025));

    private Clocks() {}

    /** Whether they are at most two seconds apart. In a log with no clocks, order is all there is to go by. */
    static boolean near(@Nullable String first, @Nullable String second) {
        if (first == null || second == null) {
            return first == null && second == null;
        }
        if (first.equals(second)) {
            return true;
        }
        for (List<Integer> years : YEARS) {
            LocalDateTime from = parse(first, years.get(0));
            LocalDateTime to = parse(second, years.get(1));
            if (from != null && to != null && Duration.between(from, to).abs().compareTo(NEAR) <= 0) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable LocalDateTime parse(String clock, int yearIfNone) {
        String dated = clock.charAt(2) == '-' ? yearIfNone + "-" + clock : clock;
        try {
            return LocalDateTime.parse(dated.replace(' ', 'T').replace(',', '.'));
        } catch (DateTimeException e) {
            return null;
        }
    }
}
