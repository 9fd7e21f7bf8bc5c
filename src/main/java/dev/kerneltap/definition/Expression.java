package dev.kerneltap.definition;

import static dev.kerneltap.definition.Constraint.UNBOUND;

/** Integer arithmetic over axes. A comparison gives 1 or 0. */
sealed interface Expression {
    /** The value, or {@code UNBOUND} if an axis is unknown, a divisor is zero, or the result needs over 64 bits. */
    long evaluate(Constraint.Sizes sizes);

    record Literal(long value) implements Expression {
        @Override
        public long evaluate(Constraint.Sizes sizes) {
            return value;
        }
    }

    record Name(String axis) implements Expression {
        @Override
        public long evaluate(Constraint.Sizes sizes) {
            return sizes.of(axis);
        }
    }

    record Binary(Operator operator, Expression left, Expression right) implements Expression {
        @Override
        public long evaluate(Constraint.Sizes sizes) {
            long a = left.evaluate(sizes);
            long b = right.evaluate(sizes);
            try {
                return a == UNBOUND || b == UNBOUND ? UNBOUND : operator.apply(a, b);
            } catch (ArithmeticException overflowOrZeroDivisor) {
                return UNBOUND;
            }
        }
    }

    /** A symbol comes before any other that it starts with, which is the order in which the parser tries them. */
    enum Operator {
        TIMES("*", 5),
        FLOOR_DIVIDE("//", 5),
        MODULO("%", 5),
        PLUS("+", 4),
        MINUS("-", 4),
        EQUAL("==", 3),
        UNEQUAL("!=", 3),
        AT_MOST("<=", 3),
        AT_LEAST(">=", 3),
        LESS("<", 3),
        GREATER(">", 3),
        AND("and", 2),
        OR("or", 1);

        final String symbol;
        final int precedence;

        Operator(String symbol, int precedence) {
            this.symbol = symbol;
            this.precedence = precedence;
        }

        long apply(long a, long b) {
            return switch (this) {
                case TIMES -> Math.multiplyExact(a, b);
                case FLOOR_DIVIDE -> Math.floorDiv(a, b);
                case MODULO -> Math.floorMod(a, b);
                case PLUS -> Math.addExact(a, b);
                case MINUS -> Math.subtractExact(a, b);
                case EQUAL -> a == b ? 1 : 0;
                case UNEQUAL -> a != b ? 1 : 0;
                case AT_MOST -> a <= b ? 1 : 0;
                case AT_LEAST -> a >= b ? 1 : 0;
                case LESS -> a < b ? 1 : 0;
                case GREATER -> a > b ? 1 : 0;
                case AND -> a == 0 ? a : b;
                case OR -> a == 0 ? b : a;
            };
        }
    }
}
