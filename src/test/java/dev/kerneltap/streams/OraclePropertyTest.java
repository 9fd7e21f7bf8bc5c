package dev.kerneltap.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.kerneltap.avro.CallEvent;
import dev.kerneltap.cli.ToolRun;
import dev.kerneltap.event.EventTopic;
import dev.kerneltap.event.LedgerRecord;
import dev.kerneltap.testing.SampleLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever happens on the way, the stream ends with what {@code convert} gives for the same logs and the definitions
 * that are left. {@code -Dkerneltap.seeds=N} tries more seeds.
 */
class OraclePropertyTest {
    private static final long DAY = 86_400_000;

    @TempDir
    Path folder;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("kerneltap.seeds", 30));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theStreamEndsAsConvertDoes(long seed) throws IOException {
        Random random = new Random(seed);
        CaptureRig rig = seed % 3 == 0 ? new CaptureRig() : CaptureRig.cramped(random);
        Map<String, String> defined = new TreeMap<>();
        List<String> definitions = definitionsAndRivals();
        List<Shipper> shippers = new ArrayList<>();
        Path logs = Files.createDirectory(folder.resolve("logs"));
        for (int i = 2 + random.nextInt(4); i > 0; i--) {
            Shipper shipper = new Shipper("rank-" + i, rig, random);
            Files.write(logs.resolve(shipper.key + ".log"), shipper.log);
            shippers.add(shipper);
        }

        for (int days = 0; !shippers.isEmpty(); ) {
            Shipper shipper = shippers.get(random.nextInt(shippers.size()));
            if (!shipper.sendSome()) {
                shippers.remove(shipper);
            }
            int pick = random.nextInt(definitions.size());
            switch (random.nextInt(30)) {
                case 0, 1 -> rig.define("d" + pick, defined.compute("d" + pick, (key, old) -> definitions.get(pick)));
                case 2 -> rig.define("d" + pick, defined.compute("d" + pick, (key, old) -> null));
                case 3, 4, 5 -> rig.restart();
                case 6, 7, 8 -> rig.pass(random.nextInt(1_500));
                case 9, 10 -> rig.pass(random.nextInt(30_000));
                case 11 -> rig.pass(days++ < 20 ? DAY : 0);
                case 12, 13, 14 -> rig.commit();
                default -> {}
            }
        }
        rig.finish();

        Path traces = Files.createDirectory(folder.resolve("traces"));
        for (Map.Entry<String, String> definition : defined.entrySet()) {
            Files.writeString(traces.resolve(definition.getKey() + ".json"), definition.getValue());
        }
        Map<String, Long> expected = convert(logs, traces);
        long calls = expected.values().stream().mapToLong(Long::longValue).sum();
        assertThat(calls).isPositive();
        assertThat(rig.workloads()).isEqualTo(expected);
        assertThat(rig.rows().stream()
                        .mapToLong(LedgerRecord.SignatureRow::count)
                        .sum())
                .isEqualTo(calls);
        // A block that seemed whole and then stopped inside a value keeps its event, since events are history.
        long ids = Stream.of(EventTopic.MATCHED, EventTopic.RAW)
                .flatMap(topic -> rig.events(topic, CallEvent.class).stream())
                .map(event -> event.getOrigin().getCallId())
                .distinct()
                .count();
        long cut = rig.totals().rejected().values().stream()
                .mapToLong(Long::longValue)
                .sum();
        assertThat(ids).isBetween(calls, calls + cut);
    }

    /** The sample's definitions, and for each a copy with a wrong constant, which only matches leniently. */
    private static List<String> definitionsAndRivals() {
        List<String> all = new ArrayList<>(SampleLog.definitions());
        for (String json : SampleLog.definitions()) {
            all.add(json.replaceFirst("\"name\": \"", "\"name\": \"rival_")
                    .replaceFirst("\"value\": ", "\"value\": 1"));
        }
        return all;
    }

    /** Each line of {@code convert --dedupe}, with the number of lines that it stands for without the flag. */
    private Map<String, Long> convert(Path logs, Path traces) throws IOException {
        Map<String, Long> calls = new HashMap<>();
        lines(logs, traces, "every", "--dedupe=false").forEach(line -> calls.merge(withoutUuid(line), 1L, Long::sum));
        Map<String, Long> counted = new TreeMap<>();
        lines(logs, traces, "distinct", "--dedupe").forEach(line -> counted.put(line, calls.get(withoutUuid(line))));
        return counted;
    }

    private List<String> lines(Path logs, Path traces, String name, String flag) throws IOException {
        Path output = folder.resolve(name);
        ToolRun run = ToolRun.of("convert", "--log-file", logs, "--trace-dir", traces, "--output-dir", output, flag);
        assertThat(run.status()).as(run.err()).isZero();
        List<String> lines = new ArrayList<>();
        try (Stream<Path> files = Files.list(output)) {
            for (Path file : files.toList()) {
                String stem = file.getFileName().toString().replace(".jsonl", " ");
                Files.readAllLines(file).forEach(line -> lines.add(stem + line));
            }
        }
        return lines;
    }

    private static String withoutUuid(String line) {
        return line.replaceFirst("\"uuid\": \"[^\"]+\"", "");
    }

    /** Sends a piece of the sample, which may start and end anywhere, in one of the forms that a topic can have. */
    private static final class Shipper {
        private enum Form {
            CHUNKS,
            BARE_LINES,
            ENVELOPES
        }

        final String key;
        final byte[] log;
        private final CaptureRig rig;
        private final Random random;
        private final Form form;
        private int sent;

        Shipper(String key, CaptureRig rig, Random random) {
            this.key = key;
            this.rig = rig;
            this.random = random;
            form = Form.values()[random.nextInt(Form.values().length)];
            byte[] sample = SampleLog.text().getBytes(UTF_8);
            int from = random.nextBoolean() ? 0 : lineStart(sample, random.nextInt(sample.length / 2));
            int to = from + 20_000 + random.nextInt(200_000);
            log = Arrays.copyOfRange(sample, from, form == Form.CHUNKS ? to : lineStart(sample, to));
        }

        /** Returns false once all is sent. Forms with offsets sometimes go back first, as after a lost answer. */
        boolean sendSome() {
            int from = form != Form.BARE_LINES && random.nextInt(5) == 0 ? random.nextInt(sent + 1) : sent;
            from = random.nextInt(8) == 0 ? from : Math.max(from, sent - 5_000);
            int to = Math.min(log.length, sent + 1 + random.nextInt(random.nextBoolean() ? 200 : 6_000));
            if (form == Form.CHUNKS) {
                rig.sendChunk(key, from, Arrays.copyOfRange(log, from, to), random.nextInt(10) == 0);
                sent = to;
                return sent < log.length;
            }
            for (int at = lineStart(log, from); at < to; ) {
                int end = at;
                while (log[end] != '\n') {
                    end++;
                }
                sendLine(at, new String(log, at, end - at, UTF_8));
                at = end + 1;
                sent = Math.max(sent, at);
            }
            return sent < log.length;
        }

        private void sendLine(int offset, String line) {
            if (form == Form.BARE_LINES) {
                rig.send(key, line);
            } else if (!line.isEmpty()) {
                var envelope = JsonNodeFactory.instance.objectNode().put("path", "/logs/" + key);
                rig.send(key, envelope.put("offset", offset).put("log", line).toString());
            }
        }

        private static int lineStart(byte[] text, int within) {
            int start = within;
            while (start > 0 && text[start - 1] != '\n') {
                start--;
            }
            return start;
        }
    }
}
