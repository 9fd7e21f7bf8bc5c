package dev.kerneltap.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One successful run of a whole process, with its peak resident memory. */
record Timed(double seconds, double mebibytes, String output) {
    static Timed run(Path scratch, Object... command) throws IOException, InterruptedException {
        Path memory = scratch.resolve("memory");
        Path output = scratch.resolve("printed");
        List<String> words = new ArrayList<>(List.of("time", "-f", "%M", "-o", memory.toString()));
        List.of(command).forEach(word -> words.add(word.toString()));
        ProcessBuilder builder =
                new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(output.toFile());
        long start = System.nanoTime();
        int status = builder.start().waitFor();
        double seconds = secondsSince(start);
        String printed = Files.readString(output);
        assertThat(status).as(printed).isZero();
        return new Timed(seconds, Long.parseLong(Files.readString(memory).strip()) / 1024.0, printed);
    }

    static double secondsSince(long nanoTime) {
        return (System.nanoTime() - nanoTime) / 1e9;
    }

    long calls() {
        return number("parsed (\\d+) API");
    }

    long matched() {
        return number("(\\d+) matched a");
    }

    private long number(String pattern) {
        Matcher found = Pattern.compile(pattern).matcher(output);
        assertThat(found.find()).as("%s in %s", pattern, output).isTrue();
        return Long.parseLong(found.group(1));
    }
}
