package dev.kerneltap.ship;

import static dev.kerneltap.testing.Logs.gzip;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogFollowerTest {
    private static final String FIRST = lines("first", 9_000);
    private static final String REST = lines("rest", 300);
    private static final String NEXT = lines("next", 20_000);

    @TempDir
    Path scratch;

    private final ReceivedChunks topic = new ReceivedChunks();
    private final List<String> warnings = new ArrayList<>();
    private Instant now = Instant.parse("2026-05-01T00:00:00Z");
    private Path folder;
    private Path log;
    private String topicId = "topic";
    private Sources sources;
    private PositionFile positions;
    private LogFollower follower;

    @BeforeEach
    void writeALog() throws IOException {
        folder = Files.createDirectory(scratch.resolve("logs"));
        log = Files.writeString(folder.resolve("api.log"), FIRST);
    }

    @AfterEach
    void stop() throws IOException {
        if (follower != null) {
            follower.save();
            kill();
        }
    }

    @Test
    void sendsWhatIsAppendedAndFilesThatAppear() throws Exception {
        follow(folder);
        append(log, REST);
        append(folder.resolve("other.log"), NEXT);
        settle();

        assertThat(topic.texts()).containsExactly(FIRST + REST, NEXT);
        assertThat(topic.names()).containsExactly("host:" + log + " 0", "host:" + folder.resolve("other.log") + " 0");
        assertThat(topic.closings).isZero();
    }

    @Test
    void sendsRanksWithTheSameBytesAsLogsOfTheirOwn() throws Exception {
        follow(folder);
        append(folder.resolve("api.log.7"), FIRST);
        append(folder.resolve("other.log"), FIRST);
        settle();

        assertThat(topic.texts()).containsExactly(FIRST, FIRST, FIRST);
    }

    @Test
    void aSecondPassSendsNothingAndAThirdOnlyWhatIsNew() throws Exception {
        once(folder);
        once(folder);
        assertThat(topic.closings).isOne();
        append(log, REST);
        once(folder);

        assertThat(topic.texts()).containsExactly(FIRST + REST);
        assertThat(topic.resentBytes).isZero();
        assertThat(topic.closings).isEqualTo(2);
    }

    @Test
    void leavesALogOfAnEarlierRunAloneUnlessAskedForIt() throws Exception {
        once(log);
        append(log, REST);
        once(append(folder.resolve("other.log"), NEXT));

        assertThat(topic.texts()).containsExactly(FIRST, NEXT);
    }

    @Test
    void startsAgainForAnotherTopic() throws Exception {
        once(log);
        topicId = "recreated";
        once(log);

        assertThat(topic.resentBytes).isEqualTo(FIRST.length());
    }

    @Test
    void resendsWhatWasNotAcknowledgedWhenItWasKilled() throws Exception {
        follow(log);
        append(log, REST);
        topic.down = true;
        assertThatThrownBy(this::settle).isInstanceOf(InterruptedException.class);
        kill();
        topic.down = false;
        follow(log);

        assertThat(topic.texts()).containsExactly(FIRST + REST);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rename", "rename+gzip", "copytruncate", "copytruncate+gzip"})
    void rotationLosesAndRepeatsNothing(String how) throws Exception {
        for (String pattern : List.of("", "/api.log", "/api.log*")) {
            for (boolean whileDown : List.of(false, true)) {
                folder = Files.createTempDirectory(scratch, "logs");
                log = append(folder.resolve("api.log"), FIRST);
                topic.clear();
                follow(folder + pattern);
                if (whileDown) {
                    stop();
                }
                append(log, REST);
                rotate(how);
                append(log, NEXT);
                if (whileDown) {
                    follow(folder + pattern);
                }
                settle();
                stop();
                once(folder + pattern);

                assertThat(topic.names())
                        .as("%s, down: %s", pattern, whileDown)
                        .containsExactly("host:" + log + " 0", "host:" + log + " 1");
                assertThat(topic.texts()).containsExactly(FIRST + REST, NEXT);
            }
        }
    }

    @Test
    void aCopyThatIsSeenBeforeTheTruncationIsNotSentAgain() throws Exception {
        follow(folder);
        Files.copy(log, folder.resolve("api.log.1"));
        append(log, REST);
        rounds(3);
        Files.writeString(log, NEXT);
        settle();
        stop();
        once(folder);

        assertThat(topic.texts()).containsExactly(FIRST + REST, NEXT);
    }

    @Test
    void aRotatedFileThatIsRenamedAndCompressedLaterIsNotSentAgain() throws Exception {
        follow(folder);
        rotate("rename");
        append(log, NEXT);
        settle();
        Files.write(folder.resolve("api.log.2.gz"), gzip(FIRST));
        rounds(3);
        Files.delete(folder.resolve("api.log.1"));
        rotate("rename");
        append(log, REST);
        settle();

        assertThat(topic.texts()).containsExactly(FIRST, NEXT, REST);
    }

    @Test
    void waitsForTheWriterOfARenamedFileToFinish() throws Exception {
        follow(folder);
        rotate("rename");
        append(log, NEXT);
        rounds(2);
        append(folder.resolve("api.log.1"), REST);
        settle();

        assertThat(topic.texts()).containsExactly(FIRST + REST, NEXT);
    }

    @Test
    void keepsTwoLiveWritersOfOnePathApart() throws Exception {
        follow(log);
        rotate("rename");
        append(log, NEXT);
        for (int i = 0; i < 30; i++) {
            append(folder.resolve("api.log.1"), REST);
            rounds(1);
        }
        settle();

        assertThat(topic.texts()).containsExactly(FIRST + REST.repeat(30), NEXT);
        assertThat(topic.names().get(1)).startsWith("host:" + log + "#");
    }

    @Test
    void sendsLateWritesToARotatedFileAsALogOfTheirOwn() throws Exception {
        follow(log);
        rotate("rename");
        append(log, NEXT);
        settle();
        append(folder.resolve("api.log.1"), REST);
        settle();

        assertThat(topic.texts()).containsExactly(FIRST, NEXT, REST);
    }

    @Test
    void noticesATruncationThatTheFileHasOutgrownWithTheSameStart() throws Exception {
        follow(log);
        String successor = FIRST.substring(0, 10_000) + NEXT;
        Files.writeString(log, successor);
        settle();

        assertThat(topic.texts()).containsExactly(FIRST, successor);
    }

    @Test
    void aFileThatWasSeenTruncatedIsNewEvenWithTheSameBytes() throws Exception {
        follow(log);
        Files.writeString(log, "");
        rounds(1);
        append(log, FIRST);
        settle();

        assertThat(topic.texts()).containsExactly(FIRST, FIRST);
    }

    @Test
    void readsADeletedFileToItsEndBeforeItsSuccessor() throws Exception {
        follow(log);
        append(log, REST);
        Files.delete(log);
        append(log, NEXT);
        settle();

        assertThat(topic.texts()).containsExactly(FIRST + REST, NEXT);
        assertThat(topic.names()).containsExactly("host:" + log + " 0", "host:" + log + " 1");
    }

    @Test
    void goesOnInALongerCopyThatReplacesTheFile() throws Exception {
        follow(log);
        Files.move(append(scratch.resolve("download"), FIRST + REST), log, StandardCopyOption.REPLACE_EXISTING);
        settle();

        assertThat(topic.texts()).containsExactly(FIRST + REST);
    }

    @Test
    void goesOnWhenAFolderThatWasAwayComesBack() throws Exception {
        follow(folder);
        Path away = Files.move(folder, scratch.resolve("away"));
        settle();
        Files.move(away, folder);
        append(log, REST);
        settle();

        assertThat(topic.texts()).containsExactly(FIRST + REST);
    }

    @Test
    void unpacksGzipAsItArrivesAndClosesItAtItsEnd() throws Exception {
        Files.delete(log);
        byte[] packed = gzip(NEXT);
        Path file = Files.write(folder.resolve("old.gz"), Arrays.copyOf(packed, 5));
        follow(folder);
        Files.write(file, Arrays.copyOfRange(packed, 5, packed.length / 2), APPEND);
        settle();
        assertThat(topic.closings).isZero();
        Files.write(file, Arrays.copyOfRange(packed, packed.length / 2, packed.length), APPEND);
        settle();

        assertThat(topic.texts()).containsExactly(NEXT);
        assertThat(topic.closings).isOne();
        assertThat(warnings).isEmpty();
    }

    @Test
    void warnsOfAGzipFileThatIsCutShort() throws Exception {
        once(Files.write(folder.resolve("cut.gz"), Arrays.copyOf(gzip(NEXT), 20_000)));

        assertThat(NEXT).startsWith(topic.texts().get(0));
        assertThat(warnings).singleElement().asString().contains("cut.gz stops before the end of its gzip stream");
    }

    @Test
    void followsUtf16AsUtf8() throws Exception {
        Files.writeString(log, FIRST, UTF_16);
        follow(log);
        Files.write(log, REST.getBytes(UTF_16BE), APPEND);
        settle();

        assertThat(topic.texts()).singleElement().asString().endsWith(FIRST + REST);
    }

    @Test
    void warnsOnceOfAnUnreadableFileAndSendsTheOthers() throws Exception {
        Files.write(folder.resolve("a.zst"), new byte[] {0x28, (byte) 0xb5, 0x2f, (byte) 0xfd, 0});
        follow(folder);

        assertThat(topic.texts()).containsExactly(FIRST);
        assertThat(warnings).singleElement().asString().contains("a.zst is compressed with zstd");
    }

    @Test
    void refusesPositionsThatAreInUseDamagedOrOfAnotherFormat() throws Exception {
        follow(log);
        Path other = scratch.resolve("other");

        assertThatThrownBy(() -> PositionFile.open(scratch.resolve("positions")))
                .hasMessageContaining("another shipper is using");
        assertThatThrownBy(() -> PositionFile.open(Files.writeString(other, "{\"format\": 2}")))
                .hasMessageContaining("is in format 2");
        assertThatThrownBy(() -> PositionFile.open(Files.writeString(other, "{\"format\": 1, \"logs\": [")))
                .hasMessageContaining("is damaged");
    }

    private void rotate(String how) throws IOException {
        Path rotated = folder.resolve("api.log.1");
        if (how.startsWith("rename")) {
            Files.move(log, rotated);
        } else {
            Files.copy(log, rotated);
            Files.writeString(log, "");
        }
        if (how.endsWith("gzip")) {
            Files.write(folder.resolve("api.log.1.gz"), gzip(Files.readString(rotated)));
            Files.delete(rotated);
        }
    }

    private void follow(Object pattern) throws Exception {
        start(pattern, false);
        settle();
    }

    private void once(Object pattern) throws Exception {
        start(pattern, true);
        boolean more = true;
        while (more) {
            more = round();
        }
        follower.closeLogs();
        stop();
    }

    private void start(Object pattern, boolean once) throws IOException {
        sources = new Sources(List.of(pattern.toString()), List.of(), once);
        positions = PositionFile.open(scratch.resolve("positions"));
        follower = new LogFollower(
                topic, positions, topicId, "host", once, () -> now, new ReadFaults(once, warnings::add));
    }

    private void kill() throws IOException {
        follower.close();
        positions.close();
        follower = null;
    }

    private void settle() throws InterruptedException {
        rounds(40);
    }

    private void rounds(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            now = now.plusMillis(200);
            round();
        }
    }

    private boolean round() throws InterruptedException {
        return follower.round(sources.list(path -> false, new ReadFaults(true, warnings::add)));
    }

    private static Path append(Path file, String text) throws IOException {
        return Files.writeString(file, text, CREATE, APPEND);
    }

    private static String lines(String word, int count) {
        return IntStream.range(0, count).mapToObj(i -> word + " " + i + "\n").collect(Collectors.joining());
    }
}
