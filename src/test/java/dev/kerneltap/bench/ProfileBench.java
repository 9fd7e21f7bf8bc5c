package dev.kerneltap.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.commons.io.file.PathUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code profile} against {@code convert} on one server's logs, as whole processes, in turn. */
@Command(name = "src/bench/run profile", description = "Times profile against convert on one server's logs.")
public final class ProfileBench implements Callable<Integer> {
    @Option(names = "--log-file", required = true, description = "The folder of its logs.")
    private Path logs;

    @Option(names = "--trace-dir", required = true, description = "Its definitions.")
    private Path traces;

    @Option(
            names = "--score",
            paramLabel = "COMMAND",
            description = "A shell command that fails unless the JSONL in the file \"$1\" is what the server ran.")
    private String score = "true";

    @Option(names = "--runs", description = "Each figure is the median of this many. Default: 7.")
    private int runs = 7;

    public static void main(String[] args) {
        System.exit(new CommandLine(new ProfileBench()).execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory("kerneltap-bench-");
        try {
            Setup setup = new Setup("", null, logs, traces, runs, scratch);
            Path rows = scratch.resolve("rows.jsonl");
            Figures convert = new Figures();
            Figures profile = new Figures();
            Figures memory = new Figures();
            for (int run = 0; run < runs; run++) {
                convert.add(setup.convert(logs, traces).seconds());
                Timed timed = Timed.run(
                        scratch,
                        "env",
                        "KERNELTAP_JAVA_OPTS=-Xmx256m",
                        Setup.LAUNCHER,
                        "profile",
                        "--format",
                        "jsonl",
                        "--log-file",
                        logs,
                        "--trace-dir",
                        traces);
                profile.add(timed.seconds());
                memory.add(timed.mebibytes());
                Files.write(
                        rows,
                        timed.output()
                                .lines()
                                .filter(line -> line.startsWith("{"))
                                .toList());
                Timed.run(scratch, "sh", "-c", score, "score", rows);
            }
            System.out.printf(
                    "convert %s s; profile %s s in %.0f MiB; %.2f times as long%n",
                    convert, profile, memory.median(), profile.median() / convert.median());
        } finally {
            PathUtils.deleteDirectory(scratch);
        }
        return 0;
    }
}
