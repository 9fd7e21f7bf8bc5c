package dev.kerneltap.observe;

import static java.util.Objects.requireNonNull;

import dev.kerneltap.call.Signature;
import dev.kerneltap.state.StateReader;
import dev.kerneltap.state.StateWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes or reads one run of signatures. Those that differ only in sizes have one form. The first of a form is written
 * whole, and each later one as the sizes in which it differs from the one before: 3 to 10 bytes in place of 300.
 */
final class SignatureDeltas {
    /** Stands in place of a form's number. */
    private static final int AS_BEFORE = -1;

    private static final class Form {
        final int number;
        final Signature first;
        long[] sizes;

        Form(int number, Signature first, long[] sizes) {
            this.number = number;
            this.first = first;
            this.sizes = sizes;
        }
    }

    private final Map<Signature, Form> written = new HashMap<>();
    private final List<Form> read = new ArrayList<>();

    /** The form of the last delta, and which sizes it changed. In a sorted run most deltas repeat both. */
    private @Nullable Form last;

    private BitSet changed = new BitSet();

    void write(Signature signature, StateWriter out) {
        Signature.Split split = signature.splitSizes();
        long[] sizes = split.sizes();
        Signature blank = split.form();
        Form form = written.get(blank);
        if (form == null) {
            signature.save(out.writeLong(written.size()));
            written.put(blank, new Form(written.size(), signature, sizes));
            return;
        }
        BitSet differing = new BitSet();
        for (int i = 0; i < sizes.length; i++) {
            differing.set(i, sizes[i] != form.sizes[i]);
        }
        if (form.equals(last) && differing.equals(changed)) {
            out.writeLong(AS_BEFORE);
        } else {
            last = form;
            changed = differing;
            out.writeLong(form.number).writeBytes(changed.toByteArray());
        }
        for (int i = changed.nextSetBit(0); i >= 0; i = changed.nextSetBit(i + 1)) {
            out.writeLong(sizes[i] - form.sizes[i]);
        }
        form.sizes = sizes;
    }

    Signature read(StateReader in) {
        int number = in.readInt();
        if (number == read.size()) {
            Signature first = Signature.load(in);
            read.add(new Form(number, first, first.sizes()));
            return first;
        }
        if (number != AS_BEFORE) {
            last = read.get(number);
            changed = BitSet.valueOf(in.readBytes());
        }
        Form form = requireNonNull(last);
        for (int i = changed.nextSetBit(0); i >= 0; i = changed.nextSetBit(i + 1)) {
            form.sizes[i] += in.readLong();
        }
        return form.first.withSizes(form.sizes);
    }
}
