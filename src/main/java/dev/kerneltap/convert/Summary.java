package dev.kerneltap.convert;

import java.nio.file.Path;

/** What a run made of its logs. */
public record Summary(long calls, long matched, long raw, long lines, int files) {
    /** The closing line, in the words of sanitize_fi_log.py, because scripts read it. */
    public String line(Path folder) {
        return "parsed " + calls + " API call(s); " + matched + " matched a definition, " + raw + " emitted as raw;"
                + " wrote " + lines + " workload entry(ies) across " + files + " file(s) in " + folder;
    }
}
