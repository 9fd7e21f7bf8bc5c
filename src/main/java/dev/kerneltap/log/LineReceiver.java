package dev.kerneltap.log;

/**
 * Takes the lines of one log in order. Several processes can share a log: {@code writer} tells them apart, and is empty
 * where nothing names one.
 */
public interface LineReceiver {
    /** A line, with container records joined and with prefixes and their colour codes removed. */
    void line(String writer, Line line);

    /** Offers the bytes after a line. */
    default void lookAhead(Ahead ahead) {}

    /** A line that cannot be used and is not delivered. {@code line} is its start. */
    void damage(Damage damage, String writer, Line line);

    /** Lines of any writer are missing here. */
    default void gap() {}

    /** What follows may not continue what came before, but no whole call fits in what is missing. */
    default void jump() {
        gap();
    }

    /** The input ends here. If lines still follow, they are from the file that took its place. */
    default void end() {}
}
