package dev.kerneltap.workload;

import static dev.kerneltap.definition.Constraint.UNBOUND;

import dev.kerneltap.call.Value;
import dev.kerneltap.definition.Constraint;
import dev.kerneltap.workload.Arguments.Found;
import dev.kerneltap.workload.Candidate.Slot;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The inputs that come from a wrapper's last logged {@code plan}. Engines also plan in ways that are not logged, so
 * that plan may be for another batch. It is then stale, and none of its inputs is used.
 */
final class PlanInputs {
    private PlanInputs() {}

    /** What the plan gives the input, if that is of a kind which the input can take. */
    static @Nullable Found find(Slot slot, @Nullable Arguments plan) {
        Found found = plan == null ? null : named(slot, plan);
        boolean usable = found != null
                && (slot.operand().scalar() ? Scalars.isNumber(found.value()) : found.value() instanceof Value.Tensor);
        return usable ? found : null;
    }

    static @Nullable Found named(Slot slot, Arguments plan) {
        Found found = slot.planAlias() == null ? null : plan.find(slot.planAlias());
        return found != null ? found : plan.find(slot.name());
    }

    /**
     * Why the plan is stale, or null if nothing shows that it is. {@code binding} has the sizes of the call's own
     * tensors, and {@code planned} the plan's value for each input that it gives.
     */
    static @Nullable Reason staleness(Binding binding, @Nullable Found[] planned) {
        Candidate candidate = binding.candidate;
        long[] sizes = candidate.constants();
        for (Slot slot : candidate.slots) {
            Found found = planned[slot.index()];
            List<Long> shape = found != null && found.value() instanceof Value.Tensor tensor ? tensor.shape() : null;
            int[] axes = shape == null ? null : candidate.align(slot, shape);
            for (int i = 0; shape != null && axes != null && i < axes.length; i++) {
                long ran = binding.size(axes[i]);
                if (candidate.constant(axes[i]) == UNBOUND && ran != UNBOUND && ran != shape.get(i)) {
                    String axis = candidate.axisName(axes[i]);
                    return stale(candidate, slot.name(), axis, axis + " == " + ran, axis + "=" + shape.get(i));
                }
                if (sizes[axes[i]] == UNBOUND) {
                    sizes[axes[i]] = shape.get(i);
                }
            }
        }
        Constraint.Sizes together = axis -> {
            long ran = binding.of(axis);
            return ran != UNBOUND || candidate.axis(axis) < 0 ? ran : sizes[candidate.axis(axis)];
        };
        for (Constraint constraint : candidate.definition.constraints()) {
            if (binding.check(constraint, together) == Constraint.Verdict.BROKEN
                    && binding.check(constraint, binding) == Constraint.Verdict.UNKNOWN) {
                StringJoiner found = new StringJoiner(", ");
                for (String axis : constraint.axes()) {
                    found.add(axis + "=" + together.of(axis));
                }
                return stale(candidate, null, null, constraint.text(), found.toString());
            }
        }
        return null;
    }

    private static Reason stale(
            Candidate candidate, @Nullable String input, @Nullable String axis, String expected, String found) {
        return new Reason(Reason.Kind.STALE_PLAN, candidate.definition.name(), input, axis, expected, found);
    }
}
