package dev.kerneltap.ship;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.kerneltap.filter.LogFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A folder with a log in it, a follower on a clock that the test turns, and what the follower has sent. */
abstract class FollowerFixture {
    static final String FIRST = lines("first", 9_000);
    static final String REST = lines("rest", 300);
    static final String NEXT = lines("next", 20_000);

    @TempDir
    Path scratch;

    final ReceivedChunks topic = new ReceivedChunks();
    final SharedClaims claims = new SharedClaims();
    final List<String> warnings = new ArrayList<>();
    Instant now = Instant.parse("2026-05-01T00:00:00Z");
    Path folder;
    Path log;
    String topicId = "topic";
    String host = "host";
    String namespace = "";
    String positionFile = "positions";
    LogFilter.Settings filter;
    int oneRankOf = 1;
    Reclaimer reclaimer;
    Sources sources;
    PositionFile positions;
    LogFollower follower;

    @BeforeEach
    void writeALog() throws IOException {
        folder = Files.createDirectory(scratch.resolve("logs"));
        log = Files.writeString(folder.resolve("api.log"), FIRST);
    }

    @AfterEach
    void stop() throws Exception {
        if (follower != null) {
            follower.save();
            kill();
        }
    }

    void follow(Object pattern) throws Exception {
        start(pattern, false);
        settle();
    }

    void once(Object pattern) throws Exception {
        start(pattern, true);
        boolean more = true;
        while (more) {
            more = round();
        }
        follower.closeLogs();
        stop();
    }

    void start(Object pattern, boolean once) throws IOException {
        sources = new Sources(List.of(pattern.toString()), List.of(), once, Map.of());
        positions = PositionFile.open(scratch.resolve(positionFile));
        follower = new LogFollower(
                topic,
                new LogKeys(claims, host, namespace, new FileSystemIds(host)),
                positions,
                topicId,
                new LogFollower.Mode(once, filter, oneRankOf, reclaimer),
                () -> now,
                new ReadFaults(once, warnings::add));
    }

    void kill() throws IOException {
        follower.close();
        positions.close();
        follower = null;
    }

    void settle() throws InterruptedException {
        rounds(40);
    }

    void rounds(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            now = now.plusMillis(200);
            round();
        }
    }

    boolean round() throws InterruptedException {
        return follower.round(sources.list(path -> false, new ReadFaults(true, warnings::add)));
    }

    static Path append(Path file, String text) throws IOException {
        return Files.writeString(file, text, CREATE, APPEND);
    }

    static String lines(String word, int count) {
        return IntStream.range(0, count).mapToObj(i -> word + " " + i + "\n").collect(Collectors.joining());
    }

    static final class SharedClaims implements Claims {
        final Map<String, String> values = new HashMap<>();

        @Override
        public String get(String name) {
            return values.get(name);
        }

        @Override
        public void claim(Map<String, String> proposed) {
            proposed.forEach((name, value) -> {
                StoredClaim sent = new StoredClaim(name, "topic", value);
                StoredClaim read = StoredClaim.read("placements", sent.newKey(), sent.text());
                values.putIfAbsent(read.name(), read.value());
            });
        }

        @Override
        public boolean areShared() {
            return true;
        }
    }
}
