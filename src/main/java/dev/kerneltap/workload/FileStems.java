package dev.kerneltap.workload;

import dev.kerneltap.definition.Fingerprint;
import dev.kerneltap.io.Ascii;

/**
 * Turns the name of a definition or an API into the name of its file, without {@code .jsonl}. Two names can have one
 * stem, so whoever writes files must group lines by stem, never by name: the two then share a file.
 */
public final class FileStems {
    /** Leaves room for an extension and a temporary suffix within the 255 bytes that file systems allow. */
    private static final int MAX_LENGTH = 200;

    private FileStems() {}

    /** Each run of characters outside {@code A-Za-z0-9._-} becomes {@code _}. A very long name ends in its hash. */
    public static String of(String name) {
        String stem = withSafeCharacters(name);
        if (stem.length() > MAX_LENGTH) {
            String hash = new Fingerprint().add(name).hex();
            return stem.substring(0, MAX_LENGTH - hash.length() - 1) + "-" + hash;
        }
        return stem.isEmpty() ? "_" : stem;
    }

    /** This runs for every new shape, and a regular expression would take as long as all the rest of its line. */
    private static String withSafeCharacters(String name) {
        char[] stem = name.toCharArray();
        int length = 0;
        boolean afterSafe = true;
        for (char c : stem) {
            boolean safe = Ascii.isDigit(c) || Ascii.isLetter(c) || c == '.' || c == '_' || c == '-';
            if (safe || afterSafe) {
                stem[length++] = safe ? c : '_';
            }
            afterSafe = safe;
        }
        return new String(stem, 0, length);
    }

    /** Whether {@code stem + ".jsonl"} is a plain file name, which cannot lead out of its folder. */
    public static boolean isSafe(String stem) {
        return of(stem).equals(stem);
    }
}
