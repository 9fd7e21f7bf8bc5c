package dev.kerneltap.streams.internals.ledger;

import dev.kerneltap.call.Signature;
import dev.kerneltap.workload.Matcher;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** The signatures that ran lately, so that a repeat is not matched again. It holds nothing that must be stored. */
final class Accounts {
    private final Map<Signature, Account> recent = new LinkedHashMap<>(256, 0.75f, true);
    private final long maxBytes;
    private long bytes;

    Accounts(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** The account of a call that is running. */
    Account open(Signature signature, Matcher matcher) {
        Account known = recent.get(signature);
        if (known != null && known.matcher == matcher) {
            return known;
        }
        Account account = new Account(signature, matcher);
        if (known == null) {
            bytes += account.weight();
            for (Iterator<Account> oldest = recent.values().iterator(); bytes > maxBytes && oldest.hasNext(); ) {
                bytes -= oldest.next().weight();
                oldest.remove();
            }
        }
        recent.put(signature, account);
        return account;
    }
}
