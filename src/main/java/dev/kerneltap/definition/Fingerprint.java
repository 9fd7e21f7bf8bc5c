package dev.kerneltap.definition;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** A hash of a sequence of fields. Each is written with its length, so no two sequences share an encoding. */
public final class Fingerprint {
    private static final int BYTES = 8;
    private static final ThreadLocal<MessageDigest> SHA1 = ThreadLocal.withInitial(Fingerprint::sha1);

    private final StringBuilder fields = new StringBuilder();

    public Fingerprint add(String field) {
        fields.append(field.length()).append(':').append(field);
        return this;
    }

    public Fingerprint add(long field) {
        fields.append(field).append(';');
        return this;
    }

    public Fingerprint add(boolean field) {
        return add(field ? 1 : 0);
    }

    public Fingerprint addAll(Iterable<String> list) {
        fields.append('[');
        for (String field : list) {
            add(field);
        }
        fields.append(']');
        return this;
    }

    /** Sixteen hex digits. */
    public String hex() {
        return HexFormat.of()
                .formatHex(SHA1.get().digest(fields.toString().getBytes(StandardCharsets.UTF_8)), 0, BYTES);
    }

    /** The hash that version 5 uuids prescribe. Using it for keys too saves loading a second one at start-up. */
    public static MessageDigest sha1() {
        try {
            return MessageDigest.getInstance("SHA-1");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-1", e);
        }
    }
}
