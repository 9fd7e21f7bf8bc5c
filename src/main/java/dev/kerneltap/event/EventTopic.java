package dev.kerneltap.event;

import dev.kerneltap.avro.CallEvent;
import dev.kerneltap.avro.LedgerEntry;
import dev.kerneltap.avro.ProfileEntry;
import dev.kerneltap.avro.RejectedInput;
import dev.kerneltap.avro.SchedulerStep;
import dev.kerneltap.avro.SpecDecodeWindow;
import dev.kerneltap.avro.UniqueWorkload;
import java.util.function.Supplier;
import org.apache.avro.Schema;

/**
 * The topics whose values are Avro. Listing one here is enough to have it created, registered, printed by {@code tail}
 * and held to its released schema.
 */
public enum EventTopic {
    MATCHED("workloads.matched", false, CallEvent::getClassSchema),
    RAW("workloads.raw", false, CallEvent::getClassSchema),
    UNIQUE("workloads.unique", true, UniqueWorkload::getClassSchema),
    SIGNATURES("signatures", true, LedgerEntry::getClassSchema),
    REJECTED("rejected", false, RejectedInput::getClassSchema),
    STEPS("engine.steps", false, SchedulerStep::getClassSchema),
    SPEC_DECODE("engine.spec-decode", false, SpecDecodeWindow::getClassSchema),
    PROFILE("profile", true, ProfileEntry::getClassSchema);

    private final String suffix;
    private final boolean compacted;

    @SuppressWarnings("ImmutableEnumChecker") // A method reference, so that naming a topic does not load Avro.
    private final Supplier<Schema> schema;

    EventTopic(String suffix, boolean compacted, Supplier<Schema> schema) {
        this.suffix = suffix;
        this.compacted = compacted;
        this.schema = schema;
    }

    /** The topic's name without its prefix. */
    public String suffix() {
        return suffix;
    }

    public boolean compacted() {
        return compacted;
    }

    public Schema schema() {
        return schema.get();
    }

    /**
     * The schema as one self-contained JSON text. It lacks the hints that the Java code generator adds, so a registry
     * finds it equal to the same schema registered from any other language.
     */
    public String schemaText() {
        return schema().toString()
                .replace("{\"type\":\"string\",\"avro.java.string\":\"String\"}", "\"string\"")
                .replace(",\"avro.java.string\":\"String\"", "");
    }
}
