package dev.kerneltap.log;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.internals.io.Folders;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.PatternSyntaxException;

/** Finds the logs that a {@code --log-file} value names: a file, a folder, a glob, or {@code -}. */
public final class LogFiles {
    /** A folder of logs is often also the trace and output folder, and level 10 dumps tensors beside them. */
    private static final List<String> NOT_LOGS = List.of(".json", ".jsonl", ".pt", ".safetensors");

    private LogFiles() {}

    /** The logs, each once, in the order given. A value that names none is a usage error. */
    public static List<LogFile> resolve(List<String> values) throws IOException {
        List<LogFile> logs = new ArrayList<>();
        Set<Object> seen = new HashSet<>();
        for (String value : values) {
            List<LogFile> found = matching(value);
            if (found.isEmpty()) {
                throw Failure.usage(
                        Files.isDirectory(path(value))
                                ? "no log files in the folder " + value
                                : "log file not found: " + value);
            }
            for (LogFile log : found) {
                Path path = log.path();
                if (seen.add(path != null && Files.isRegularFile(path) ? path.toRealPath() : log)) {
                    logs.add(log);
                }
            }
        }
        return logs;
    }

    /** The logs that {@code value} names now, sorted by name. A folder is searched to any depth. */
    public static List<LogFile> matching(String value) throws IOException {
        if (value.equals("-")) {
            return List.of(LogFile.STANDARD_INPUT);
        }
        Path path = path(value);
        if (Files.isDirectory(path)) {
            return walk(path, Integer.MAX_VALUE, false, LogFiles::mayBeLog);
        }
        if (Files.exists(path)) {
            return List.of(new LogFile(path));
        }
        return isGlob(value) ? glob(path) : List.of();
    }

    public static boolean isGlob(String value) {
        return value.chars().anyMatch(c -> "*?[{".indexOf(c) >= 0);
    }

    private static Path path(String value) {
        try {
            return Path.of(value);
        } catch (InvalidPathException e) {
            throw Failure.usage("log file not found: " + value + " (" + e.getReason() + "; is the locale UTF-8?)");
        }
    }

    private static boolean mayBeLog(Path file) {
        return NOT_LOGS.stream().noneMatch(file.toString()::endsWith);
    }

    private static List<LogFile> glob(Path pattern) throws IOException {
        Path base = pattern.isAbsolute() ? pattern.getRoot() : Path.of("");
        int fixed = 0;
        while (!isGlob(pattern.getName(fixed).toString())) {
            base = base.resolve(pattern.getName(fixed++));
        }
        String rest = pattern.subpath(fixed, pattern.getNameCount()).toString();
        PathMatcher matcher;
        try {
            // As in a shell, "**/" also stands for no folder at all.
            String glob = rest.contains("{") ? rest : rest.replace("**/", "{**/,}");
            matcher = FileSystems.getDefault().getPathMatcher("glob:" + glob);
        } catch (PatternSyntaxException e) {
            throw Failure.usage(
                    "log file not found, and not a glob either: " + pattern + " (" + e.getDescription() + ")");
        }
        Path root = base;
        int depth = rest.contains("**") ? Integer.MAX_VALUE : pattern.getNameCount() - fixed;
        return walk(root, depth, rest.startsWith("."), file -> matcher.matches(root.relativize(file)));
    }

    private static List<LogFile> walk(Path root, int depth, boolean hidden, Predicate<Path> wanted) throws IOException {
        return Folders.walk(root, depth, hidden, wanted, Folders.FAIL).stream()
                .map(LogFile::new)
                .toList();
    }
}
