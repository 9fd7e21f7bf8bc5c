package dev.kerneltap.internals.serving;

import dev.kerneltap.call.Signature;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes or reads one run of signatures. Those that differ only in sizes have one form. The first of a form is written
 * whole, and each later one as the sizes in which it differs from the one before: about 10 bytes in place of 300.
 */
final class SignatureDeltas {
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

    void write(Signature signature, StateWriter out) {
        long[] sizes = signature.sizes();
        Signature blank = signature.withSizes(new long[sizes.length]);
        Form form = written.get(blank);
        if (form == null) {
            signature.save(out.writeLong(written.size()));
            written.put(blank, new Form(written.size(), signature, sizes));
            return;
        }
        out.writeLong(form.number);
        for (int from = 0; from < sizes.length; from += Long.SIZE) {
            long changed = 0;
            for (int i = from; i < Math.min(sizes.length, from + Long.SIZE); i++) {
                changed |= sizes[i] == form.sizes[i] ? 0 : 1L << (i - from);
            }
            out.writeLong(changed);
            for (; changed != 0; changed &= changed - 1) {
                int i = from + Long.numberOfTrailingZeros(changed);
                out.writeLong(sizes[i] - form.sizes[i]);
            }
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
        Form form = read.get(number);
        for (int from = 0; from < form.sizes.length; from += Long.SIZE) {
            for (long changed = in.readLong(); changed != 0; changed &= changed - 1) {
                form.sizes[from + Long.numberOfTrailingZeros(changed)] += in.readLong();
            }
        }
        return form.first.withSizes(form.sizes);
    }
}
