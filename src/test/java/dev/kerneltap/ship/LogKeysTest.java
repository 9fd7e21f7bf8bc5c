package dev.kerneltap.ship;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Shippers with positions of their own, and the same claims. */
class LogKeysTest extends FollowerFixture {
    private void become(String otherHost, String otherNamespace) throws Exception {
        stop();
        host = otherHost;
        namespace = otherNamespace;
        positionFile = otherHost + "-" + otherNamespace;
    }

    @Test
    void podsOfOneNameInTwoNamespacesHaveAKeyEachEvenForTheSameBytes() throws Exception {
        become("vllm-0", "prod");
        once(folder);
        become("vllm-0", "staging");
        once(folder);
        Files.delete(scratch.resolve(positionFile));
        once(folder);

        assertThat(topic.texts()).containsExactly(FIRST, FIRST);
        assertThat(topic.names().get(0)).isEqualTo("vllm-0:" + log + " 0");
        assertThat(topic.names().get(1)).startsWith("vllm-0:" + log + "#");
    }

    @Test
    void machinesOfOneNameHaveAKeyEach() throws Exception {
        once(folder);
        positionFile = "another machine's";
        once(Files.writeString(log, NEXT));

        assertThat(topic.texts()).containsExactly(FIRST, NEXT);
    }

    @Test
    void aFolderThatTwoHostsShipByDifferentPathsIsSentUnderTheKeysOfTheFirst() throws Exception {
        once(folder);
        Files.move(log, folder.resolve("api.log.1"));
        append(log, NEXT);
        once(folder);
        become("second", "");
        Path later = append(folder.resolve("later.log"), REST);
        once(Files.createSymbolicLink(scratch.resolve("mount"), folder));
        host = "host";
        positionFile = "positions";
        once(folder);

        assertThat(topic.names()).containsExactly("host:" + log + " 0", "host:" + log + " 1", "host:" + later + " 0");
        assertThat(topic.texts()).containsExactly(FIRST, NEXT, REST);
    }

    @Test
    void aLogThatWasTooShortToTellIsClaimedOnceItHasGrown() throws Exception {
        Files.writeString(log, "starting\n");
        Files.setLastModifiedTime(log, FileTime.from(now));
        start(folder, false);
        rounds(5);
        assertThat(topic.texts()).isEmpty();
        settle();
        assertThat(topic.texts()).containsExactly("starting\n");
        append(log, FIRST);
        settle();
        become("second", "");
        once(folder);

        assertThat(topic.texts()).containsExactly("starting\n" + FIRST);
    }

    @Test
    void aLogThatIsRestoredFromABackupWithNoPositionsIsKnownAgain() throws Exception {
        once(folder);
        Files.move(log, scratch.resolve("holds the inode"));
        append(log, FIRST + REST);
        positionFile = "lost";
        once(folder);

        assertThat(topic.texts()).containsExactly(FIRST + REST);
    }

    /** The nodes of one job start in the same second, and their logs are often copied to one machine in turn. */
    @Test
    void aLogThatGetsTheInodeOfADeletedOneThatStartsAlikeHasItsOwnKey() throws Exception {
        String banner = "[2026-05-02 21:13:00] started\n";
        Files.writeString(log, banner + FIRST);
        once(folder);
        Path other = Files.createDirectory(scratch.resolve("other node")).resolve("api.log");
        Files.writeString(Files.move(log, other), banner + NEXT);
        for (String lost : List.of("new", "lost again")) {
            positionFile = lost;
            once(other.getParent());
        }

        assertThat(topic.names()).containsExactly("host:" + log + " 0", "host:" + other + " 0");
        assertThat(topic.texts()).containsExactly(banner + FIRST, banner + NEXT);
    }

    @Test
    void aNewLogDoesNotTakeAKeyThatAnEarlierReleaseHasPlaced() throws Exception {
        Path taken = folder.resolve("server.log");
        claims.values.put("host:" + taken, "3");
        follow(folder);
        append(taken, REST);
        settle();

        assertThat(topic.names().get(1)).startsWith("host:" + taken + "#");
    }
}
