package dev.kerneltap.internals.profile;

import static java.util.Objects.requireNonNull;

import dev.kerneltap.internals.serving.CallBatch;
import dev.kerneltap.internals.serving.Fact;
import dev.kerneltap.internals.serving.Life;
import dev.kerneltap.internals.serving.LogTime;
import dev.kerneltap.internals.serving.Observation;
import dev.kerneltap.internals.serving.Periods;
import dev.kerneltap.internals.serving.StepBatch;
import dev.kerneltap.internals.serving.Trace;
import dev.kerneltap.internals.serving.Worker;
import dev.kerneltap.log.StateReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The fold of one server's observations. It keeps facts as they come and derives counts from them afterwards, so the
 * result is the same in whatever order the server's logs arrive. All its state is on the shelf; an instance is only a
 * view, to be dropped after use.
 *
 * <p>Its entries, by the letter of their kind ({@link Lessons} has four more):
 *
 * <ul>
 *   <li>{@code M}: its id, the span of its API logs, and a digest of each life as it was when periods were derived.
 *   <li>{@code L}, {@code W}, {@code R}: its lives, processes and runs of steps. They go with their life's last period.
 *   <li>{@code P} and a period: when a fact was last added to it, by which it expires.
 *   <li>{@code B}, a period and a number: its batches, which are merged when that halves them.
 *   <li>{@code Q} and a period: it is to be derived again.
 *   <li>{@code Y} and a number: a fact of vLLM's that waits for its year.
 * </ul>
 */
public final class ServerBook {
    private static final int AT_ONCE = 256;

    private final String key;
    private final Periods periods;
    private final Drawer meta;
    private final Drawer lives;
    private final Drawer workers;
    private final Drawer runs;
    private final Drawer touched;
    private final Drawer batches;
    private final Drawer stale;
    private final Drawer yearless;
    private final Lessons lessons;
    private final BookCover cover;

    /** Opens the book of the server whose {@link ServerId#key} is {@code key}. */
    public ServerBook(Shelf shelf, String key, Periods periods) {
        this.key = key;
        this.periods = periods;
        meta = new Drawer(shelf, 'M', key);
        lives = new Drawer(shelf, 'L', key);
        workers = new Drawer(shelf, 'W', key);
        runs = new Drawer(shelf, 'R', key);
        touched = new Drawer(shelf, 'P', key);
        batches = new Drawer(shelf, 'B', key);
        stale = new Drawer(shelf, 'Q', key);
        yearless = new Drawer(shelf, 'Y', key);
        lessons = new Lessons(shelf, key, periods);
        cover = BookCover.load(meta.get(""));
    }

    /** The key of the first server on the shelf after {@code key}, which may be empty; null if there is none. */
    public static @Nullable String next(Shelf shelf, String key) {
        SortedMap<String, StateReader> following = new Drawer(shelf, 'M', "").range(key + '!', "~", 1);
        return following.isEmpty() ? null : following.firstKey();
    }

    /** Keeps an observation that arrived at {@code now}, on the clock by which {@link #expire} is called. */
    public void add(Observation observation, long now) {
        cover.id = observation.server();
        cover.heardAt = Math.max(cover.heardAt, now);
        for (Fact fact : observation.facts()) {
            if (LogTime.isYearless(fact.time())) {
                yearless.putFact(cover.nextName(), fact);
            } else {
                add(fact);
            }
        }
        meta.put("", cover.save(meta.value()));
    }

    private void add(Fact fact) {
        if (fact instanceof Life life) {
            lives.putFact(Drawer.name(life.begin()), life);
        } else if (fact instanceof Worker worker) {
            Worker before = worker(worker.id());
            workers.putFact(worker.id(), worker);
            cover.sawCalls(worker.firstCall(), worker.lastCall());
            reached(before == null ? worker.lastCall() : before.lastCall(), worker.lastCall());
        } else if (fact instanceof Trace segment) {
            addTrace(segment);
        } else {
            addBatch(fact);
        }
    }

    private @Nullable Worker worker(String id) {
        StateReader stored = workers.get(id);
        return stored == null ? null : (Worker) Observation.loadFact(stored);
    }

    private void addTrace(Trace segment) {
        Worker worker = worker(segment.worker());
        List<Life> before =
                worker == null ? List.of() : lives.facts("", Drawer.name(worker.firstCall() + 1), Life.class);
        if (worker == null || before.isEmpty() || !Lessons.isTraffic(segment, worker, before.get(before.size() - 1))) {
            lessons.add(segment);
            stale.mark(Drawer.name(periods.start(segment.time())));
        }
    }

    private void addBatch(Fact batch) {
        String period = Drawer.name(periods.start(batch.time()));
        batches.putFact(period + cover.nextName(), batch);
        touched.put(period, touched.value().writeLong(cover.heardAt));
        stale.mark(period);
        if (batch instanceof StepBatch steps) {
            StateReader stored = runs.get(steps.run());
            StepRun before = stored == null ? StepRun.of(steps) : StepRun.load(steps.run(), stored);
            StepRun run = before.plus(StepRun.of(steps));
            runs.put(run.id(), run.save(runs.value()));
            reached(before.last(), run.last());
            if (!steps.prefills().isEmpty()) {
                outdate(steps.first() - PrefillSizes.MARGIN_SECONDS, steps.last() + PrefillSizes.MARGIN_SECONDS);
            }
        } else if (batch instanceof CallBatch calls && !calls.prefills().isEmpty()) {
            outdate(calls.first() - PrefillSizes.MARGIN_SECONDS, calls.last() + PrefillSizes.MARGIN_SECONDS);
        }
    }

    /** A log that ended at one time now reaches another, so what lacked its lines in between no longer does. */
    private void reached(long before, long now) {
        if (now != before) {
            outdate(Math.min(before, now) + LifeSpan.SLACK_SECONDS, Math.max(before, now) + LifeSpan.SLACK_SECONDS);
        }
    }

    private void outdate(long from, long to) {
        String first = from == Long.MIN_VALUE ? "" : Drawer.name(periods.start(from));
        for (String period :
                touched.range(first, Drawer.name(to) + '~', Integer.MAX_VALUE).keySet()) {
            stale.mark(period);
        }
    }

    /**
     * Derives what has changed, for as long as there is time, though always something.
     *
     * @return whether nothing is left to derive
     */
    public boolean settle(BooleanSupplier hasTime, ProfileReceiver out) {
        if (cover.id == null) {
            return true;
        }
        boolean settled = giveYears(hasTime);
        Timeline timeline = timeline();
        timeline.judge(lessons);
        Long changed = cover.firstChanged(timeline);
        if (changed != null) {
            outdate(changed, Long.MAX_VALUE);
        }
        out.server(timeline.state(requireNonNull(cover.id)));
        settled &= derive(timeline, hasTime, out);
        meta.put("", cover.save(meta.value()));
        return settled;
    }

    /** vLLM's times take their year from the server's API logs, so with none they go on waiting. */
    private boolean giveYears(BooleanSupplier hasTime) {
        long earliest = cover.earliestLine();
        for (String from = ""; earliest != LogTime.NONE; ) {
            SortedMap<String, StateReader> waiting = yearless.range(from, "~", AT_ONCE);
            for (Map.Entry<String, StateReader> fact : waiting.entrySet()) {
                add(Observation.loadFact(fact.getValue()).dated(earliest));
                yearless.delete(fact.getKey());
                from = fact.getKey();
            }
            if (waiting.size() < AT_ONCE || !hasTime.getAsBoolean()) {
                return waiting.size() < AT_ONCE;
            }
        }
        return true;
    }

    private Timeline timeline() {
        List<StepRun> allRuns = new ArrayList<>();
        runs.all("").forEach((id, run) -> allRuns.add(StepRun.load(id, run)));
        return new Timeline(lives.facts("", "~", Life.class), workers.facts("", "~", Worker.class), allRuns);
    }

    private boolean derive(Timeline timeline, BooleanSupplier hasTime, ProfileReceiver out) {
        CallNames calls = new CallNames(key, out);
        for (String from = ""; ; ) {
            Set<String> names = stale.range(from, "~", AT_ONCE).keySet();
            for (String name : names) {
                if (!from.isEmpty() && !hasTime.getAsBoolean()) {
                    return false;
                }
                long start = Drawer.number(name);
                if (touched.get(name) != null) {
                    out.period(new PeriodFold(timeline, lessons, calls, this::facts, start, periods.end(start))
                            .fold(key));
                }
                stale.delete(name);
                from = name;
            }
            if (names.size() < AT_ONCE) {
                return true;
            }
        }
    }

    private PeriodFacts facts(long time) {
        String period = Drawer.name(periods.start(time));
        PeriodFacts facts = new PeriodFacts(batches.facts(period, period + '~', Fact.class));
        List<Fact> compacted = facts.compacted();
        if (compacted != null) {
            batches.clear(period);
            compacted.forEach(batch -> batches.putFact(period + cover.nextName(), batch));
        }
        return facts;
    }

    /**
     * Forgets the periods that nothing has been added to since {@code cutoff}, and the lives that have none left. The
     * latest life stays for as long as its server is heard from.
     *
     * @param expired takes the start of each such period
     * @return whether the whole server has gone
     */
    public boolean expire(long cutoff, LongConsumer expired) {
        NavigableSet<Long> left = new TreeSet<>();
        SortedMap<String, StateReader> all = touched.all("");
        all.forEach((name, value) -> {
            if (value.readLong() >= cutoff) {
                left.add(Drawer.number(name));
            } else {
                batches.clear(name);
                touched.delete(name);
                stale.delete(name);
                expired.accept(Drawer.number(name));
            }
        });
        boolean gone = left.isEmpty() && cover.heardAt < cutoff;
        if (!gone && left.size() == all.size()) {
            // A life with no period may be waiting for its other logs.
            return false;
        }
        NavigableMap<Long, LifeSpan> spans = timeline().spans();
        for (LifeSpan span : spans.values()) {
            Long next = spans.higherKey(span.begin());
            Long period = left.ceiling(span.life == null ? Long.MIN_VALUE : periods.start(span.begin()));
            if (gone || (next != null && (period == null || period > span.lastSecond()))) {
                forget(span);
            }
        }
        if (gone) {
            yearless.clear("");
            meta.delete("");
        }
        return gone;
    }

    private void forget(LifeSpan span) {
        for (Worker worker : span.workers) {
            workers.delete(worker.id());
            lessons.forget(worker.id());
        }
        span.runs.forEach(run -> runs.delete(run.id()));
        if (span.life != null) {
            lives.delete(Drawer.name(span.begin()));
        }
    }
}
