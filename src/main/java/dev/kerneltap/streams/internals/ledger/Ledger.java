package dev.kerneltap.streams.internals.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kerneltap.call.Signature;
import dev.kerneltap.event.EventEncoder;
import dev.kerneltap.event.LedgerRecord;
import dev.kerneltap.event.WorkloadCodec;
import dev.kerneltap.streams.internals.stage.CacheSizes;
import dev.kerneltap.streams.internals.stage.CaptureSettings;
import dev.kerneltap.streams.internals.stage.Output;
import dev.kerneltap.streams.internals.stage.Outputs;
import dev.kerneltap.streams.internals.state.TextKeyedStore;
import dev.kerneltap.workload.Matcher;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One row for each distinct call that a task has seen. It is the match cache, the cure for hot keys, and what moves
 * calls between workloads when definitions change.
 *
 * <p>Invariants: a row's {@code published} is the sum of the changes that it has sent to its {@code workloadKey}, and
 * the sum of those to any other key is zero. After {@link #save} the store has every row as it is here. A row that is
 * not settled is in the queue or ahead of the sweep, and a new task starts with a sweep.
 */
public final class Ledger {
    /** The store that holds the rows. */
    public static final String STORE = "ledger";

    private final LedgerStore store;
    private final EventEncoder encoder;
    private final Outputs outputs;
    private final CacheSizes sizes;
    private final Map<Signature, Account> residents = new LinkedHashMap<>(256, 0.75f, true);
    private final Queue<Account> unsaved = new ArrayDeque<>();
    private final Queue<Account> unpublished = new ArrayDeque<>();
    private long residentBytes;
    private Matcher matcher;
    private String digest;
    private int slice;
    private int slicesLeft;

    public Ledger(TextKeyedStore store, Matcher matcher, CaptureSettings settings, Outputs outputs) {
        this.store = new LedgerStore(store, settings.cap());
        this.matcher = matcher;
        this.digest = matcher.digest();
        this.encoder = settings.encoder();
        this.outputs = outputs;
        this.sizes = settings.caches();
        this.slicesLeft = sizes.ledgerSlices();
    }

    /** A sweep that is under way carries on from where it is, so a run of changes starves no row. */
    public void matchWith(Matcher current) {
        if (matcher != current) {
            matcher = current;
            digest = current.digest();
            slicesLeft = sizes.ledgerSlices();
        }
    }

    /** Counts one call. A new signature is published at once, and a repeat only adds to its row. */
    public Account add(Signature signature, long time) {
        Account account = account(signature);
        if (account.row == null) {
            account.row = store.admit(account.id, signature);
        }
        LedgerRow row = account.row;
        if (row != null) {
            row.firstSeen = row.count++ == 0 ? time : row.firstSeen;
            row.lastSeen = time;
            changed(account, row);
        }
        return account;
    }

    /** Takes back one call that {@link #add} gave a row. */
    public void subtract(Signature signature) {
        Account account = account(signature);
        LedgerRow row = requireNonNull(account.row);
        row.count--;
        changed(account, row);
    }

    public String workloadKey(Signature signature) {
        return account(signature).workloadKey();
    }

    private void changed(Account account, LedgerRow row) {
        if (row.count == 0 || !row.matcherDigest.equals(digest)) {
            settle(account);
            return;
        }
        if (!account.unsaved) {
            account.unsaved = true;
            unsaved.add(account);
        }
        if (!account.unpublished) {
            account.unpublished = true;
            unpublished.add(account);
        }
    }

    /** Stores the rows that have changed. */
    public void save() {
        for (Account account; (account = unsaved.poll()) != null; ) {
            if (account.unsaved) {
                account.unsaved = false;
                store.putRow(account.id, requireNonNull(account.row));
            }
        }
        store.saveNumbers();
    }

    /** Publishes the counts that have grown, for as long as there is time. */
    public void publish(BooleanSupplier hasTime) {
        while (!unpublished.isEmpty() && hasTime.getAsBoolean()) {
            Account account = unpublished.remove();
            if (account.unpublished) {
                settle(account(account.signature));
            }
        }
    }

    /** Settles the rows that another matcher or an earlier owner of the task left, for as long as there is time. */
    public void sweep(BooleanSupplier hasTime) {
        if (slicesLeft > 0) {
            // The sweep goes by the stored rows.
            save();
        }
        while (slicesLeft > 0) {
            store.slice(slice, sizes.ledgerSlices()).forEach((id, row) -> {
                if (!row.isSettled(digest)) {
                    settleStored(id);
                }
            });
            slice = (slice + 1) % sizes.ledgerSlices();
            slicesLeft--;
            if (!hasTime.getAsBoolean()) {
                return;
            }
        }
    }

    /** It reads the row again, because settling an earlier row of the slice may have evicted and settled this one. */
    private void settleStored(String id) {
        Signature signature = store.signature(id);
        // A sweep must not push the calls that are running out of memory.
        settle(
                residents.containsKey(signature)
                        ? account(signature)
                        : new Account(signature, id, store.row(id), matcher, encoder));
    }

    /** Gives every row's signature and count as the store has them. */
    public void forEachStored(ObjLongConsumer<Signature> action) {
        for (int part = 0; part < sizes.ledgerSlices(); part++) {
            store.slice(part, sizes.ledgerSlices()).forEach((id, row) -> action.accept(store.signature(id), row.count));
        }
    }

    public boolean isPublished() {
        return unpublished.isEmpty();
    }

    public boolean isSwept() {
        return slicesLeft == 0;
    }

    /** The signature's account, matched by the current matcher. */
    private Account account(Signature signature) {
        Account known = residents.get(signature);
        if (known != null && known.matcher == matcher) {
            return known;
        }
        if (known != null) {
            residents.remove(signature);
            retire(known);
        }
        String id = known != null ? known.id : signature.id();
        @Nullable LedgerRow row = known != null ? known.row : store.row(id);
        Account account = new Account(signature, id, row, matcher, encoder);
        residentBytes += account.weight();
        for (Iterator<Account> oldest = residents.values().iterator();
                residentBytes > sizes.ledgerBytes() && oldest.hasNext(); ) {
            Account evicted = oldest.next();
            oldest.remove();
            retire(evicted);
        }
        residents.put(signature, account);
        return account;
    }

    /** An account that leaves the heap owes nothing. If its matcher is an old one, the sweep comes to its row. */
    private void retire(Account account) {
        residentBytes -= account.weight();
        if (account.unpublished && account.matcher == matcher) {
            settle(account);
        } else if (account.unsaved) {
            store.putRow(account.id, requireNonNull(account.row));
        }
        account.unsaved = false;
        account.unpublished = false;
    }

    private void settle(Account account) {
        LedgerRow row = requireNonNull(account.row);
        boolean news = row.count != row.published;
        if (!row.matcherDigest.equals(digest)) {
            String outcomeDigest = account.outcomeDigest();
            news |= !outcomeDigest.equals(row.outcomeDigest);
            row.outcomeDigest = outcomeDigest;
            row.matcherDigest = digest;
        }
        if (!row.workloadKey.equals(account.workloadKey())) {
            send(account, row, -row.published);
            row.workloadKey = account.workloadKey();
        }
        send(account, row, row.count - row.published);
        account.unsaved = false;
        account.unpublished = false;
        if (row.count == 0) {
            outputs.withdraw(described(account, row));
            store.remove(account.id, account.signature, row);
            account.row = null;
            return;
        }
        if (news) {
            outputs.publish(described(account, row));
        }
        store.putRow(account.id, row);
    }

    private void send(Account account, LedgerRow row, long change) {
        if (change != 0) {
            byte[] workload =
                    row.published == 0 ? WorkloadCodec.encode(account.outcome().workload()) : Count.KNOWN_WORKLOAD;
            Count count = new Count(change, row.firstSeen, row.lastSeen, workload);
            outputs.forward(row.workloadKey.getBytes(UTF_8), new Output.CountChange(count.toBytes()));
            row.published += change;
        }
    }

    private LedgerRecord described(Account account, LedgerRow row) {
        return new LedgerRecord.SignatureRow(
                outputs.partition(),
                account.id,
                account.signature.call(),
                row.count,
                row.firstSeen,
                row.lastSeen,
                account.outcome());
    }
}
