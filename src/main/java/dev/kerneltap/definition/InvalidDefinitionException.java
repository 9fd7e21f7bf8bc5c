package dev.kerneltap.definition;

import dev.kerneltap.failure.Printable;

/** Bytes that are not a usable definition. The message is a clause that names the fault and the remedy. */
public final class InvalidDefinitionException extends Exception {
    private static final long serialVersionUID = 1L;

    private final boolean otherDocument;

    InvalidDefinitionException(String message, boolean otherDocument) {
        super(Printable.of(message));
        this.otherDocument = otherDocument;
    }

    /** Whether the bytes are sound JSON that does not try to be a definition, such as a solution or a report. */
    public boolean isOtherDocument() {
        return otherDocument;
    }
}
