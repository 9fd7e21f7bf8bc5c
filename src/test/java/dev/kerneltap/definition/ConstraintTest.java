package dev.kerneltap.definition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.definition.Constraint.Verdict;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConstraintTest {
    private static final Constraint.Sizes SIZES =
            axis -> Map.of("a", 7L, "b", 2L, "index", 8L).getOrDefault(axis, Constraint.UNBOUND);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            index == a + 1                          | HOLDS
            index == a                              | BROKEN
            1 + a * b == 15                         | HOLDS
            (1 + a) * b == 16                       | HOLDS
            a - b - 1 == 4                          | HOLDS
            -a // b == -4                           | HOLDS
            -a % b == 1                             | HOLDS
            1 < b <= a                              | HOLDS
            1 < a < b                               | BROKEN
            a // b in (1, 3,)                       | HOLDS
            a in [1, 2]                             | BROKEN
            b in (8, 16) or (b > 0 and b % 2 == 0)  | HOLDS
            a == other                              | UNKNOWN
            a // 0 == 1                             | UNKNOWN
            a / b == 3                              | UNKNOWN
            a ** b == 49                            | UNKNOWN
            a == 7.5                                | UNKNOWN
            a not in (7,)                           | UNKNOWN
            a == indptr[-1].item()                  | UNKNOWN
            a == (1 if b else 7)                    | UNKNOWN
            __import__("os").system("true") == 0    | UNKNOWN
            999999999999 * 999999999999 > 0         | UNKNOWN
            """)
    void followsPythonOnIntegersAndSkipsTheRest(String text, Verdict verdict) {
        assertThat(Constraint.of(text).check(SIZES)).isEqualTo(verdict);
    }

    @Test
    void skipsWhatIsNestedTooDeepToEvaluate() {
        assertThat(Constraint.of("(".repeat(100_000) + "a" + ")".repeat(100_000))
                        .check(SIZES))
                .isEqualTo(Verdict.UNKNOWN);
    }

    @Test
    void solvesAnEquationThatHasOneAnswer() {
        assertThat(Constraint.of("index == 2 * half").solve("half", SIZES)).hasValue(4);
        assertThat(Constraint.of("x == (a + 3) // 4").solve("x", SIZES)).hasValue(2);
        assertThat(Constraint.of("a == 2 * half").solve("half", SIZES)).isEmpty();
        assertThat(Constraint.of("b == (x + 1) // 2").solve("x", SIZES)).isEmpty();
        assertThat(Constraint.of("x <= a").solve("x", SIZES)).isEmpty();
    }
}
