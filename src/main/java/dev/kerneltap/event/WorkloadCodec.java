package dev.kerneltap.event;

import dev.kerneltap.avro.WorkloadEntry;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.workload.Workload;
import java.io.IOException;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Encoder;
import org.apache.avro.specific.SpecificRecord;

/** A workload as stores and the internal topic hold it: a format version, then Avro with no registry. */
public final class WorkloadCodec {
    /** Version 1 is {@code WorkloadEntry} as first released. Any change to that schema needs a new version. */
    private static final byte VERSION = 1;

    private static final DatumReader<SpecificRecord> READER =
            AvroBinary.reader(WorkloadEntry.getClassSchema(), WorkloadEntry.getClassSchema());

    private WorkloadCodec() {}

    public static byte[] encode(Workload workload) {
        return AvroBinary.write(new byte[] {VERSION}, out -> AvroValues.workload(workload, out));
    }

    /** Writes a stored workload as the field of another record. */
    static void copy(byte[] bytes, Encoder out) throws IOException {
        checkVersion(bytes);
        out.writeFixed(bytes, 1, bytes.length - 1);
    }

    private static void checkVersion(byte[] bytes) {
        if (bytes.length > 0 && bytes[0] != VERSION) {
            throw Failure.of("a stored workload has format version " + bytes[0] + " and this kerneltap reads only "
                    + VERSION + "; run the release that wrote it");
        }
    }

    public static Workload decode(byte[] bytes) {
        checkVersion(bytes);
        try {
            return WorkloadMapping.toCore((WorkloadEntry) AvroBinary.read(READER, bytes, Math.min(1, bytes.length)));
        } catch (IOException e) {
            throw Failure.of("a stored workload is corrupt; delete the state folder, which is then restored", e);
        }
    }
}
