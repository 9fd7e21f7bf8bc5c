package dev.kerneltap.workload;

import dev.kerneltap.definition.Fingerprint;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.UUID;

/**
 * A workload as its line of JSONL. The uuid is of version 5: its name is the line without the uuid's 36 characters and
 * the newline. flashinfer-bench resumes and scores by uuid, so a change to any byte of the line is a breaking change.
 */
public final class WorkloadLine {
    private static final byte[] NAMESPACE = HexFormat.of().parseHex("6b1f0c5e9d2a4f7b8c3e5a71d4e0b962");
    private static final byte[] HEX_DIGITS = "0123456789abcdef".getBytes(StandardCharsets.US_ASCII);
    private static final String BLANK_UUID = "00000000-0000-0000-0000-000000000000";
    private static final int NODE_OFFSET = 24;
    private static final int NODE_DIGITS = 12;

    /** Odd, so that multiplying by it is one-to-one on the 48 bits that a repeat changes. */
    private static final long SPREAD = 0x9E3779B97F4A7C15L;

    private static final ThreadLocal<MessageDigest> SHA1 = ThreadLocal.withInitial(Fingerprint::sha1);

    private final boolean matched;
    private final String fileStem;
    private final byte[] bytes;
    private final int uuidAt;
    private final UUID id;

    private WorkloadLine(boolean matched, String fileStem, byte[] bytes, int uuidAt) {
        this.matched = matched;
        this.fileStem = fileStem;
        this.bytes = bytes;
        this.uuidAt = uuidAt;
        int afterUuid = uuidAt + BLANK_UUID.length();
        MessageDigest sha1 = SHA1.get();
        sha1.update(NAMESPACE);
        sha1.update(bytes, 0, uuidAt);
        sha1.update(bytes, afterUuid, bytes.length - 1 - afterUuid);
        byte[] hash = sha1.digest();
        hash[6] = (byte) ((hash[6] & 0x0f) | 0x50);
        hash[8] = (byte) ((hash[8] & 0x3f) | 0x80);
        long high = 0;
        long low = 0;
        for (int i = 0, at = uuidAt; i < 2 * Long.BYTES; i++, at += 2) {
            at += bytes[at] == '-' ? 1 : 0;
            bytes[at] = HEX_DIGITS[(hash[i] >> 4) & 0xf];
            bytes[at + 1] = HEX_DIGITS[hash[i] & 0xf];
            high = high << Byte.SIZE | low >>> (Long.SIZE - Byte.SIZE);
            low = low << Byte.SIZE | (hash[i] & 0xff);
        }
        id = new UUID(high, low);
    }

    public static WorkloadLine of(Workload workload) {
        return of(workload, new LineBuffer());
    }

    static WorkloadLine of(Workload workload, LineBuffer line) {
        line.plain("{\"definition\": ");
        if (workload.matched()) {
            line.quoted(workload.name());
        } else {
            line.plain("null");
        }
        int uuidAt = line.plain(", \"workload\": {\"uuid\": \"").length();
        line.plain(BLANK_UUID);
        String separator = "";
        if (workload.matched()) {
            line.plain("\", \"axes\": {");
            for (Workload.Axis axis : workload.axes()) {
                line.plain(separator).quoted(axis.name()).plain(": ").number(axis.size());
                separator = ", ";
            }
            line.plain("}");
        } else {
            line.plain("\", \"api\": ").quoted(workload.name());
        }
        line.plain(", \"inputs\": {");
        separator = "";
        for (Workload.NamedInput input : workload.inputs()) {
            write(input.input(), line.plain(separator).quoted(input.name()));
            separator = ", ";
        }
        line.plain("}}, \"solution\": null, \"evaluation\": null}\n");
        return new WorkloadLine(workload.matched(), FileStems.of(workload.name()), line.toBytes(), uuidAt);
    }

    /** The line whose text is this one's up to the end of the uuid, and has other sizes after it. */
    WorkloadLine with(LineBuffer text) {
        return new WorkloadLine(matched, fileStem, text.toBytes(), uuidAt);
    }

    /** Whether a definition took the call. */
    public boolean matched() {
        return matched;
    }

    public String uuid() {
        return new String(bytes, uuidAt, BLANK_UUID.length(), StandardCharsets.US_ASCII);
    }

    /** The uuid as a number. */
    public UUID id() {
        return id;
    }

    /** The name of the file that the line belongs in, without {@code .jsonl}. */
    public String fileStem() {
        return fileStem;
    }

    /** {@code stem/uuid}. */
    public String key() {
        return fileStem + "/" + uuid();
    }

    /** The line, with its newline. The array is shared: do not change it. */
    public byte[] bytes() {
        return bytes;
    }

    /** Writes the line for its {@code ordinal}th repeat, which has a uuid of its own. Ordinal 0 is the plain line. */
    public void writeRepeat(OutputStream out, long ordinal) throws IOException {
        if (ordinal == 0) {
            out.write(bytes);
            return;
        }
        byte[] digits = new byte[NODE_DIGITS];
        long mixed = id.getLeastSignificantBits() ^ (ordinal * SPREAD);
        for (int i = NODE_DIGITS - 1; i >= 0; i--, mixed >>>= 4) {
            digits[i] = HEX_DIGITS[(int) (mixed & 0xf)];
        }
        int nodeAt = uuidAt + NODE_OFFSET;
        out.write(bytes, 0, nodeAt);
        out.write(digits);
        out.write(bytes, nodeAt + NODE_DIGITS, bytes.length - nodeAt - NODE_DIGITS);
    }

    private static void write(Input input, LineBuffer line) {
        if (input instanceof Input.Random) {
            line.plain(": {\"type\": \"random\"");
        } else if (input instanceof Input.Tensor tensor) {
            line.plain(": {\"type\": \"random\", \"shape\": [");
            for (int i = 0; i < tensor.shape().size(); i++) {
                line.plain(i == 0 ? "" : ", ").number(tensor.shape().get(i));
            }
            line.plain("], \"dtype\": ").quoted(tensor.dtype());
        } else if (input instanceof Input.EnumMember member) {
            line.plain(": {\"type\": \"enum\", \"name\": ").quoted(member.name());
            line.plain(", \"value_repr\": ").quoted(member.valueRepr());
        } else if (input instanceof Input.Literal literal) {
            line.plain(": {\"type\": \"literal\"");
            if (literal.kind() != null) {
                line.plain(", \"kind\": ").quoted(literal.kind());
            }
            line.plain(", \"repr\": ").quoted(literal.repr());
        } else {
            writeScalar(input, line.plain(": {\"type\": \"scalar\", \"value\": "));
        }
        line.plain("}");
    }

    private static void writeScalar(Input input, LineBuffer line) {
        if (input instanceof Input.Numeric number) {
            line.plain(number.text());
        } else if (input instanceof Input.Bool bool) {
            line.plain(bool.value() ? "true" : "false");
        } else if (input instanceof Input.Text text) {
            line.quoted(text.value());
        } else {
            line.plain("null");
        }
    }
}
