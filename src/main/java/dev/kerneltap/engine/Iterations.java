package dev.kerneltap.engine;

import dev.kerneltap.engine.Step.Phase;
import java.util.List;
import java.util.function.Consumer;

/** Reads the line that stock vLLM prints for each step with {@code --enable-logging-iteration-details}. */
final class Iterations {
    private Iterations() {}

    static void read(Message message, Stages stages, Consumer<Step> steps, EngineReceiver faults) {
        Long id = message.integer(message.kind.start);
        Long prefills = message.integerBefore(" context requests");
        // A dummy step only keeps an idle engine in time with the other data-parallel ones.
        if (id == null || prefills == null || message.text.contains("(dummy)")) {
            return;
        }
        Long prefillTokens = message.integerBefore(" context tokens");
        Long decodes = message.integerBefore(" generation requests");
        Long decodeTokens = message.integerBefore(" generation tokens");
        Double millis = message.decimal("elapsed time:", "ms");
        if (prefillTokens == null || decodes == null || decodeTokens == null || millis == null) {
            faults.fragment(message.line(), message.writer, "it lacks a count or the elapsed time of its iteration");
            return;
        }
        if (stages.isRepeat(message)) {
            return;
        }
        steps.accept(new Step(
                message.line(),
                message.writer,
                id,
                message.lead.engine(),
                new Phase(prefills, prefillTokens),
                new Phase(decodes, decodeTokens),
                List.of(),
                List.of(),
                null,
                millis,
                null,
                false));
    }
}
