package dev.kerneltap.cli;

import dev.kerneltap.failure.Failure;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/** Writes an output file so that it holds either what it held before or all of the new content, never a part. */
final class ReplacedFile {
    /** Writes the new content, and leaves the stream open. If it throws, the file stays as it was. */
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private ReplacedFile() {}

    static void write(Path file, Content content) throws IOException {
        if (Files.isDirectory(file)) {
            throw Failure.usage(file + " is a folder; name a file to write");
        }
        boolean exists = Files.exists(file);
        if (exists && !Files.isRegularFile(file)) {
            // A pipe or a device, such as /dev/stdout, must be written to and not renamed over.
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
                content.writeTo(out);
            }
            return;
        }
        Path target = exists ? file.toRealPath() : file.toAbsolutePath();
        Path folder = Objects.requireNonNull(target.getParent());
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        Path temporary = folder.resolve(
                ".kerneltap-" + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
        temporary.toFile().deleteOnExit();
        try {
            try (FileChannel channel =
                    FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                PosixFileAttributeView mode = Files.getFileAttributeView(temporary, PosixFileAttributeView.class);
                if (exists && mode != null) {
                    mode.setPermissions(Files.getPosixFilePermissions(target));
                }
                OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
                content.writeTo(out);
                out.flush();
                channel.force(true);
            }
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporary);
        }
    }
}
