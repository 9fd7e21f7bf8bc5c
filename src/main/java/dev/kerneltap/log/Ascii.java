package dev.kerneltap.log;

/** Classes of bytes. No byte of a longer UTF-8 sequence is in any, and neither is -1. */
public final class Ascii {
    private Ascii() {}

    public static boolean isLetter(int b) {
        return (b >= 'a' && b <= 'z') || (b >= 'A' && b <= 'Z');
    }

    public static boolean isDigit(int b) {
        return b >= '0' && b <= '9';
    }
}
