package dev.kerneltap.event;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;

/** The two headers that can name a value's schema. Their first bytes differ, so a reader needs no setting. */
final class Framing {
    /** Avro's single-object encoding: C3 01, then the schema's CRC-64-AVRO fingerprint, little-endian. */
    static final int SINGLE_OBJECT_LENGTH = 10;
    /** Confluent's wire format: 00, then the registry's id for the schema, big-endian. */
    static final int CONFLUENT_LENGTH = 5;

    private static final byte MARKER = (byte) 0xC3;

    private Framing() {}

    static byte[] singleObject(Schema schema) {
        return ByteBuffer.allocate(SINGLE_OBJECT_LENGTH)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MARKER)
                .put((byte) 1)
                .putLong(SchemaNormalization.parsingFingerprint64(schema))
                .array();
    }

    static byte[] confluent(int schemaId) {
        return ByteBuffer.allocate(CONFLUENT_LENGTH)
                .put((byte) 0)
                .putInt(schemaId)
                .array();
    }

    static boolean isSingleObject(byte[] value) {
        return value.length >= SINGLE_OBJECT_LENGTH && value[0] == MARKER && value[1] == 1;
    }

    static boolean isConfluent(byte[] value) {
        return value.length >= CONFLUENT_LENGTH && value[0] == 0;
    }

    static long fingerprint(byte[] singleObject) {
        return ByteBuffer.wrap(singleObject).order(ByteOrder.LITTLE_ENDIAN).getLong(2);
    }

    static int schemaId(byte[] confluent) {
        return ByteBuffer.wrap(confluent).getInt(1);
    }
}
