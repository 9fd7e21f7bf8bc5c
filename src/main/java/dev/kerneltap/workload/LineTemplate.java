package dev.kerneltap.workload;

import dev.kerneltap.definition.Constraint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The line of one call, with a hole for each size that the match took as it came. It gives the line of any call that
 * differs only in those sizes, as long as no constraint that was checked comes out otherwise.
 */
final class LineTemplate {
    /** For each axis of the check, the index of its size among the call's, or -1 if it does not vary. */
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Guard(SizeUses.Check check, int[] indexes) {
        boolean holds(long[] sizes) {
            Constraint constraint = check.constraint();
            return check.verdict()
                    == constraint.check(axis -> {
                        int at = constraint.axes().indexOf(axis);
                        return indexes[at] < 0 ? check.sizes()[at] : sizes[indexes[at]];
                    });
        }
    }

    private record Hole(int from, int to, int index) {}

    private final WorkloadLine line;
    private final List<Guard> guards = new ArrayList<>();
    private final List<Hole> holes = new ArrayList<>();

    /** {@code indexOf} gives the index of a size that may vary among the call's sizes, and -1 for any other number. */
    LineTemplate(Workload workload, SizeUses uses, LongToIntFunction indexOf) {
        line = WorkloadLine.of(workload, new LineBuffer((from, to, size) -> {
            if (indexOf.applyAsInt(size) >= 0) {
                holes.add(new Hole(from, to, indexOf.applyAsInt(size)));
            }
        }));
        for (SizeUses.Check check : uses.checks) {
            int[] indexes = new int[check.sizes().length];
            for (int i = 0; i < indexes.length; i++) {
                indexes[i] = indexOf.applyAsInt(check.sizes()[i]);
            }
            guards.add(new Guard(check, indexes));
        }
    }

    /** Whether every size is in the line as it is, and as a number. A tuple of a raw call has its tensors as text. */
    static boolean suits(Workload workload, SizeUses uses) {
        for (Workload.NamedInput input : workload.inputs()) {
            if (input.input() instanceof Input.Literal literal && literal.repr().contains("Tensor(")) {
                return false;
            }
        }
        return !uses.computed;
    }

    WorkloadLine line() {
        return line;
    }

    /** The line for these sizes, or null if they must be matched. {@code filled} is room to write it in. */
    @Nullable
    WorkloadLine fill(long[] sizes, LineBuffer filled) {
        for (Guard guard : guards) {
            if (!guard.holds(sizes)) {
                return null;
            }
        }
        filled.clear();
        int copied = 0;
        for (Hole hole : holes) {
            filled.append(line.bytes(), copied, hole.from).number(sizes[hole.index]);
            copied = hole.to;
        }
        return line.with(filled.append(line.bytes(), copied, line.bytes().length));
    }
}
