package dev.kerneltap.workload;

import dev.kerneltap.call.Value;
import dev.kerneltap.definition.Constraint;
import dev.kerneltap.workload.Arguments.Found;
import dev.kerneltap.workload.Candidate.Slot;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Chooses between two bindings of one call. Of two that are equally good, the earlier candidate wins. */
final class Preference {
    private Preference() {}

    static Binding better(@Nullable Binding earlier, Binding later) {
        return earlier == null || Arrays.compare(faults(later), faults(earlier)) < 0 ? later : earlier;
    }

    /** What speaks against a binding, the weightiest first. What speaks for it is negated. */
    private static int[] faults(Binding binding) {
        Candidate candidate = binding.candidate;
        int disagreements = 0;
        int broken = 0;
        int held = 0;
        for (Reason reason : binding.reasons) {
            if (reason.kind() == Reason.Kind.STALE_PLAN) {
                broken++;
            } else {
                disagreements++;
            }
        }
        for (Constraint constraint : candidate.definition.constraints()) {
            Constraint.Verdict verdict = constraint.check(binding);
            broken += verdict == Constraint.Verdict.BROKEN ? 1 : 0;
            held += verdict == Constraint.Verdict.HOLDS ? 1 : 0;
        }
        Arguments plan = binding.plan();
        int contradicted = Scalars.contradictions(candidate, binding.arguments).size()
                + (plan == null ? 0 : Scalars.contradictions(candidate, plan).size());
        int tensors = 0;
        int inexact = 0;
        int numbers = 0;
        for (Slot slot : candidate.slots) {
            Found found = binding.get(slot);
            if (found != null && found.value() instanceof Value.Tensor tensor) {
                tensors += binding.isFromPlan(slot) ? 0 : 1;
                inexact += tensor.shape().size() == slot.operand().shape().size() ? 0 : 1;
                inexact += slot.operand().hasDtype() ? 0 : 1;
            } else if (found != null) {
                inexact += slot.operand().scalar() ? 0 : 1;
                numbers += found.isDefault() ? 0 : 1;
            }
        }
        int routed = candidate.routingMethod.isPresent() ? 1 : 0;
        return new int[] {disagreements, broken, contradicted, -tensors, -held, inexact, -numbers, -routed};
    }
}
