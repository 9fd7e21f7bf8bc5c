package dev.kerneltap.report.ranking;

import dev.kerneltap.cost.Cost;
import dev.kerneltap.cost.CostModel;
import dev.kerneltap.cost.Launch;
import dev.kerneltap.profile.Profile;
import dev.kerneltap.profile.ProfileRow;
import dev.kerneltap.report.ranking.PricedRow.Price;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A profile's rows and kernels, the most time first. Those that have no time follow, by calls.
 *
 * @param by the labels by which rows are split
 * @param gpus the names of the GPUs that times were reckoned for
 */
public record Ranking(
        Profile profile,
        List<String> by,
        List<PricedRow> rows,
        List<RankedKernel> kernels,
        TotalCost total,
        SortedSet<String> gpus) {

    /** The busiest rows keep their costs, which take as much memory as all the rest of a row, in 2% of the heap. */
    private static final long KEPT_PRICES = Runtime.getRuntime().maxMemory() / 50 / 240;

    public static Ranking of(Profile profile, List<String> by, CostModel costs) {
        return of(profile, by, costs, KEPT_PRICES);
    }

    static Ranking of(Profile profile, List<String> by, CostModel costs, long keptPrices) {
        CostModel model = costs.forProfile(profile);
        Function<ProfileRow, Price> again = row -> price(row, profile, model, gpu -> {});
        NavigableSet<String> gpus = new TreeSet<>();
        List<PricedRow> rows = new ArrayList<>();
        // A record as the key would cost a short run 25 ms to link.
        Map<List<Object>, RankedKernel> byKernel = new LinkedHashMap<>();
        for (ProfileRow row : profile.rows(by)) {
            Price price = price(row, profile, model, gpus::add);
            PricedRow priced = new PricedRow(row, price, rows.size() < keptPrices ? same -> price : again);
            boolean matched = row.definition() != null;
            RankedKernel kernel = byKernel.computeIfAbsent(
                    List.of(row.labels(), row.name(), matched),
                    key -> new RankedKernel(
                            row.labels(), row.name(), matched, new TotalCost(), new ArrayList<>(), new HashSet<>()));
            kernel.add(priced, price.spend());
            rows.add(priced);
        }
        rows.sort(PricedRow.BY_TIME);
        List<RankedKernel> kernels = new ArrayList<>(byKernel.values());
        kernels.sort(Comparator.comparing(RankedKernel::spend, TotalCost.BY_TIME));
        TotalCost total = new TotalCost();
        for (RankedKernel kernel : kernels) {
            kernel.rows().sort(PricedRow.BY_TIME);
            total.add(kernel.spend());
        }
        return new Ranking(profile, by, rows, kernels, total, gpus);
    }

    /** {@code gpus} is told the name of each GPU that a time is reckoned for. */
    private static Price price(ProfileRow row, Profile profile, CostModel model, Consumer<String> gpus) {
        Price price = new Price(new TotalCost(), new MeasuredTime());
        for (ProfileRow.Portion whole : row.parts()) {
            // A roofline is linear in the context, so its mean serves. A measured time need not be.
            for (ProfileRow.Portion part : model.timings().isEmpty() ? List.of(whole) : whole.byContext()) {
                Cost each = model.of(Launch.of(part), profile.matcher(), part.gpu());
                price.spend().add(each, part.calls());
                price.measured().add(each.measured(), part.calls());
                if (each.seconds() != null) {
                    gpus.accept(String.valueOf(model.gpuName(part.gpu())));
                }
            }
        }
        return price;
    }

    /** Where the times come from and what they are worth, as a sentence. */
    public String basis() {
        if (total.seconds() == null) {
            return "No call has a time, so kernels are ranked by calls: " + total.note() + ".";
        }
        String on = " on " + String.join(", ", gpus);
        if (total.measuredShare() == 1) {
            return "Times are flashinfer-bench's measurements" + on + ".";
        }
        boolean someMeasured =
                rows.stream().anyMatch(priced -> priced.measured().solution() != null);
        return "Times are rooflines" + on + ": lower bounds from shapes and peak rates, not measurements."
                + (someMeasured
                        ? " Measured times are shown beside them, and --basis measured ranks by those alone."
                        : "");
    }
}
