package dev.kerneltap.export.internals;

import dev.kerneltap.call.Call;
import dev.kerneltap.internals.cost.CostModel;
import dev.kerneltap.internals.cost.Launch;
import dev.kerneltap.internals.profile.Profile;
import dev.kerneltap.internals.profile.ProfileRow;
import dev.kerneltap.report.Capture;
import dev.kerneltap.report.Report;
import dev.kerneltap.workload.Outcome;
import java.util.ArrayList;
import java.util.List;

/**
 * The runs of one distinct call that were either all logged or all replayed.
 *
 * @param standIn whether the launch's context was worked out from the cache's usage
 */
record Traffic(Launch launch, Load load, boolean standIn) {
    static List<Traffic> of(Profile profile, CostModel costs) {
        List<Traffic> traffic = new ArrayList<>();
        for (ProfileRow row : profile.rows(null)) {
            for (ProfileRow.Portion part : row.parts()) {
                for (boolean replayed : new boolean[] {false, true}) {
                    long calls = replayed ? part.replayed() : part.logged();
                    Double context = replayed ? part.context().mean() : null;
                    Launch launch =
                            new Launch(part.kernel().call(), part.kernel().outcome(), replayed, context);
                    if (calls > 0) {
                        Load load = Load.of(calls, costs.of(launch, profile.matcher(), part.gpu()), row.estimated());
                        traffic.add(new Traffic(
                                launch, load, replayed && part.context().standIn()));
                    }
                }
            }
        }
        return traffic;
    }

    static List<Traffic> of(Capture capture) {
        CostModel costs = CostModel.builtIn();
        List<Traffic> traffic = new ArrayList<>();
        for (Capture.Row row : capture.rows()) {
            if (row.count() > 0 && !Report.isSetup(row)) {
                Launch launch = new Launch(row.call(), row.outcome(), false, null);
                Load load = Load.of(row.count(), costs.of(launch, capture.matcher(), null), false);
                traffic.add(new Traffic(launch, load, false));
            }
        }
        return traffic;
    }

    Call call() {
        return launch.call();
    }

    Outcome outcome() {
        return launch.outcome();
    }
}
