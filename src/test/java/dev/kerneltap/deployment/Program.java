package dev.kerneltap.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.testing.Kerneltap;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Somebody else's program, as a real process. Its output stays in target/cluster/logs. Closing it kills it. */
final class Program implements AutoCloseable {
    /** Where .ci/cluster/check puts the programs. */
    static final Path TOOLS = Path.of("target", "cluster").toAbsolutePath();

    private final Process process;
    private final Path log;

    private Program(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    /** {@code name} names the log. Lists in {@code command} are spread. */
    static Program start(String name, Map<String, String> environment, Object... command) throws IOException {
        Path log = Files.createDirectories(TOOLS.resolve("logs")).resolve(name + ".log");
        ProcessBuilder builder = new ProcessBuilder(Stream.of(command)
                        .flatMap(word -> word instanceof List<?> words ? words.stream() : Stream.of(word))
                        .map(Object::toString)
                        .toList())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        return new Program(builder.start(), log);
    }

    static Program java(String name, Object... arguments) throws IOException {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        return start(name, Map.of(), java, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", List.of(arguments));
    }

    /** Runs a program to its end, which must be a success, and returns its output. */
    static String run(String name, Object... command) throws IOException, InterruptedException {
        try (Program program = start(name, Map.of(), command)) {
            assertThat(program.awaitExit()).as(program::output).isZero();
            return program.output();
        }
    }

    static Path tool(String path) {
        assertThat(TOOLS.resolve(path)).as(".ci/cluster/check installs it").exists();
        return TOOLS.resolve(path);
    }

    boolean isAlive() {
        return process.isAlive();
    }

    int awaitExit() throws InterruptedException {
        assertThat(process.waitFor(Kerneltap.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as(this::output)
                .isTrue();
        return process.exitValue();
    }

    String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
