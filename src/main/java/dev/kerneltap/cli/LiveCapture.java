package dev.kerneltap.cli;

import dev.kerneltap.call.Totals;
import dev.kerneltap.definition.Catalog;
import dev.kerneltap.event.EventDecoder;
import dev.kerneltap.event.LedgerRecord;
import dev.kerneltap.report.Capture;
import dev.kerneltap.streams.Cluster;
import dev.kerneltap.streams.PublishedDefinition;
import dev.kerneltap.streams.TopicReader;
import dev.kerneltap.workload.MatchSettings;
import dev.kerneltap.workload.Matcher;
import dev.kerneltap.workload.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads a capture from a cluster's ledger and definitions. It is a class of its own so that files load no Kafka. */
final class LiveCapture {
    private LiveCapture() {}

    /** Unless {@code matchAgain}, each call has the outcome that the application gave it, as in the sink's files. */
    static Capture read(Cluster cluster, MatchSettings settings, boolean matchAgain, Consumer<String> warnings) {
        Catalog catalog = PublishedDefinition.catalog(cluster, warnings);
        Matcher matcher = new Matcher(catalog, settings);
        EventDecoder decoder = cluster.decoder();
        List<Capture.Row> rows = new ArrayList<>();
        Totals totals = Totals.NONE;
        boolean settled = true;
        for (byte[] value :
                TopicReader.latest(cluster, cluster.names().signatures()).values()) {
            LedgerRecord record = decoder.ledger(value);
            if (record instanceof LedgerRecord.SignatureRow row && row.count() > 0) {
                Outcome outcome = matchAgain ? matcher.match(row.call()) : row.outcome();
                rows.add(new Capture.Row(row.call(), row.count(), outcome));
            } else if (record instanceof LedgerRecord.TaskRow task) {
                totals = totals.plus(task.totals());
                settled &= task.settled() && task.catalogDigest().equals(catalog.digest());
            }
        }
        if (!settled) {
            warnings.accept("the capture has not caught up with its latest calls or definitions; ask again shortly,"
                    + " with the application running");
        }
        return new Capture(rows, totals, catalog, matcher);
    }
}
