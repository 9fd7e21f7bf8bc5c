package dev.kerneltap.internals.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kerneltap.call.Totals;
import dev.kerneltap.definition.Catalog;
import dev.kerneltap.event.EventDecoder;
import dev.kerneltap.event.LedgerRecord;
import dev.kerneltap.internals.profile.CallCount;
import dev.kerneltap.internals.profile.Kernel;
import dev.kerneltap.internals.profile.KernelPacker;
import dev.kerneltap.internals.profile.KvContext;
import dev.kerneltap.internals.profile.PeriodCounts;
import dev.kerneltap.internals.profile.Profile;
import dev.kerneltap.internals.profile.ServerState;
import dev.kerneltap.internals.profile.Slice;
import dev.kerneltap.internals.serving.CallTraits;
import dev.kerneltap.internals.serving.LogTime;
import dev.kerneltap.internals.serving.Remedies;
import dev.kerneltap.internals.serving.ServerId;
import dev.kerneltap.report.Capture;
import dev.kerneltap.streams.Cluster;
import dev.kerneltap.streams.TopicReader;
import dev.kerneltap.streams.internals.stage.LedgerHeaders;
import dev.kerneltap.workload.Matcher;
import dev.kerneltap.workload.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The ledger as {@code signatures} has it now: every logged call, with no labels or time. */
final class LedgerCopy {
    private final Catalog catalog;
    private final Matcher matcher;
    private final List<Capture.Row> rows = new ArrayList<>();
    private final List<String> ids = new ArrayList<>();
    private Totals totals = Totals.NONE;
    private boolean settled = true;

    LedgerCopy(LiveCounts source, Catalog catalog, Matcher matcher) {
        this.catalog = catalog;
        this.matcher = matcher;
        Cluster cluster = source.cluster();
        EventDecoder decoder = cluster.decoder();
        for (ConsumerRecord<byte[], byte[]> stored : latest(cluster).values()) {
            LedgerRecord record = decoder.ledger(stored.value());
            if (record instanceof LedgerRecord.SignatureRow row && row.count() > 0) {
                Outcome outcome = source.matchAgain() ? matcher.match(row.call()) : row.outcome();
                rows.add(new Capture.Row(row.call(), row.count(), outcome));
                ids.add(row.signatureId());
            } else if (record instanceof LedgerRecord.TaskRow task) {
                totals = totals.plus(LedgerHeaders.complete(task.totals(), stored.headers()));
                settled &= task.settled() && task.catalogDigest().equals(catalog.digest());
            }
        }
    }

    private static Map<String, ConsumerRecord<byte[], byte[]>> latest(Cluster cluster) {
        Map<String, ConsumerRecord<byte[], byte[]>> records = new TreeMap<>();
        try (TopicReader reader = new TopicReader(cluster, cluster.names().signatures())) {
            while (!reader.caughtUp()) {
                for (ConsumerRecord<byte[], byte[]> record : reader.poll()) {
                    if (record.key() != null) {
                        records.compute(
                                new String(record.key(), UTF_8), (key, old) -> record.value() == null ? null : record);
                    }
                }
            }
        }
        return records;
    }

    boolean isSettled() {
        return settled;
    }

    Capture capture() {
        return new Capture(rows, totals, catalog, matcher);
    }

    /** The profile that the application will start from when it first runs on this ledger. */
    Profile unlabelled() {
        Map<String, Kernel> kernels = new HashMap<>();
        KernelPacker packer = new KernelPacker();
        List<CallCount> counts = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            Capture.Row row = rows.get(i);
            if (!row.call().truncated() && CallTraits.of(row.call()).family() != CallTraits.Family.SETUP) {
                kernels.put(ids.get(i), packer.kernel(ids.get(i), row.call(), row.outcome()));
                counts.add(new CallCount(ids.get(i), row.count(), 0, false, KvContext.NONE));
            }
        }
        Slice slice = new Slice(new TreeMap<>(), Remedies.UNLABELLED, counts);
        PeriodCounts period =
                new PeriodCounts(ServerId.UNLABELLED.key(), LogTime.NONE, LogTime.NONE, List.of(slice), List.of());
        return Profile.of(List.of(ServerState.UNLABELLED), List.of(period), kernels, catalog, matcher);
    }
}
