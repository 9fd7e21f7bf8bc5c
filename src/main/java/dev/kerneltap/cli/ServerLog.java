package dev.kerneltap.cli;

import dev.kerneltap.engine.EngineReader;
import dev.kerneltap.engine.EngineReceiver;
import dev.kerneltap.failure.Failure;
import dev.kerneltap.log.Damage;
import dev.kerneltap.log.Line;
import dev.kerneltap.log.LineDecoder;
import dev.kerneltap.log.LineReceiver;
import dev.kerneltap.log.LogFile;
import dev.kerneltap.log.LogFiles;
import dev.kerneltap.log.Prefixes;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.ZipException;

/** The one log that {@code steps} or {@code spec-decode} reads. */
record ServerLog(LogFile file, Prefixes prefixes) {
    static ServerLog named(String value, Prefixes prefixes, Path output) throws IOException {
        List<LogFile> files = LogFiles.resolve(List.of(value));
        if (files.size() > 1) {
            throw Failure.usage(value + " names " + files.size() + " logs; name one, or join them with cat and give -");
        }
        Path path = files.get(0).path();
        if (path != null && Files.isRegularFile(output) && Files.isSameFile(path, output)) {
            throw Failure.usage("the output would replace the log " + path + "; name another file");
        }
        return new ServerLog(files.get(0), prefixes);
    }

    void read(EngineReceiver receiver, Consumer<String> warnings) throws IOException {
        EngineReader reader = new EngineReader(receiver);
        try (Progress progress = new Progress("Reading", file.size());
                InputStream input = file.open(progress::advance)) {
            LineDecoder.read(input, prefixes, new LineReceiver() {
                @Override
                public void line(String writer, Line line) {
                    reader.line(writer, line);
                }

                @Override
                public void damage(Damage damage, String writer, Line line) {
                    warnings.accept("skipped line " + line.number() + ": " + damage.explanation());
                }
            });
        } catch (EOFException | ZipException e) {
            throw Failure.of(
                    file.name() + " is a damaged or unfinished gzip file; copy it again, or pipe what is whole from"
                            + " zcat and give - as the log",
                    e);
        }
        reader.end();
    }
}
