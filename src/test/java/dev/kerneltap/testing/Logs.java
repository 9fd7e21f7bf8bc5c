package dev.kerneltap.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;

/** Logs and definitions for tests that need many distinct calls and do not care which. */
public final class Logs {
    private static final String RULE = "=".repeat(80) + "\n";

    private Logs() {}

    /** What opens a process's log. {@code time} is as in {@code 2026-05-02 21:13:00}. */
    public static String banner(String time) {
        return RULE + "[" + time + "] FlashInfer API Logging - System Information\n" + RULE
                + "FlashInfer version: 0.6.10\n" + RULE + "\n";
    }

    /** A call that {@link #definition} matches strictly if {@code hidden} and {@code dtype} agree. */
    public static String rmsnorm(String time, long batch, long hidden, String dtype) {
        String states = tensor("(" + batch + ", " + hidden + ")", dtype);
        return RULE + "[" + time + "] FlashInfer API Call: rmsnorm\n" + "-".repeat(80) + "\n"
                + "Positional input arguments:\n"
                + "  arg[0]:\n" + states.indent(4)
                + "  arg[1]:\n" + tensor("(" + hidden + ",)", dtype).indent(4)
                + "Output value:\n" + states.indent(2) + RULE + "\n";
    }

    public static String definition(String name, long hidden, String dtype) {
        return """
                {"name": "%s", "op_type": "rmsnorm", "tags": ["fi_api:flashinfer.norm.rmsnorm"],
                 "axes": {"batch_size": {"type": "var"}, "hidden_size": {"type": "const", "value": %d}},
                 "inputs": {"hidden_states": {"shape": ["batch_size", "hidden_size"], "dtype": "%s"},
                            "weight": {"shape": ["hidden_size"], "dtype": "%3$s"}},
                 "outputs": {"output": {"shape": ["batch_size", "hidden_size"], "dtype": "%3$s"}},
                 "reference": "def run(hidden_states, weight): ..."}
                """.formatted(name, hidden, dtype);
    }

    public static byte[] gzip(String text) throws IOException {
        return SavedLogs.gzip(text.getBytes(UTF_8));
    }

    private static String tensor(String shape, String dtype) {
        return "Tensor(\n  shape=" + shape + "\n  dtype=torch." + dtype + "\n  device=cuda:0\n)\n";
    }
}
