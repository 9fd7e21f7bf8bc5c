package dev.kerneltap.internals.capture;

import dev.kerneltap.call.Call;
import dev.kerneltap.call.CallReceiver;
import dev.kerneltap.call.Signature;
import dev.kerneltap.call.Site;
import dev.kerneltap.call.Totals;
import dev.kerneltap.definition.Catalog;
import dev.kerneltap.internals.profile.HeapFold;
import dev.kerneltap.internals.profile.Kernel;
import dev.kerneltap.internals.profile.Profile;
import dev.kerneltap.internals.serving.LogObserver;
import dev.kerneltap.internals.serving.Periods;
import dev.kerneltap.log.Damage;
import dev.kerneltap.log.Line;
import dev.kerneltap.report.Capture;
import dev.kerneltap.workload.Matcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts log files, by the observers and the fold that the topology runs. */
public final class FileCounts {
    private final Periods periods;
    private final Catalog catalog;
    private final Matcher matcher;
    private final HeapFold fold;
    private final @Nullable Map<Signature, long[]> logged;
    private int logs;

    /** {@code withLogged} asks for {@link Counts#logged} too. */
    public FileCounts(Periods periods, Catalog catalog, Matcher matcher, boolean withLogged) {
        this.catalog = catalog;
        this.matcher = matcher;
        this.periods = periods;
        this.fold = new HeapFold(periods, matcher);
        this.logged = withLogged ? new HashMap<>() : null;
    }

    /** The receiver for one more log, which must be told of its end. */
    public CallReceiver log(String path, Map<String, String> labels) {
        LogObserver observer = new LogObserver(Integer.toString(logs++), periods);
        observer.locate(path, labels);
        return new CallReceiver() {
            @Override
            public void call(Signature signature, Site site) {
                observer.call(signature, site);
                observer.drainFinished(fold);
                if (logged != null) {
                    logged.computeIfAbsent(signature, key -> new long[1])[0]++;
                }
            }

            @Override
            public void rejected(Damage damage, Site site, byte[] excerpt) {
                observer.rejected(damage, site, excerpt);
            }

            @Override
            public void banner(String writer, @Nullable Long loggedAt) {
                observer.banner(writer, loggedAt);
            }

            @Override
            public void device(String writer, int index) {
                observer.device(writer, index);
            }

            @Override
            public void otherLine(String writer, Line line) {
                observer.otherLine(writer, line);
                observer.drainFinished(fold);
            }

            @Override
            public void end() {
                observer.end();
                observer.drain(true, fold);
            }
        };
    }

    public Counts finish(Totals totals) {
        Profile profile = fold.finish(catalog);
        if (logged == null) {
            return new Counts(profile, null);
        }
        List<Capture.Row> rows = new ArrayList<>(logged.size());
        logged.forEach((signature, count) -> {
            Kernel known = profile.kernels().get(signature.id());
            Call call = known != null ? known.call() : signature.call();
            rows.add(new Capture.Row(call, count[0], known != null ? known.outcome() : matcher.match(call)));
        });
        return new Counts(profile, new Capture(rows, totals, catalog, matcher));
    }
}
