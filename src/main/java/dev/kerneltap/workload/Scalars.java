package dev.kerneltap.workload;

import static dev.kerneltap.definition.Constraint.UNBOUND;

import dev.kerneltap.call.Value;
import dev.kerneltap.definition.Axis;
import dev.kerneltap.definition.Operand;
import dev.kerneltap.workload.Arguments.Found;
import dev.kerneltap.workload.Candidate.Slot;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rules about numbers, which strict and lenient matching share. */
final class Scalars {
    private static final String ROUTING_PARAMETER = "routing_method_type";

    private Scalars() {}

    /** Only these may be scalars of a matched line: one null or string stops flashinfer-bench from loading it. */
    static boolean isNumber(Value value) {
        return value instanceof Value.Numeric || value instanceof Value.Bool;
    }

    /** The value of an integer or of an enum that stands for one, and otherwise {@code UNBOUND}. */
    static long integer(@Nullable Found found) {
        return found == null ? UNBOUND : integer(found.value());
    }

    static long integer(Value value) {
        if (value instanceof Value.Numeric number) {
            return number.integer().orElse(UNBOUND);
        }
        return value instanceof Value.EnumMember member && Operand.isSize(member.valueRepr())
                ? Long.parseLong(member.valueRepr())
                : UNBOUND;
    }

    /** MoE variants have the same shapes, and only the routing method tells them apart. */
    static boolean routingAgrees(Binding binding) {
        if (binding.candidate.routingMethod.isEmpty()) {
            return true;
        }
        long expected = binding.candidate.routingMethod.getAsLong();
        long found = integer(binding.arguments.find(ROUTING_PARAMETER));
        if (found == UNBOUND || found == expected) {
            return true;
        }
        binding.disagree(
                Reason.Kind.ROUTING_METHOD, ROUTING_PARAMETER, null, Long.toString(expected), Long.toString(found));
        return false;
    }

    /**
     * A scalar input that is named like an axis must equal it, and gives the size of one that no input's shape has.
     * Returns whether all agree.
     */
    static boolean agreeWithAxes(Binding binding) {
        int before = binding.reasons.size();
        for (Slot slot : binding.candidate.slots) {
            Found found = binding.get(slot);
            int axis = found == null || !slot.operand().scalar() ? -1 : binding.candidate.axis(slot.name());
            long value = axis < 0 ? UNBOUND : integer(found);
            if (found == null || value == UNBOUND || (found.isDefault() && binding.isFromPlan(slot))) {
                continue;
            }
            long size = binding.size(axis);
            if (size == UNBOUND) {
                if (!found.isDefault() && !isClaimedByTensor(binding, slot.name())) {
                    binding.setSize(axis, value);
                }
            } else if (size != value) {
                boolean constant = binding.candidate.constant(axis) != UNBOUND;
                binding.disagree(
                        constant ? Reason.Kind.CONSTANT : Reason.Kind.ALIASED_AXIS,
                        slot.name(),
                        slot.name(),
                        Long.toString(size),
                        Long.toString(value));
            }
        }
        return binding.reasons.size() == before;
    }

    /** The constants for which {@code arguments} has a parameter of the same name with another value. */
    static List<Reason> contradictions(Candidate candidate, Arguments arguments) {
        List<Reason> contradictions = new ArrayList<>(0);
        for (Axis axis : candidate.definition.axes()) {
            Found found = axis.value().isPresent() ? arguments.find(axis.name()) : null;
            long value = found == null || found.isDefault() ? UNBOUND : integer(found);
            if (value != UNBOUND && value != axis.value().getAsLong()) {
                contradictions.add(new Reason(
                        Reason.Kind.CONSTANT,
                        candidate.definition.name(),
                        null,
                        axis.name(),
                        Long.toString(axis.value().getAsLong()),
                        Long.toString(value)));
            }
        }
        return contradictions;
    }

    private static boolean isClaimedByTensor(Binding binding, String axis) {
        for (Slot slot : binding.candidate.slots) {
            Found found = binding.get(slot);
            if (found != null
                    && found.value() instanceof Value.Tensor
                    && slot.operand().shape().contains(axis)) {
                return true;
            }
        }
        return false;
    }
}
