package dev.kerneltap.call;

import java.util.List;
import java.util.OptionalLong;
import java.util.StringJoiner;

/** A logged argument, with addresses, devices, strides and statistics removed so that equal calls compare equal. */
public sealed interface Value {
    Value NONE = new None();

    /** The value on one line, in Python's notation. */
    String repr();

    /** A tensor. {@code dtype} has no {@code torch.} prefix. */
    record Tensor(List<Long> shape, String dtype) implements Value {
        @Override
        public String repr() {
            StringJoiner sizes = new StringJoiner(", ", "(", shape.size() == 1 ? ",)" : ")");
            for (long size : shape) {
                sizes.add(Long.toString(size));
            }
            return "Tensor(shape=" + sizes + ", dtype=torch." + dtype + ")";
        }
    }

    record None() implements Value {
        @Override
        public String repr() {
            return "None";
        }
    }

    record Bool(boolean value) implements Value {
        @Override
        public String repr() {
            return value ? "True" : "False";
        }
    }

    /** A finite number of any size, as it was logged. {@code text} is always a valid JSON number. */
    record Numeric(String text) implements Value {
        /** The value, if it was logged as an integer and fits in 64 bits. */
        public OptionalLong integer() {
            for (int i = 1; i < text.length(); i++) {
                if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                    return OptionalLong.empty();
                }
            }
            try {
                return OptionalLong.of(Long.parseLong(text));
            } catch (NumberFormatException tooLarge) {
                return OptionalLong.empty();
            }
        }

        @Override
        public String repr() {
            return text;
        }
    }

    /** A string, unescaped. It never holds an unpaired surrogate. */
    record Text(String value) implements Value {
        @Override
        public String repr() {
            String escaped = value.replace("\\", "\\\\")
                    .replace("'", "\\'")
                    .replace("\n", "\\n")
                    .replace("\r", "\\r")
                    .replace("\t", "\\t");
            return "'" + escaped + "'";
        }
    }

    /** A member of an enum, logged as {@code Class.NAME (value=V)}: {@code name} is {@code Class.NAME}. */
    record EnumMember(String name, String valueRepr) implements Value {
        @Override
        public String repr() {
            return name + " (value=" + valueRepr + ")";
        }
    }

    /**
     * A value that holds others. An item's name is empty in a tuple or a list, the key's repr in a dict, and the
     * field's name in an {@code FP4Tensor}.
     */
    record Container(Kind kind, List<Argument> items) implements Value {
        public enum Kind {
            TUPLE,
            LIST,
            DICT,
            FP4_TENSOR
        }

        @Override
        public String repr() {
            StringJoiner text = switch (kind) {
                case TUPLE -> new StringJoiner(", ", "(", items.size() == 1 ? ",)" : ")");
                case LIST -> new StringJoiner(", ", "[", "]");
                case DICT -> new StringJoiner(", ", "{", "}");
                case FP4_TENSOR -> new StringJoiner(", ", "FP4Tensor(", ")");
            };
            String separator = kind == Kind.DICT ? ": " : kind == Kind.FP4_TENSOR ? "=" : "";
            for (Argument item : items) {
                text.add(item.name() + separator + item.value().repr());
            }
            return text.toString();
        }
    }

    /** Anything else, by its repr: dtypes such as {@code torch.bfloat16}, objects, infinities and NaN. */
    record Opaque(String repr) implements Value {}
}
