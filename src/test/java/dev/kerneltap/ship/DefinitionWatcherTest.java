package dev.kerneltap.ship;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.definition.Definition;
import dev.kerneltap.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefinitionWatcherTest {
    private static final String JSON = Logs.definition("rmsnorm_h64", 64, "bfloat16");

    @TempDir
    Path folder;

    private final List<String> warnings = new ArrayList<>();
    private Instant now = Instant.EPOCH;

    @Test
    void findsAHalfWrittenFileOnceItIsWholeAndThenNoMore() throws IOException {
        DefinitionWatcher watcher = watcher(false);
        Files.writeString(folder.resolve("a.json"), JSON.substring(0, 40));
        assertThat(watcher.look()).isEmpty();
        Files.writeString(folder.resolve("a.json"), JSON);

        assertThat(watcher.look()).extracting(Definition::name).containsExactly("rmsnorm_h64");
        assertThat(watcher.look()).isEmpty();
        assertThat(warnings).isEmpty();
    }

    @Test
    void callsAFileBrokenOnceItHasStoppedChanging() throws IOException {
        DefinitionWatcher watcher = watcher(false);
        Files.writeString(folder.resolve("a.json"), "{");
        watcher.look();
        now = now.plusSeconds(3);
        watcher.look();

        assertThat(warnings).singleElement().asString().contains("a.json", "not valid JSON");
    }

    @Test
    void aSinglePassWarnsAtOnceAndTakesTheOthers() throws IOException {
        Files.writeString(folder.resolve("a.json"), "{");
        Files.writeString(folder.resolve("b.json"), JSON);

        assertThat(watcher(true).look()).hasSize(1);
        assertThat(warnings).hasSize(1);
    }

    private DefinitionWatcher watcher(boolean once) {
        return new DefinitionWatcher(List.of(folder), once, () -> now, warnings::add);
    }
}
