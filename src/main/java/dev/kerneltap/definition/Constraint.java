package dev.kerneltap.definition;

import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One of a definition's constraints. Comparisons of integer arithmetic over axes are evaluated, by Python's rules. Any
 * other constraint, such as one that reads a tensor, is kept as text and is always {@link Verdict#UNKNOWN}.
 */
public final class Constraint {
    /** The size of an axis that is not known. */
    public static final long UNBOUND = Long.MIN_VALUE;

    public enum Verdict {
        HOLDS,
        BROKEN,
        UNKNOWN
    }

    /** The sizes of axes, by name. */
    public interface Sizes {
        /** The size, or {@link #UNBOUND}. */
        long of(String axis);
    }

    private final String text;
    private final List<String> axes;
    private final @Nullable Expression test;

    private Constraint(String text, List<String> axes, @Nullable Expression test) {
        this.text = text;
        this.axes = axes;
        this.test = test;
    }

    public static Constraint of(String text) {
        ConstraintParser parser = new ConstraintParser(text);
        Expression test = parser.parse();
        return new Constraint(text, test == null ? List.of() : parser.names(), test);
    }

    public String text() {
        return text;
    }

    /** The axes that it reads; none if it cannot be evaluated. */
    public List<String> axes() {
        return axes;
    }

    public Verdict check(Sizes sizes) {
        long truth = test == null ? UNBOUND : test.evaluate(sizes);
        return truth == UNBOUND ? Verdict.UNKNOWN : truth != 0 ? Verdict.HOLDS : Verdict.BROKEN;
    }

    /** The size of {@code axis}, if this is an equation that is linear in it and all its other axes are known. */
    public OptionalLong solve(String axis, Sizes sizes) {
        if (!(test instanceof Expression.Binary equation) || equation.operator() != Expression.Operator.EQUAL) {
            return OptionalLong.empty();
        }
        Expression gap = new Expression.Binary(Expression.Operator.MINUS, equation.left(), equation.right());
        long atZero = gap.evaluate(with(axis, 0, sizes));
        long atOne = gap.evaluate(with(axis, 1, sizes));
        if (atZero == UNBOUND || atOne == UNBOUND || atZero == atOne) {
            return OptionalLong.empty();
        }
        long size = atZero / (atZero - atOne);
        boolean onlyAnswer = check(with(axis, size, sizes)) == Verdict.HOLDS
                && check(with(axis, size - 1, sizes)) != Verdict.HOLDS
                && check(with(axis, size + 1, sizes)) != Verdict.HOLDS;
        return onlyAnswer ? OptionalLong.of(size) : OptionalLong.empty();
    }

    private static Sizes with(String axis, long size, Sizes others) {
        return name -> name.equals(axis) ? size : others.of(name);
    }
}
