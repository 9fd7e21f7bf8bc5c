package dev.kerneltap.streams.internals.ledger;

import dev.kerneltap.call.Signature;
import dev.kerneltap.definition.Fingerprint;
import dev.kerneltap.event.CallTemplate;
import dev.kerneltap.event.EventEncoder;
import dev.kerneltap.workload.Matcher;
import dev.kerneltap.workload.Outcome;
import dev.kerneltap.workload.Reason;
import dev.kerneltap.workload.WorkloadLine;
import org.jspecify.annotations.Nullable;

/** A signature on the heap: what one matcher made of it, and its row, unless the cap turned it away. */
public final class Account {
    final Signature signature;
    final String id;
    final Matcher matcher;
    private final Outcome outcome;
    private final String workloadKey;
    private final CallTemplate template;

    @Nullable
    LedgerRow row;

    boolean unsaved;
    boolean unpublished;

    Account(Signature signature, String id, @Nullable LedgerRow row, Matcher matcher, EventEncoder encoder) {
        this.signature = signature;
        this.id = id;
        this.row = row;
        this.matcher = matcher;
        outcome = matcher.match(signature.call());
        WorkloadLine line = WorkloadLine.of(outcome.workload());
        workloadKey = line.key();
        template = encoder.template(id, signature.api(), outcome, line.uuid());
    }

    public boolean hasRow() {
        return row != null;
    }

    public Outcome outcome() {
        return outcome;
    }

    public String workloadKey() {
        return workloadKey;
    }

    public CallTemplate template() {
        return template;
    }

    String outcomeDigest() {
        Fingerprint digest =
                new Fingerprint().add(workloadKey).add(outcome.kind().name()).add("" + outcome.definitionKey());
        for (Reason reason : outcome.reasons()) {
            digest.add(reason.kind().name()).add("" + reason.definition()).add("" + reason.input());
            digest.add("" + reason.axis()).add("" + reason.expected()).add("" + reason.found());
        }
        return digest.hex();
    }

    /** An estimate of the memory that it takes. */
    int weight() {
        return 1024 + signature.size() + 8 * template.size();
    }
}
