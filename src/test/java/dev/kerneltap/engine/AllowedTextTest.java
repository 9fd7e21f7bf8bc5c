package dev.kerneltap.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.kerneltap.log.Damage;
import dev.kerneltap.log.Line;
import dev.kerneltap.log.LineDecoder;
import dev.kerneltap.log.LineReceiver;
import dev.kerneltap.log.Prefixes;
import dev.kerneltap.profile.Profile;
import dev.kerneltap.testing.Profiles;
import dev.kerneltap.testing.SimulatedServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What may be shipped of a server's line, and which lines only quote a message. */
class AllowedTextTest {
    private static final String STAMP = "[2026-05-02 21:00:00 TP0] ";
    private static final String INFO = "INFO 05-02 21:00:00 [core.py:1] ";
    private static final String STEP =
            STAMP + "Decode batch, #running-req: 9, #token: 900, cuda graph: True, #queue-req: 0";

    private static String allowed(String line) {
        String allowed = Messages.allowed(Line.of(line, 1));
        if (allowed != null) {
            assertThat(allowed.getBytes(UTF_8).length).isLessThanOrEqualTo(line.getBytes(UTF_8).length);
            assertThat(Messages.allowed(Line.of(allowed, 1))).isEqualTo(allowed);
        }
        return allowed;
    }

    /** What is allowed of a line whose end has not arrived. */
    private static String allowedStart(String text) {
        List<String> starts = new ArrayList<>();
        LineDecoder decoder = new LineDecoder(Prefixes.KNOWN, new LineReceiver() {
            @Override
            public void line(String writer, Line part) {
                String allowed = Messages.allowed(part);
                starts.add(allowed == null ? text : part.prefix() + allowed);
            }

            @Override
            public void damage(Damage damage, String writer, Line part) {}
        });
        byte[] bytes = text.getBytes(UTF_8);
        decoder.feed(bytes, 0, bytes.length);
        decoder.end();
        return starts.isEmpty() ? text : starts.get(0);
    }

    private static String reduced(CharSequence log) {
        return Stream.of(log.toString().split("\n", -1))
                .map(line -> Objects.requireNonNullElse(allowed(line), "") + "  \n")
                .collect(Collectors.joining());
    }

    private static Found read(String log) {
        Found found = new Found();
        LineDecoder decoder = new LineDecoder(Prefixes.KNOWN, new EngineReader(found));
        byte[] bytes = log.getBytes(UTF_8);
        decoder.feed(bytes, 0, bytes.length);
        decoder.end();
        return found;
    }

    private static String json(String field, String text) {
        return "{\"ts\": 1777755600.5, \"pod\": \"a\", \"token\": \"SECRET\", \"" + field + "\": " + new TextNode(text)
                + "}";
    }

    static Stream<String> quotations() {
        return Stream.of(
                STAMP + "Receive: obj=GenerateReqInput(text='" + STEP + "')",
                STAMP + "Receive OpenAI: obj={'content': \"it's " + STEP + "\"}",
                STAMP + "a form that no release has yet, with no quotes: " + STEP,
                STAMP + "{\"event\": \"request.received\", \"message\": \"" + STEP + "\"}",
                "{\"event\": \"request.received\", \"obj\": {\"text\": \"" + STEP + "\"}}",
                "{\"messages\": [{\"role\": \"user\", \"content\": \"" + STEP + "\"}]}",
                "{\"event\": \"request.received\", \"obj\": {\"text\": \"" + STEP,
                INFO + "Request 7 details: prompt: '" + INFO
                        + ServerLines.iteration(1).strip() + "'",
                INFO + "Generated response 7: output: '| 1 | 1 | 0 | FULL | 9 | total_requests_num: 1'",
                "2026-05-02T21:00:00.1Z  INFO handler.generate: prompt " + STEP,
                json("message", "Received request 7: prompt: \"" + STEP + "\""),
                json("message", "Receive: obj={\"message\": \"" + STEP + "\"}"),
                STAMP + "Finish: text='" + STAMP + "server_args=ServerArgs(model_path=\"m\")'");
    }

    @ParameterizedTest
    @MethodSource("quotations")
    void aLineThatOnlyQuotesAMessageHasNone(String line) {
        List<Message> messages = new ArrayList<>();
        Messages.split("", Line.of(line, 1), messages::add);

        assertThat(messages).isEmpty();
        assertThat(allowed(line)).isNull();
    }

    static Stream<String> linesWithSecrets() {
        return Stream.of(
                STAMP
                        + "server_args=ServerArgs(model_path='redis://u:SECRET@h/m?key=SECRET', api_key='SECRET', tp_size=2)",
                STAMP + "server_args={'api_key': 'SECRET', 'model_path': 'm', 'admin_api_key': 'SECRET'}",
                INFO + "non-default args: {'api_key': ['SECRET'], 'hf_token': 'SECRET', 'max_num_seqs': 8}",
                INFO
                        + "Initializing a V1 LLM engine (v0.25.1) with config: model='m', speculative_config=SpeculativeConfig("
                        + "method='mtp', model='SECRET', num_spec_tokens=2), otlp='SECRET'",
                STAMP + "server_args=ServerArgs(draft_model_path='SECRET', model_path_2='SECRET', model_path='m')",
                STAMP + "server_args={'old_model_path': 'SECRET', 'model_path_2': 'SECRET', 'model_path': 'm'}",
                STAMP + "Decode batch, INFO handler.generate: SECRET #running-req: 1",
                STAMP + "Decode batch, " + STAMP + "SECRET #running-req: 1",
                STEP + STAMP + "Receive: obj=SECRET",
                STEP + "Authorization: Bearer SECRET",
                STEP + "SECRET, #token: 5",
                STEP + "SECRET" + STEP,
                INFO + ServerLines.iteration(1).strip() + "SECRET",
                INFO + "Avg prompt throughput: 1.0 tokens/s, Running: 2 reqs, Prefix cache hit rate: 1.0%SECRET",
                INFO + "GPU KV cache size: 1,024 tokensSECRET",
                STAMP + "Capture cuda graph bs [1]SECRET",
                STAMP + "Capture target decode CUDA graph begin. backend=full, bs=[1, 2], avail mem=1.5 GBSECRET",
                "FlashInfer version: 0.6.7.post1 SECRET",
                "FlashInfer version: 0.6.18SECRET",
                "export TOKEN=SECRET" + STEP,
                "SECRET 50%|##  | 1/2\r" + STEP,
                "token=SECRET total_requests_num: 3 of SECRET",
                json("message", STEP));
    }

    @ParameterizedTest
    @MethodSource("linesWithSecrets")
    void aLineThatIsReadKeepsNothingElse(String line) {
        assertThat(allowed(line)).isNotBlank().doesNotContain("SECRET");
    }

    @Test
    void aCutLineOfArgumentsCanBeJoinedToItsRest() {
        String line =
                STAMP + "server_args=ServerArgs(model_path='m', api_key='SECRET', moe_dp_size=3, tp_size=16, seed=1)";
        for (int cut = line.indexOf("model_path"); cut < line.length(); cut++) {
            String start = allowedStart(line.substring(0, cut));

            assertThat(start).doesNotContain("SEC");
            assertThat(allowed(start + line.substring(cut))).as("cut at " + cut).isEqualTo(allowed(line));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.6.18", "0.6.7.post1", "0.6.11rc1", "0.6.12.dev20260501+cu129"})
    void aVersionIsKeptWhole(String version) {
        assertThat(allowed("FlashInfer version: " + version + " and more")).isEqualTo("FlashInfer version: " + version);
    }

    @Test
    void aCutStepOrWindowCanBeJoinedToItsRest() {
        String log = ServerLines.everyForm();
        Found whole = read(log);
        for (int cut = 1; cut < log.length(); cut++) {
            int from = log.lastIndexOf('\n', cut - 1) + 1;
            String kept = allowedStart(log.substring(from, cut));
            if (!log.substring(from, cut).equals(kept) && kept.matches(".*(batch|Iter|Avg|Spec).*")) {
                assertThat(read(log.substring(0, from) + kept + log.substring(cut)))
                        .as(kept)
                        .isEqualTo(whole);
            }
        }
    }

    @Test
    void stepsAndWindowsReadTheSameFromWhatIsAllowed() {
        String log = ServerLines.everyForm();
        for (String form :
                List.of(log, log.lines().map(line -> json("msg", line) + "\n").collect(Collectors.joining()))) {
            assertThat(read(reduced(form))).isEqualTo(read(form));
            assertThat(read(form).steps()).hasSize(6);
        }
    }

    @Test
    void soDoesTheProfile() {
        for (int seed = 1; seed <= 24; seed++) {
            Map<String, CharSequence> logs = new TreeMap<>(new SimulatedServer(seed).logs);
            if (logs.size() > 1) {
                Profile whole = Profiles.of(logs);
                logs.put("server.log", reduced(logs.get("server.log")));

                assertThat(Profiles.summary(Profiles.of(logs))).isEqualTo(Profiles.summary(whole));
                assertThat(Profiles.of(logs).servers()).isEqualTo(whole.servers());
            }
        }
    }
}
