package dev.kerneltap.ship;

/** Where the pieces of logs go. Those with one key arrive in the order in which they were sent. */
interface Chunks {
    int SIZE = 64 * 1024;

    /** Tells of a log before anything of it is sent. */
    default void expect(NewLog log) {}

    void send(String key, long generation, long offset, byte[] bytes) throws InterruptedException;

    /** Sends a log's first bytes. {@code identity} tells its file from the others of this machine. */
    default void begin(String key, long generation, String identity, byte[] bytes) throws InterruptedException {
        send(key, generation, 0, bytes);
    }

    /** Says that the log ends at {@code offset}, for now. */
    void end(String key, long generation, long offset) throws InterruptedException;

    /** Returns once all that was sent is safely stored. */
    void flush() throws InterruptedException;
}
