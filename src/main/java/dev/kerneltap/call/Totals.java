package dev.kerneltap.call;

import dev.kerneltap.log.Damage;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/**
 * What became of the input that is in no ledger row.
 *
 * @param resent records dropped because their offset had been read before
 * @param foreignBlocks blocks of SGLang's own kernel logger, which are skipped
 * @param capped calls that were read, but whose new signature the ledger's cap turned away
 * @param rejected how often each kind of damage was met; kinds that were not met are absent
 */
public record Totals(long resent, long foreignBlocks, long capped, Map<Damage, Long> rejected) {
    public static final Totals NONE = new Totals(0, 0, 0, Map.of());

    public Totals {
        Map<Damage, Long> met = new EnumMap<>(Damage.class);
        met.putAll(rejected);
        met.values().removeAll(Collections.singleton(0L));
        rejected = Collections.unmodifiableMap(met);
    }

    public Totals plus(Totals other) {
        Map<Damage, Long> sum = new EnumMap<>(Damage.class);
        sum.putAll(rejected);
        other.rejected.forEach((damage, count) -> sum.merge(damage, count, Long::sum));
        return new Totals(resent + other.resent, foreignBlocks + other.foreignBlocks, capped + other.capped, sum);
    }
}
