package dev.kerneltap.event;

import dev.kerneltap.avro.ContainerKind;
import dev.kerneltap.avro.InputType;
import dev.kerneltap.avro.MatchKind;
import dev.kerneltap.avro.ReasonKind;
import dev.kerneltap.call.Argument;
import dev.kerneltap.call.Call;
import dev.kerneltap.call.Value;
import dev.kerneltap.workload.Input;
import dev.kerneltap.workload.Outcome;
import dev.kerneltap.workload.Reason;
import dev.kerneltap.workload.Workload;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Writes calls, outcomes and workloads field by field, in the order of their schemas. This runs for every new shape,
 * and going through the generated classes takes several times as long as parsing and matching it.
 */
final class AvroValues {
    // The branches of a logged value's union. A workload's scalar has the first five.
    private static final int NULL = 0;
    private static final int BOOLEAN = 1;
    private static final int LONG = 2;
    private static final int STRING = 3;
    private static final int NUMERAL = 4;
    private static final int TENSOR = 5;
    private static final int ENUM = 6;
    private static final int CONTAINER = 7;
    private static final int OBJECT = 8;

    private interface Item<T> {
        void write(T item, Encoder out) throws IOException;
    }

    private AvroValues() {}

    /** A {@code LoggedCall}. */
    static void call(Call call, Encoder out) throws IOException {
        out.writeString(call.api());
        optional(call.owner(), out);
        array(call.positional(), (value, to) -> argument(new Argument("", value), to), out);
        array(call.keywords(), AvroValues::argument, out);
        array(call.defaults(), AvroValues::argument, out);
        out.writeBoolean(call.truncated());
        Call plan = call.plan();
        out.writeIndex(plan == null ? 0 : 1);
        if (plan != null) {
            call(plan, out);
        }
    }

    private static void argument(Argument argument, Encoder out) throws IOException {
        out.writeString(argument.name());
        Value value = argument.value();
        if (value instanceof Value.Tensor tensor) {
            out.writeIndex(TENSOR);
            shape(tensor.shape(), out);
            out.writeString(tensor.dtype());
        } else if (value instanceof Value.Bool bool) {
            bool(bool.value(), out);
        } else if (value instanceof Value.Numeric number) {
            number(number, out);
        } else if (value instanceof Value.Text text) {
            text(text.value(), out);
        } else if (value instanceof Value.EnumMember member) {
            out.writeIndex(ENUM);
            out.writeString(member.name());
            out.writeString(member.valueRepr());
        } else if (value instanceof Value.Container container) {
            out.writeIndex(CONTAINER);
            symbol(Symbols.toAvro(container.kind(), ContainerKind.class), out);
            array(container.items(), AvroValues::argument, out);
        } else if (value instanceof Value.Opaque object) {
            out.writeIndex(OBJECT);
            out.writeString(object.repr());
        } else {
            out.writeIndex(NULL);
        }
    }

    /** A {@code Match}. */
    static void outcome(Outcome outcome, Encoder out) throws IOException {
        symbol(Symbols.toAvro(outcome.kind(), MatchKind.class), out);
        optional(outcome.definitionKey(), out);
        array(outcome.reasons(), AvroValues::reason, out);
        workload(outcome.workload(), out);
    }

    private static void reason(Reason reason, Encoder out) throws IOException {
        symbol(Symbols.toAvro(reason.kind(), ReasonKind.class), out);
        optional(reason.definition(), out);
        optional(reason.input(), out);
        optional(reason.axis(), out);
        optional(reason.expected(), out);
        optional(reason.found(), out);
    }

    /** A {@code WorkloadEntry}. */
    static void workload(Workload workload, Encoder out) throws IOException {
        out.writeBoolean(workload.matched());
        out.writeString(workload.name());
        array(workload.axes(), AvroValues::axis, out);
        array(workload.inputs(), AvroValues::input, out);
    }

    private static void axis(Workload.Axis axis, Encoder out) throws IOException {
        out.writeString(axis.name());
        out.writeLong(axis.size());
    }

    private static void input(Workload.NamedInput named, Encoder out) throws IOException {
        Input input = named.input();
        out.writeString(named.name());
        symbol(type(input), out);
        if (input instanceof Input.Tensor tensor) {
            out.writeIndex(1);
            shape(tensor.shape(), out);
            optional(tensor.dtype(), out);
        } else {
            out.writeIndex(0);
            optional(null, out);
        }
        scalar(input, out);
        if (input instanceof Input.EnumMember member) {
            optional(member.name(), out);
            optional(member.valueRepr(), out);
        } else {
            optional(null, out);
            optional(input instanceof Input.Literal literal ? literal.repr() : null, out);
        }
        optional(input instanceof Input.Literal literal ? literal.kind() : null, out);
    }

    private static InputType type(Input input) {
        if (input instanceof Input.Random || input instanceof Input.Tensor) {
            return InputType.RANDOM;
        } else if (input instanceof Input.EnumMember) {
            return InputType.ENUM;
        }
        return input instanceof Input.Literal ? InputType.LITERAL : InputType.SCALAR;
    }

    private static void scalar(Input input, Encoder out) throws IOException {
        if (input instanceof Input.Bool bool) {
            bool(bool.value(), out);
        } else if (input instanceof Input.Numeric number) {
            number(new Value.Numeric(number.text()), out);
        } else if (input instanceof Input.Text text) {
            text(text.value(), out);
        } else {
            out.writeIndex(NULL);
        }
    }

    @SuppressWarnings("EnumOrdinal") // A generated enum has its schema's order.
    private static void symbol(Enum<?> generated, Encoder out) throws IOException {
        out.writeEnum(generated.ordinal());
    }

    private static void bool(boolean value, Encoder out) throws IOException {
        out.writeIndex(BOOLEAN);
        out.writeBoolean(value);
    }

    private static void text(String value, Encoder out) throws IOException {
        out.writeIndex(STRING);
        out.writeString(value);
    }

    /** A {@code long} where that loses nothing, and otherwise a {@code Numeral}, which keeps the text. */
    private static void number(Value.Numeric number, Encoder out) throws IOException {
        OptionalLong integer = number.integer();
        if (integer.isPresent() && Long.toString(integer.getAsLong()).equals(number.text())) {
            out.writeIndex(LONG);
            out.writeLong(integer.getAsLong());
        } else {
            out.writeIndex(NUMERAL);
            out.writeDouble(Double.parseDouble(number.text()));
            out.writeString(number.text());
        }
    }

    private static void shape(List<Long> shape, Encoder out) throws IOException {
        array(shape, (size, to) -> to.writeLong(size), out);
    }

    private static void optional(@Nullable String text, Encoder out) throws IOException {
        out.writeIndex(text == null ? 0 : 1);
        if (text != null) {
            out.writeString(text);
        }
    }

    private static <T> void array(List<T> items, Item<T> writer, Encoder out) throws IOException {
        out.writeArrayStart();
        out.setItemCount(items.size());
        for (int i = 0; i < items.size(); i++) {
            out.startItem();
            writer.write(items.get(i), out);
        }
        out.writeArrayEnd();
    }
}
