package dev.kerneltap.cli;

import dev.kerneltap.embedded.DataFolder;
import dev.kerneltap.embedded.Pipeline;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.ship.PositionFile;
import dev.kerneltap.ship.Shipper;
import dev.kerneltap.ship.Sources;
import dev.kerneltap.streams.Cluster;
import dev.kerneltap.streams.MetricsServer;
import dev.kerneltap.streams.Settlement;
import dev.kerneltap.streams.Topics;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.streams.Topology;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/** One run of {@code up} on a broker that has started: it starts the other parts, watches them, and stops them. */
final class UpRun {
    private static final Duration BRISK = Duration.ofMillis(20);
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);

    /** How long a run that is told to stop goes on writing what it has read. The rest waits in the data folder. */
    private static final Duration DRAIN = Duration.ofSeconds(5);

    private static final String UNFINISHED =
            "stopped before everything was in the files; run the same command again to go on";

    private final CommandSpec spec;
    private final PrintWriter err;
    private final Sources sources;
    private final Path outputDir;
    private volatile @Nullable Pipeline started;

    UpRun(CommandSpec spec, Sources sources, Path outputDir) {
        this.spec = spec;
        this.err = spec.commandLine().getErr();
        this.sources = sources;
        this.outputDir = outputDir;
    }

    boolean isAlive() {
        Pipeline pipeline = started;
        return pipeline == null || pipeline.isAlive();
    }

    boolean isReady() {
        Pipeline pipeline = started;
        return pipeline != null && pipeline.isReady();
    }

    void warn(String warning) {
        err.println("warning: " + warning);
    }

    void capture(Topology topology, Cluster cluster, DataFolder folder, MetricsServer metrics, StopSignal stop)
            throws IOException, InterruptedException {
        if (isCalledOff(stop)) {
            return;
        }
        Topics.ensure(cluster);
        try (PositionFile positions = PositionFile.open(folder.positions());
                Settlement settlement = new Settlement(cluster);
                Shipper shipper = new Shipper(
                        sources,
                        Shipping.destination(cluster),
                        positions,
                        Topics.id(cluster, cluster.names().logs()),
                        Shipping.ownFiles(List.of(folder.root())),
                        this::warn)) {
            shipper.start();
            settlement.forgetFormerRuns();
            // With the definitions on the topic first, no call is published as raw only because it came too early.
            while (!shipper.hasBegun() && !stop.await(BRISK)) {
                shipper.check();
            }
            if (isCalledOff(stop)) {
                return;
            }
            try (Pipeline pipeline = Pipeline.start(topology, cluster, folder.state(), Shipper.hostName(), outputDir)) {
                started = pipeline;
                SinkWatch sink = new SinkWatch(pipeline.sink(), outputDir, this::warn);
                sink.publish(metrics);
                metrics.watchLag(
                        cluster, pipeline.sink().group(), cluster.names().unique());
                metrics.watchLag(
                        cluster,
                        cluster.names().applicationId(),
                        cluster.names().logs());
                Parts parts = new Parts(shipper, pipeline, sink, settlement);
                if (sources.once()) {
                    runOnce(parts, cluster, stop);
                } else {
                    follow(parts, cluster, stop);
                }
            }
        }
    }

    private record Parts(Shipper shipper, Pipeline pipeline, SinkWatch sink, Settlement settlement) {
        void check() throws IOException {
            shipper.check();
            pipeline.check();
            sink.look();
        }

        boolean haveSettled() throws IOException {
            boolean settled = pipeline.hasReached(settlement);
            check();
            return settled;
        }
    }

    private void runOnce(Parts parts, Cluster cluster, StopSignal stop) throws IOException, InterruptedException {
        Shipper shipper = parts.shipper();
        err.println("Reading " + (sources.isEmpty() ? cluster.names().logs() : sources) + " into " + outputDir + ".");
        if (!sources.traceFolders().isEmpty() && shipper.definitions() == 0) {
            warn(TraceOptions.NONE_FOUND);
        }
        try (Progress progress = new Progress("Reading", 0)) {
            while (!shipper.isComplete()) {
                parts.check();
                progress.advanceTo(shipper.bytes());
                pause(stop);
            }
        }
        parts.settlement().aim();
        try (Progress progress = new Progress("Matching", shipper.bytes())) {
            while (!parts.haveSettled()) {
                progress.advanceTo((long) (shipper.bytes() * parts.settlement().fractionRead()));
                pause(stop);
            }
        }
        UpSummary summary = UpSummary.read(cluster, parts.settlement().totals());
        summary.warnOfLosses(err);
        if (!parts.sink().obstacles().isEmpty()) {
            throw Failure.of(parts.sink().obstacles().size() + " file(s) in " + outputDir + " could not be written;"
                    + " move the files named above away, and run the same command again");
        }
        if (summary.calls() == 0) {
            throw Failure.of("no FlashInfer API call blocks found in log"
                    + " (is the file produced with FLASHINFER_LOGLEVEL>=3?)");
        }
        spec.commandLine().getOut().println(summary.line(outputDir));
    }

    /** Whether to stop before the work has begun, which for a single pass is a failure. */
    private boolean isCalledOff(StopSignal stop) {
        if (stop.isRequested() && sources.once()) {
            throw Failure.of(UNFINISHED);
        }
        return stop.isRequested();
    }

    private static void pause(StopSignal stop) throws InterruptedException {
        if (stop.await(BRISK)) {
            throw Failure.of(UNFINISHED);
        }
    }

    private void follow(Parts parts, Cluster cluster, StopSignal stop) throws IOException, InterruptedException {
        while (!parts.pipeline().isReady() && !stop.await(BRISK)) {
            parts.check();
        }
        if (isCalledOff(stop)) {
            return;
        }
        err.println((sources.isEmpty()
                        ? "Waiting for shippers on " + cluster.names().logs()
                        : "Following " + sources) + ", and writing to " + outputDir + ". Ctrl-C stops.");
        while (!stop.await(WATCH_INTERVAL)) {
            parts.check();
            parts.sink().news().ifPresent(err::println);
        }
        err.println("Stopping.");
        parts.shipper().stop();
        parts.settlement().aim();
        long deadline = System.nanoTime() + DRAIN.toNanos();
        while (!parts.haveSettled()) {
            if (System.nanoTime() - deadline > 0) {
                err.println("Some input is not in the files yet. It is kept, and the next start goes on with it.");
                return;
            }
            Thread.sleep(BRISK.toMillis());
        }
        UpSummary summary = UpSummary.read(cluster, parts.settlement().totals());
        summary.warnOfLosses(err);
        spec.commandLine().getOut().println(summary.line(outputDir));
    }
}
