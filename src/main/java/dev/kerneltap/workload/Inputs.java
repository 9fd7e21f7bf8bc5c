package dev.kerneltap.workload;

import dev.kerneltap.call.Argument;
import dev.kerneltap.call.Call;
import dev.kerneltap.call.Value;
import dev.kerneltap.workload.Workload.NamedInput;
import java.util.ArrayList;
import java.util.List;

/** Logged values as the inputs of a workload. */
final class Inputs {
    private static final Input NULL = new Input.Null();

    private Inputs() {}

    /** The workload of a call that no definition took. */
    static Workload raw(Call call, boolean includeDefaults) {
        List<NamedInput> inputs = new ArrayList<>();
        for (Value value : call.positional()) {
            inputs.add(new NamedInput("arg_" + inputs.size(), of(value)));
        }
        addSorted("kwarg_", call.keywords(), inputs);
        if (includeDefaults) {
            addSorted("default_", call.defaults(), inputs);
        }
        return new Workload(false, call.api(), List.of(), List.copyOf(inputs));
    }

    static Input of(Value value) {
        if (value instanceof Value.Tensor tensor) {
            return new Input.Tensor(tensor.shape(), tensor.dtype());
        } else if (value instanceof Value.Numeric number) {
            return new Input.Numeric(number.text());
        } else if (value instanceof Value.Bool bool) {
            return new Input.Bool(bool.value());
        } else if (value instanceof Value.None) {
            return NULL;
        } else if (value instanceof Value.Text text) {
            return new Input.Text(text.value());
        } else if (value instanceof Value.EnumMember member) {
            return new Input.EnumMember(member.name(), member.valueRepr());
        }
        boolean fp4 = value instanceof Value.Container container && container.kind() == Value.Container.Kind.FP4_TENSOR;
        return new Input.Literal(value.repr(), fp4 ? "FP4Tensor" : null);
    }

    /** Sorted, because the order in which a caller writes its keywords must not make a new workload. */
    private static void addSorted(String prefix, List<Argument> arguments, List<NamedInput> inputs) {
        List<Argument> sorted = new ArrayList<>(arguments);
        sorted.sort((a, b) -> a.name().compareTo(b.name()));
        for (Argument argument : sorted) {
            inputs.add(new NamedInput(prefix + argument.name(), of(argument.value())));
        }
    }
}
