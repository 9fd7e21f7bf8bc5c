package dev.kerneltap.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.testing.CallCounts;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code convert} on the log, on the log ten times over, and on a log in which no two calls are alike. */
final class FileBench {
    private static final Pattern FIRST_SIZE = Pattern.compile("^( +shape=\\()(\\d+)");

    private final Setup setup;

    FileBench(Setup setup) {
        this.setup = setup;
    }

    private static final class Side {
        final Figures seconds = new Figures();
        final Figures memory = new Figures();
        long calls;
        long matched;

        void add(Timed run) {
            seconds.add(run.seconds());
            memory.add(run.mebibytes());
            calls = run.calls();
            matched = run.matched();
        }

        double rate() {
            return calls / seconds.median();
        }

        void print(String name, Side baseline) {
            System.out.printf(
                    "%-24s %s s, %.0f MiB, %,d calls, %,.0f calls/s, %.1f times the baseline%n",
                    name, seconds, memory.median(), calls, rate(), rate() / baseline.rate());
        }
    }

    void run() throws IOException, InterruptedException {
        Path tenfold = tenfold();
        Path distinct = distinct();
        CallCounts right = setup.scored();
        CallCounts rightDistinct = withNoShortcuts(distinct);
        Side original = new Side();
        Side plain = new Side();
        Side longer = new Side();
        Side originalDistinct = new Side();
        Side allDistinct = new Side();
        for (int run = 0; run < setup.runs(); run++) {
            original.add(setup.original(setup.log()));
            plain.add(setup.convert(setup.log(), setup.traces()));
            assertThat(setup.written()).isEqualTo(right);
            longer.add(setup.convert(tenfold, setup.traces()));
            assertThat(setup.written()).isEqualTo(right.times(10));
            originalDistinct.add(setup.original(distinct));
            allDistinct.add(setup.convert(distinct, setup.traces()));
            assertThat(setup.written()).isEqualTo(rightDistinct);
        }
        assertThat(allDistinct.calls).isEqualTo(plain.calls);

        original.print("baseline", original);
        plain.print("convert", original);
        longer.print("convert, ten times over", original);
        originalDistinct.print("baseline, all distinct", originalDistinct);
        allDistinct.print("convert, all distinct", originalDistinct);
        System.out.printf("The distinct log has %s, and %,d of its calls match.%n", rightDistinct, allDistinct.matched);
        Files.delete(tenfold);
    }

    /** A prefix on every line has the parser read them one by one. */
    private CallCounts withNoShortcuts(Path log) throws IOException, InterruptedException {
        Path file = setup.scratch().resolve("prefixed.log");
        try (Stream<String> lines = Files.lines(log)) {
            Iterator<String> prefixed = lines.map(line -> "[rank0]: " + line).iterator();
            Files.write(file, (Iterable<String>) () -> prefixed);
        }
        setup.convert(file, setup.traces());
        Files.delete(file);
        return setup.written();
    }

    private Path tenfold() throws IOException {
        Path file = setup.scratch().resolve("tenfold.log");
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int copy = 0; copy < 10; copy++) {
                Files.copy(setup.log(), out);
            }
        }
        return file;
    }

    /** Each call gets a batch size of its own, in every tensor that starts with the size that its first one does. */
    private Path distinct() throws IOException {
        Path file = setup.scratch().resolve("distinct.log");
        try (BufferedReader in = Files.newBufferedReader(setup.log());
                Writer out = Files.newBufferedWriter(file)) {
            long call = 100_000;
            String batch = null;
            for (String line; (line = in.readLine()) != null; ) {
                Matcher size = FIRST_SIZE.matcher(line);
                if (line.contains("FlashInfer API Call: ")) {
                    call++;
                    batch = null;
                } else if (size.find() && (batch == null || batch.equals(size.group(2)))) {
                    batch = size.group(2);
                    line = size.replaceFirst(size.group(1) + call);
                }
                out.append(line).append('\n');
            }
        }
        return file;
    }
}
