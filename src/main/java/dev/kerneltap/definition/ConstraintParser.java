package dev.kerneltap.definition;

import dev.kerneltap.definition.Expression.Binary;
import dev.kerneltap.definition.Expression.Operator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses the part of Python that {@link Expression} holds, by precedence climbing. */
final class ConstraintParser {
    /** Bounds the depth of the recursion, here and in evaluation. Real constraints have under 100 characters. */
    private static final int MAX_LENGTH = 400;

    /** Chains and {@code in} share operands, so their nesting could make evaluation exponential. */
    private static final int MAX_SHARED_OPERANDS = 10;

    private static final int COMPARISON = Operator.EQUAL.precedence;

    private final String text;
    private final Set<String> names = new LinkedHashSet<>();
    private int at;
    private int sharedOperands;
    private boolean understood = true;

    ConstraintParser(String text) {
        this.text = text.strip();
    }

    /** The expression, or null if the text holds anything else. */
    @Nullable
    Expression parse() {
        if (text.length() > MAX_LENGTH) {
            return null;
        }
        Expression expression = binary(1);
        return understood && at == text.length() && sharedOperands <= MAX_SHARED_OPERANDS ? expression : null;
    }

    List<String> names() {
        return List.copyOf(names);
    }

    private Expression binary(int precedence) {
        if (precedence > Operator.TIMES.precedence) {
            return atom();
        }
        Expression left = binary(precedence + 1);
        if (precedence == COMPARISON) {
            return take("in") ? membership(left) : comparisons(left);
        }
        for (Operator operator = operator(precedence); operator != null; operator = operator(precedence)) {
            left = new Binary(operator, left, binary(precedence + 1));
        }
        return left;
    }

    /** {@code a < b <= c} means {@code a < b and b <= c}. */
    private Expression comparisons(Expression left) {
        Operator operator = operator(COMPARISON);
        if (operator == null) {
            return left;
        }
        Expression right = binary(COMPARISON + 1);
        Expression first = new Binary(operator, left, right);
        int end = at;
        Expression rest = comparisons(right);
        if (at == end) {
            return first;
        }
        sharedOperands++;
        return new Binary(Operator.AND, first, rest);
    }

    private Expression membership(Expression item) {
        String close = take("(") ? ")" : take("[") ? "]" : "}";
        understood &= !close.equals("}") || take("{");
        Expression any = new Expression.Literal(0);
        while (understood && !take(close)) {
            any = new Binary(Operator.OR, any, new Binary(Operator.EQUAL, item, binary(COMPARISON + 1)));
            understood &= take(",") || text.startsWith(close, at);
            sharedOperands += item instanceof Binary ? 1 : 0;
        }
        return any;
    }

    private Expression atom() {
        if (take("-")) {
            return new Binary(Operator.MINUS, new Expression.Literal(0), atom());
        }
        if (take("(")) {
            Expression inner = binary(1);
            understood &= take(")");
            return inner;
        }
        int start = at;
        while (isWordCharacter(at)) {
            at++;
        }
        String word = text.substring(start, at);
        skipSpaces();
        if (Operand.isSize(word)) {
            return new Expression.Literal(Long.parseLong(word));
        }
        understood &= !word.isEmpty() && !Character.isDigit(word.charAt(0));
        names.add(word);
        return new Expression.Name(word);
    }

    private @Nullable Operator operator(int precedence) {
        for (Operator operator : Operator.values()) {
            if (operator.precedence == precedence && take(operator.symbol)) {
                return operator;
            }
        }
        return null;
    }

    private boolean take(String token) {
        int end = at + token.length();
        if (!text.startsWith(token, at) || (isWordCharacter(at) && isWordCharacter(end))) {
            return false;
        }
        at = end;
        skipSpaces();
        return true;
    }

    private void skipSpaces() {
        while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
    }

    private boolean isWordCharacter(int index) {
        return index < text.length() && (Character.isLetterOrDigit(text.charAt(index)) || text.charAt(index) == '_');
    }
}
