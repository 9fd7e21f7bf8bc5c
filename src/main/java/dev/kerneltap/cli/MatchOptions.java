package dev.kerneltap.cli;

import dev.kerneltap.definition.InvalidJsonException;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.failure.Printable;
import dev.kerneltap.workload.MatchSettings;
import dev.kerneltap.workload.SignatureTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The flags of every command that matches calls to definitions. */
final class MatchOptions {
    private static final int MAX_TABLE_BYTES = 8 << 20;

    @Option(names = "--strict", description = "Match strictly only: a call that does not fit a definition stays raw.")
    boolean strict;

    @Option(names = "--include-defaults", description = "Also write the parameters that a call left at their defaults.")
    boolean includeDefaults;

    @Option(
            names = "--signatures",
            paramLabel = "FILE",
            description = "Parameter names of more APIs, as JSON, added to the built-in table. May be repeated.")
    List<Path> signatures = new ArrayList<>();

    @Option(names = "--no-builtin-signatures", description = "Leave out the built-in table of parameter names.")
    boolean noBuiltinSignatures;

    /** Whether any of these flags was given. */
    boolean given() {
        return strict || includeDefaults || noBuiltinSignatures || !signatures.isEmpty();
    }

    MatchSettings settings() {
        SignatureTable table = noBuiltinSignatures ? SignatureTable.EMPTY : SignatureTable.builtIn();
        for (Path file : signatures) {
            try {
                table = table.with(read(file));
            } catch (InvalidJsonException e) {
                throw Failure.of(
                        Printable.of("cannot use the signature table " + file + ": " + e.getMessage()
                                + "; docs/matching.md shows its form"),
                        e);
            }
        }
        return new MatchSettings(strict, includeDefaults, table);
    }

    private static byte[] read(Path file) throws InvalidJsonException {
        if (!Files.exists(file) || Files.isDirectory(file)) {
            throw Failure.usage("signature table not found: " + file + "; give --signatures a JSON file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] json = in.readNBytes(MAX_TABLE_BYTES + 1);
            if (json.length > MAX_TABLE_BYTES) {
                throw new InvalidJsonException("it is larger than 8 MiB");
            }
            return json;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
