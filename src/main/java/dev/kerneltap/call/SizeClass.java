package dev.kerneltap.call;

/** Groups the calls of an API whose tensor sizes and integers lie between the same powers of two. */
public final class SizeClass {
    private SizeClass() {}

    /** Text that is equal for the calls of one class. */
    public static String of(Call call) {
        StringBuilder text = new StringBuilder();
        for (Call part = call; part != null; part = part.plan()) {
            text.append(part.api());
            part.positional().forEach(value -> append(value, text));
            part.keywords().forEach(keyword -> append(keyword.value(), text));
        }
        return text.toString();
    }

    private static void append(Value value, StringBuilder text) {
        text.append(';');
        if (value instanceof Value.Tensor tensor) {
            tensor.shape().forEach(size -> text.append(bits(size)).append(','));
            text.append(tensor.dtype());
        } else if (value instanceof Value.Numeric number) {
            number.integer().ifPresent(integer -> text.append(bits(integer)));
        } else if (value instanceof Value.Container container) {
            container.items().forEach(item -> append(item.value(), text));
        }
    }

    private static int bits(long size) {
        return Long.SIZE - Long.numberOfLeadingZeros(size);
    }
}
