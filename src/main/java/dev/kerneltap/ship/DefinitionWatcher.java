package dev.kerneltap.ship;

import dev.kerneltap.definition.Definition;
import dev.kerneltap.definition.DefinitionFiles;
import dev.kerneltap.failure.Failure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Finds the definition files that are new or changed since it last looked. */
final class DefinitionWatcher {
    /** A file that does not parse may be half written, so it is called broken only once it has stopped changing. */
    private static final long GRACE_MS = 2_000;

    private record Seen(FileStamp stamp, long at, List<String> faults) {}

    private final List<Path> folders;
    private final boolean once;
    private final InstantSource clock;
    private final Consumer<String> warnings;
    private Map<Path, Seen> seen = Map.of();

    /** @param warnings is told of a fault each time that it is seen */
    DefinitionWatcher(List<Path> folders, boolean once, InstantSource clock, Consumer<String> warnings) {
        this.folders = folders;
        this.once = once;
        this.clock = clock;
        this.warnings = warnings;
    }

    List<Definition> look() {
        List<Definition> found = new ArrayList<>();
        Map<Path, Seen> present = new HashMap<>();
        for (Path file :
                DefinitionFiles.find(folders.stream().filter(Files::exists).toList(), warnings)) {
            FileStamp stamp = FileStamp.of(file);
            if (stamp == null) {
                continue;
            }
            Seen last = seen.get(file);
            boolean changed = last == null || !last.stamp().equals(stamp);
            // A broken file is read again now and then, since mending its permissions does not change its stamp.
            boolean overdue = last != null && !last.faults().isEmpty() && clock.millis() - last.at() >= GRACE_MS;
            if (last == null || changed || overdue) {
                last = read(file, stamp, found);
                if (once || !changed) {
                    last.faults().forEach(warnings);
                }
            }
            present.put(file, last);
        }
        seen = present;
        return found;
    }

    private Seen read(Path file, FileStamp stamp, List<Definition> found) {
        List<String> faults = new ArrayList<>();
        try {
            found.addAll(DefinitionFiles.load(List.of(file), faults::add));
        } catch (Failure deletedMeanwhile) {
            faults.add(file + " was deleted before it could be read");
        }
        return new Seen(stamp, clock.millis(), faults);
    }
}
