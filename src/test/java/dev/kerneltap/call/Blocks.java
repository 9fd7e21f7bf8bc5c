package dev.kerneltap.call;

/** Writes the parts of call blocks as FlashInfer's logger does. */
public final class Blocks {
    public static final String RULE = "=".repeat(80) + "\n";
    public static final String OUTPUT = "Output value:\n  None\n" + RULE + "\n";

    private Blocks() {}

    /** The logger's first write, for positional arguments. */
    public static String before(String api, String... values) {
        StringBuilder text = new StringBuilder(RULE);
        text.append("[2026-05-02 21:13:00] FlashInfer API Call: ").append(api).append('\n');
        text.append("-".repeat(80)).append("\nPositional input arguments:\n");
        for (int i = 0; i < values.length; i++) {
            text.append("  arg[").append(i).append("]:\n").append(values[i].indent(4));
        }
        return text.toString();
    }

    public static String call(String api, String... values) {
        return before(api, values) + OUTPUT;
    }

    public static String tensor(String shape) {
        return """
                Tensor(
                  shape=%s
                  stride=(1,)
                  dtype=torch.bfloat16
                  device=cuda:0
                  requires_grad=False
                  is_contiguous=True
                )""".formatted(shape);
    }

    public static String wrapper(int address) {
        return "<flashinfer.decode.DecodeWrapper object at 0x7f00" + address + ">";
    }
}
