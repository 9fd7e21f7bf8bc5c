package dev.kerneltap.internals.profile;

import dev.kerneltap.internals.serving.Life;
import dev.kerneltap.internals.serving.Periods;
import dev.kerneltap.internals.serving.Worker;
import java.util.ArrayList;
import java.util.List;

/** The entries of one {@link ServerBook}, by the letter of their kind. {@link BookExpiry} alone deletes facts. */
final class BookDrawers {
    /** {@code M}: its id, the span of its API logs, and a digest of each life as it was when periods were derived. */
    final Drawer meta;

    /** {@code L}, {@code W} and {@code R}: its lives, processes and runs of steps. */
    final Drawer lives;

    final Drawer workers;
    final Drawer runs;

    /** {@code P} and a period: when a fact was last added to it, by which it expires. */
    final Drawer touched;

    /** {@code B}, a period and a number: its batches, which are merged when that halves them. */
    final Drawer batches;

    /** {@code Q} and a period: it is to be derived again. */
    final Drawer stale;

    /** {@code Y} and a number: a fact of vLLM's that waits for its year. */
    final Drawer yearless;

    /** It has four kinds of its own. */
    final Lessons lessons;

    BookDrawers(Shelf shelf, String server, Periods periods) {
        meta = new Drawer(shelf, 'M', server);
        lives = new Drawer(shelf, 'L', server);
        workers = new Drawer(shelf, 'W', server);
        runs = new Drawer(shelf, 'R', server);
        touched = new Drawer(shelf, 'P', server);
        batches = new Drawer(shelf, 'B', server);
        stale = new Drawer(shelf, 'Q', server);
        yearless = new Drawer(shelf, 'Y', server);
        lessons = new Lessons(shelf, server, periods);
    }

    Timeline timeline() {
        List<StepRun> allRuns = new ArrayList<>();
        runs.all("").forEach((id, run) -> allRuns.add(StepRun.load(id, run)));
        return new Timeline(lives.facts("", "~", Life.class), workers.facts("", "~", Worker.class), allRuns);
    }
}
