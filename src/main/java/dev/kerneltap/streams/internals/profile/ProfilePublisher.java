package dev.kerneltap.streams.internals.profile;

import dev.kerneltap.avro.ProfileEntry;
import dev.kerneltap.call.Call;
import dev.kerneltap.call.Signature;
import dev.kerneltap.definition.Fingerprint;
import dev.kerneltap.event.EventEncoder;
import dev.kerneltap.event.EventTopic;
import dev.kerneltap.event.internals.ProfileKey;
import dev.kerneltap.event.internals.ProfileMapping;
import dev.kerneltap.internals.profile.Drawer;
import dev.kerneltap.internals.profile.PeriodCounts;
import dev.kerneltap.internals.profile.ProfileReceiver;
import dev.kerneltap.internals.profile.ServerBook;
import dev.kerneltap.internals.profile.ServerState;
import dev.kerneltap.internals.profile.Shelf;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;
import dev.kerneltap.workload.Matcher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@code profile} equal to what the fold derives, and sends only what has changed. Calls are published apart from
 * the periods that count them, so that a late definition replaces one record for each call and no period.
 *
 * <p>It remembers what it has sent in three kinds of entries for each server: {@code D} and a call's id, with its
 * signature, until a day after the last period that names it has expired; {@code E} and a period, until that expires;
 * and {@code N}, for the server's state.
 */
final class ProfilePublisher implements ProfileReceiver {
    private static final char CALLS = 'D';
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
    private static final int AT_ONCE = 64;

    private final Shelf shelf;
    private final EventEncoder encoder;
    private final BiConsumer<ProfileKey, byte @Nullable []> out;
    Matcher matcher;
    long time;

    /** {@code out} takes a record, or a tombstone. */
    ProfilePublisher(
            Shelf shelf, EventEncoder encoder, Matcher matcher, BiConsumer<ProfileKey, byte @Nullable []> out) {
        this.shelf = shelf;
        this.encoder = encoder;
        this.matcher = matcher;
        this.out = out;
    }

    @Override
    public void call(String server, String id, Signature signature) {
        Drawer calls = new Drawer(shelf, CALLS, server);
        StateReader stored = calls.get(id);
        long today = time / DAY_MILLIS;
        if (stored == null) {
            match(server, id, signature, today, "");
        } else if (stored.readLong() < today) {
            match(server, id, signature, today, stored.readString());
        }
    }

    private void match(String server, String id, Signature signature, long day, String sent) {
        Call call = signature.call();
        byte[] value = encoder.profiledCall(server, id, call, matcher.match(call));
        String digest = digest(List.of(value));
        if (!digest.equals(sent)) {
            out.accept(new ProfileKey(server, ProfileKey.CALL, id), value);
        }
        Drawer calls = new Drawer(shelf, CALLS, server);
        StateWriter entry = calls.value().writeLong(day).writeString(digest).writeString(server);
        signature.save(entry);
        calls.put(id, entry);
    }

    /**
     * Matches the calls of all servers again, from the one after {@code cursor}, for as long as there is time.
     *
     * @return the cursor to go on from, or null at the end
     */
    @Nullable
    String matchAgain(String cursor, BooleanSupplier hasTime) {
        Drawer all = new Drawer(shelf, CALLS, "");
        String last = cursor;
        do {
            SortedMap<String, StateReader> some = all.range(last + '!', "~", AT_ONCE);
            if (some.isEmpty()) {
                return null;
            }
            some.forEach((name, stored) -> {
                long day = stored.readLong();
                String sent = stored.readString();
                String server = stored.readString();
                match(server, name.substring(server.length()), Signature.load(stored), day, sent);
            });
            last = some.lastKey();
        } while (hasTime.getAsBoolean());
        return last;
    }

    @Override
    public void period(PeriodCounts counts) {
        List<byte[]> parts = new ArrayList<>();
        for (ProfileEntry part : ProfileMapping.toAvro(counts)) {
            parts.add(encoder.encode(EventTopic.PROFILE, part));
        }
        replace(counts.server(), counts.start(), parts);
    }

    /** With no parts, the period goes. */
    private void replace(String server, long start, List<byte[]> parts) {
        Drawer periods = new Drawer(shelf, 'E', server);
        StateReader stored = periods.get(Drawer.name(start));
        int before = stored == null ? 0 : stored.readInt();
        String digest = digest(parts);
        if (stored != null && stored.readString().equals(digest)) {
            return;
        }
        for (int part = 0; part < Math.max(before, parts.size()); part++) {
            out.accept(ProfileKey.ofPeriod(server, start, part), part < parts.size() ? parts.get(part) : null);
        }
        if (parts.isEmpty()) {
            periods.delete(Drawer.name(start));
        } else {
            periods.put(
                    Drawer.name(start), periods.value().writeLong(parts.size()).writeString(digest));
        }
    }

    @Override
    public void server(ServerState state) {
        String server = state.id().key();
        Drawer states = new Drawer(shelf, 'N', server);
        byte[] value = encoder.encode(EventTopic.PROFILE, ProfileMapping.toAvro(state));
        StateReader stored = states.get("");
        String digest = digest(List.of(value));
        if (stored == null || !stored.readString().equals(digest)) {
            out.accept(new ProfileKey(server, ProfileKey.STATE, ""), value);
            states.put("", states.value().writeString(digest));
        }
    }

    /** Withdraws what {@code book} has not heard of since {@code cutoff}. Nothing goes before what names it. */
    void expire(String server, ServerBook book, long cutoff) {
        boolean gone = book.expire(cutoff, start -> replace(server, start, List.of()));
        Drawer calls = new Drawer(shelf, CALLS, server);
        for (SortedMap<String, StateReader> some = calls.range("", "~", AT_ONCE);
                !some.isEmpty();
                some = calls.range(some.lastKey() + '!', "~", AT_ONCE)) {
            some.forEach((id, stored) -> {
                if (gone || stored.readLong() < cutoff / DAY_MILLIS) {
                    calls.delete(id);
                    out.accept(new ProfileKey(server, ProfileKey.CALL, id), null);
                }
            });
        }
        if (gone) {
            new Drawer(shelf, 'N', server).delete("");
            out.accept(new ProfileKey(server, ProfileKey.STATE, ""), null);
        }
    }

    private static String digest(List<byte[]> values) {
        var digest = Fingerprint.sha1();
        values.forEach(digest::update);
        return HexFormat.of().formatHex(digest.digest(), 0, 12);
    }
}
