package dev.kerneltap.failure;

import org.jspecify.annotations.Nullable;

/**
 * An expected failure. Its message is one sentence that names the cause and the remedy, and the command line prints it
 * with no stack trace. Any other exception is a bug.
 */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int exitStatus;

    private Failure(int exitStatus, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.exitStatus = exitStatus;
    }

    /** The work failed or found nothing: exit status 1. */
    public static Failure of(String message) {
        return new Failure(1, message, null);
    }

    /** The work failed because of {@code cause}: exit status 1. */
    public static Failure of(String message, Throwable cause) {
        return new Failure(1, message, cause);
    }

    /** Wrong usage or a missing path: exit status 2. */
    public static Failure usage(String message) {
        return new Failure(2, message, null);
    }

    public int exitStatus() {
        return exitStatus;
    }
}
