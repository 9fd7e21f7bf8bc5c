package dev.kerneltap.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/**
 * Two servers' logs: the sample with graphs on, and one with no log of its own that has many shapes, a call of a size
 * for which there is no definition, a damaged call, and names that are markup and a formula.
 */
public record SmallFleet(Path logs) {
    public static final Path SAMPLE = Path.of("examples/graphs/sample-server").toAbsolutePath();
    public static final Path DEFINITIONS =
            Path.of("examples/graphs/definitions").toAbsolutePath();
    public static final String ATTENTION = "gqa_paged_decode_h20_kv4_d128_ps1";
    public static final String NORM = "rmsnorm_h5120";
    public static final String ODD_SERVER = "=1+1 <img src=x>";
    public static final int ODD_SHAPES = 600;

    private static final String TIME = "2026-05-02 22:00:00";

    public static SmallFleet in(Path scratch) throws IOException {
        Path logs = Files.createDirectories(scratch.resolve("logs"));
        PathUtils.copyDirectory(SAMPLE, logs.resolve("sample"));
        StringBuilder odd = new StringBuilder(Logs.banner(TIME));
        for (int batch = 1; batch <= ODD_SHAPES; batch++) {
            odd.append(Logs.rmsnorm(TIME, 20_000 + batch, 5120, "bfloat16"));
        }
        odd.append(Logs.rmsnorm(TIME, 7, 4096, "bfloat16"));
        odd.append(Logs.rmsnorm(TIME, 3, 8, "bfloat16").replace("rmsnorm", "packbits"));
        odd.append(Logs.rmsnorm(TIME, 3, 8, "bfloat16").replace("(3, 8)", "(3, x)"));
        Files.writeString(Files.createDirectories(logs.resolve(ODD_SERVER)).resolve("fi_1.log"), odd);
        return new SmallFleet(logs);
    }

    /** A command line that reads the fleet, with {@code more} after it. */
    public Object[] command(String name, Object... more) {
        return List.of(List.of(name, "--log-file", logs, "--trace-dir", DEFINITIONS), List.of(more)).stream()
                .flatMap(List::stream)
                .toArray();
    }
}
