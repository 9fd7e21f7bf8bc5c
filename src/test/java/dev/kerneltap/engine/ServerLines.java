package dev.kerneltap.engine;

import java.util.Arrays;
import java.util.stream.Collectors;

/** Lines as the servers print them. */
public final class ServerLines {
    private ServerLines() {}

    /** A patched vLLM's block, without its timings. */
    public static String requests(int... tokens) {
        StringBuilder block = new StringBuilder("total_requests_num: " + tokens.length + "\n");
        block.append("total_num_scheduled_tokens: " + Arrays.stream(tokens).sum() + "\n");
        for (int i = 0; i < tokens.length; i++) {
            block.append("    request id: cmpl-" + i + "\n        context_len: " + 10 * i + "\n");
            block.append("        num_scheduled_token: " + tokens[i] + "\n");
        }
        return block.toString();
    }

    public static String forward(int id) {
        return "m = 1, step:" + id + " model forward time = 0.5\n";
    }

    public static String block(int id, int... tokens) {
        return requests(tokens) + forward(id) + "execution time: 512.5 ms\n";
    }

    public static String iteration(int id) {
        return "Iteration(" + id + "): 1 context requests, 256 context tokens, 6 generation requests,"
                + " 24 generation tokens, iteration elapsed time: 18.42 ms\n";
    }

    public static String prefill(String tags) {
        return "[2026-03-14 10:00:01" + tags + "] Prefill batch. #new-seq: 2, #new-token: 900, #cached-token: 64,"
                + " token usage: 0.10, #running-req: 5, #queue-req: 0\n";
    }

    public static String decode(String number) {
        return "[2026-03-14 10:00:02.250 DP2 TP0] Decode batch" + number + ", #running-req: 7, #token: 5120,"
                + " accept len: 2.80, accept rate: 0.57, gen throughput (token/s): 410.20, #queue-req: 3\n";
    }

    public static String throughput(String clock, String engine) {
        return "INFO " + clock + " [loggers.py:264] " + engine + ": Avg prompt throughput: 9.5 tokens/s,"
                + " Avg generation throughput: 115.0 tokens/s, Running: 9 reqs, Waiting: 1 reqs\n";
    }

    public static String metrics(String clock, String rate) {
        return "INFO " + clock + " [metrics.py:104] SpecDecoding metrics: Mean acceptance length: 2.85,"
                + " Per-position acceptance rate: 0.787, 0.624, Avg Draft acceptance rate: " + rate + "%\n";
    }

    public static String prefixed(String prefix, String lines) {
        return lines.lines().map(line -> prefix + line + "\n").collect(Collectors.joining());
    }

    /** Every form, a damaged block, and a last block that only the end of input completes. */
    public static String everyForm() {
        return block(1, 457, 1)
                + block(2, 1, 1).replace("        context_len: 10\n", "")
                + prefixed("(EngineCore pid=8) ", "m = 3, step = 54:\n" + requests(3) + "forward time: 7.5 ms\n")
                + prefixed("(EngineCore_DP1 pid=9) ", iteration(12))
                + "(EngineCore pid=8) execute_model time: 8.25 ms\n"
                + prefill(" TP0")
                + decode("")
                + throughput("03-14 10:00:01", "Engine 003")
                + metrics("03-14 10:00:02", "61.6")
                + metrics("03-14 10:00:12", "nan")
                + requests(1)
                + forward(3);
    }
}
