package dev.kerneltap.engine;

/** Takes what an {@link EngineReader} finds. Steps come in log order, and so do windows. */
public interface EngineReceiver {
    default void step(Step step) {}

    default void window(Window window) {}

    /** A block that starts at {@code line} is inconsistent. {@code reason} is a clause. */
    default void skipped(long line, String writer, String reason) {}

    /** What is at {@code line} is only part of a step, and cannot be counted as one. {@code reason} is a clause. */
    default void fragment(long line, String writer, String reason) {}
}
