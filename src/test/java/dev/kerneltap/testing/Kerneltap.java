package dev.kerneltap.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A command of the packaged kerneltap, as a real process. Closing it kills it. */
public final class Kerneltap implements AutoCloseable {
    /** How long a test waits for anything. It is generous because it only ever runs out on a failure. */
    public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("kerneltap.test.patience", 180));

    private final Process process;
    private final Path out;
    private final Path err;

    private Kerneltap(Process process, Path out, Path err) {
        this.process = process;
        this.out = out;
        this.err = err;
    }

    /** Starts a command, whose output and home folder are in {@code scratch}. Lists in {@code arguments} are spread. */
    public static Kerneltap start(Path scratch, Object... arguments) {
        return start(scratch, List.of(), arguments);
    }

    public static Kerneltap start(Path scratch, List<String> jvmOptions, Object... arguments) {
        return startUnder(List.of(), scratch, jvmOptions, arguments);
    }

    /** Starts a command by way of {@code wrapper}, which must end by becoming the command that follows it. */
    public static Kerneltap startUnder(
            List<String> wrapper, Path scratch, List<String> jvmOptions, Object... arguments) {
        return launch(wrapper, scratch, jvmOptions, "dev.kerneltap.cli.Main", arguments);
    }

    /** Starts Kafka's own server, from the libraries that kerneltap is packaged with, on a file in {@code scratch}. */
    public static Kerneltap startKafka(Path scratch, List<String> jvmOptions, String settings) {
        return launch(List.of(), scratch, jvmOptions, "kafka.Kafka", settings);
    }

    private static Kerneltap launch(
            List<String> wrapper, Path scratch, List<String> jvmOptions, String main, Object... arguments) {
        Path target = Path.of("target").toAbsolutePath();
        List<String> command = new ArrayList<>(wrapper);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-Djava.io.tmpdir=" + scratch));
        String archivedClasses = System.getProperty("kerneltap.test.classes");
        if (archivedClasses != null) {
            command.addAll(List.of("-XX:SharedArchiveFile=" + archivedClasses, "-Xlog:cds*=off"));
        }
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "-cp",
                target.resolve("kerneltap.jar") + File.pathSeparator + target.resolve("lib") + File.separator + "*",
                main));
        for (Object argument : arguments) {
            (argument instanceof List<?> list ? list : List.of(argument)).forEach(word -> command.add(word.toString()));
        }
        try {
            Path out = Files.createTempFile(scratch, arguments[0] + "-", ".out");
            Path err = Files.createTempFile(scratch, arguments[0] + "-", ".err");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(scratch.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile());
            builder.environment().keySet().removeIf(name -> name.matches("KERNELTAP_.*|XDG_STATE_HOME"));
            builder.environment().put("HOME", scratch.toString());
            return new Kerneltap(builder.start(), out, err);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a command to its end, which must be a success. */
    public static Kerneltap run(Path scratch, Object... arguments) {
        try (Kerneltap command = start(scratch, arguments)) {
            assertThat(command.awaitExit()).as(command::err).isZero();
            return command;
        }
    }

    public static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public OutputStream in() {
        return process.getOutputStream();
    }

    public String out() {
        return read(out);
    }

    public String err() {
        return read(err);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Waits until standard error holds {@code text}. */
    public Kerneltap awaitErr(String text) {
        await().atMost(PATIENCE).until(() -> !process.isAlive() || err().contains(text));
        assertThat(err()).contains(text);
        return this;
    }

    public int awaitExit() {
        return process.onExit()
                .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .exceptionally(timeout -> {
                    throw new AssertionError("still running, having said: " + err());
                })
                .join()
                .exitValue();
    }

    /** Sends SIGTERM, and returns the exit status. */
    public int stop() {
        process.destroy();
        return awaitExit();
    }

    /** Sends a signal such as {@code STOP}. */
    public void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Sends SIGKILL, and waits until the process is gone. */
    public void kill() {
        process.destroyForcibly();
        awaitExit();
    }

    @Override
    public void close() {
        kill();
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
