package dev.kerneltap.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kerneltap.testing.CallCounts;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/** What one run of the benchmark was given, and the two sides' commands. */
record Setup(String baseline, String score, Path log, Path traces, int runs, Path scratch) {
    static final Path ROOT = Path.of(System.getProperty("kerneltap.root", "."));
    static final Path LAUNCHER = ROOT.resolve("kerneltap");

    Timed original(Path input) throws IOException, InterruptedException {
        return onFile(List.of("sh", "-c", "exec " + baseline + " \"$@\"", "baseline"), input, traces);
    }

    Timed convert(Path input, Path definitions, String... flags) throws IOException, InterruptedException {
        List<Object> command = new ArrayList<>(List.of(LAUNCHER, "convert"));
        command.addAll(List.of(flags));
        return onFile(command, input, definitions);
    }

    /** What the last run of either side wrote. */
    CallCounts written() throws IOException {
        return CallCounts.inFolder(scratch.resolve("output"));
    }

    /** What {@code convert} writes for the log, which the scorer has passed. Every timed run is held against it. */
    CallCounts scored() throws IOException, InterruptedException {
        convert(log, traces);
        if (score != null) {
            System.out.print(Timed.run(scratch, "sh", "-c", score + " \"$@\"", "score", scratch.resolve("output"))
                    .output());
        }
        return written();
    }

    private Timed onFile(List<?> command, Path input, Path definitions) throws IOException, InterruptedException {
        List<Object> words = new ArrayList<>(command);
        words.addAll(List.of("--log-file", input, "--trace-dir", definitions, "--output-dir", emptied("output")));
        return Timed.run(scratch, words.toArray());
    }

    Path emptied(String name) throws IOException {
        Path folder = Files.createDirectories(scratch.resolve(name));
        PathUtils.deleteDirectory(folder);
        return Files.createDirectory(folder);
    }

    /**
     * A folder of so many copies of the log, which takes the place of the last under a new name. Each starts with that
     * name, or else {@code ship} would take one that gets a deleted copy's inode for that copy.
     */
    Path copies(int streams) throws IOException {
        Path logs = Files.createTempDirectory(emptied("logs"), "server-");
        for (int stream = 0; stream < streams; stream++) {
            try (OutputStream copy = Files.newOutputStream(logs.resolve("fi_" + stream + ".log"))) {
                copy.write((logs.getFileName() + "\n").getBytes(UTF_8));
                Files.copy(log, copy);
            }
        }
        return logs;
    }
}
