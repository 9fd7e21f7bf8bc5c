package dev.kerneltap.streams;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.log.StateReader;
import dev.kerneltap.log.StateWriter;

/** The format version that every value in a store or on the internal topic starts with. */
final class StoredFormat {
    private static final int VERSION = 1;

    private StoredFormat() {}

    static StateWriter writer() {
        return new StateWriter().writeByte(VERSION);
    }

    static StateReader reader(byte[] value) {
        StateReader in = new StateReader(value);
        int version = in.readByte();
        if (version != VERSION) {
            throw Failure.of("the capture's state has format version " + version + " and this kerneltap reads only "
                    + VERSION + "; run the release that wrote it");
        }
        return in;
    }
}
