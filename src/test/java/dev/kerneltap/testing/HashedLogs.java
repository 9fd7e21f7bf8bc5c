package dev.kerneltap.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kerneltap.ship.Shipper;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;

/** Names for logs that would all share a partition if they were left to their keys' hashes. */
public final class HashedLogs {
    private HashedLogs() {}

    public static List<Path> onPartitionZero(Path folder, int count, int partitions) {
        return IntStream.iterate(0, pid -> pid + 1)
                .mapToObj(pid -> folder.resolve("fi_" + pid + ".log"))
                .filter(log -> BuiltInPartitioner.partitionForKey(key(log).getBytes(UTF_8), partitions) == 0)
                .limit(count)
                .toList();
    }

    public static String key(Path log) {
        return Shipper.hostName() + ":" + log;
    }
}
