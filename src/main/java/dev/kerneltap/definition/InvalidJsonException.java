package dev.kerneltap.definition;

/** JSON that is malformed, or not of the expected form. The message is a clause that says what is wrong with it. */
public final class InvalidJsonException extends Exception {
    private static final long serialVersionUID = 1L;

    public InvalidJsonException(String message) {
        super(message);
    }
}
