package dev.kerneltap.export;

/** A definition or a workload that cannot be made valid. The message is the reason that the user is given. */
final class UnfitException extends Exception {
    private static final long serialVersionUID = 1L;

    private final String reason;

    UnfitException(String reason) {
        super(reason, null, false, false);
        this.reason = reason;
    }

    String reason() {
        return reason;
    }
}
