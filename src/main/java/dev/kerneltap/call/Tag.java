package dev.kerneltap.call;

/**
 * The tags of a call's canonical bytes. Signature ids hash these bytes and stores hold them, so they never change.
 *
 * <pre>
 * call  = api-name { POSITIONAL value | KEYWORD name value | DEFAULT name value }
 * value = NONE | TRUE | FALSE | (NUMBER | STRING | ENUM | OPAQUE) text | TENSOR { size } -1 dtype
 *       | (TUPLE | LIST | DICT | FP4) { ITEM name value } CLOSE
 * </pre>
 */
final class Tag {
    static final int POSITIONAL = 'P';
    static final int KEYWORD = 'K';
    static final int DEFAULT = 'D';
    static final int NONE = 'N';
    static final int TRUE = 't';
    static final int FALSE = 'f';
    static final int NUMBER = 'n';
    static final int STRING = 's';
    static final int ENUM = 'e';
    static final int OPAQUE = 'o';
    static final int TENSOR = 'T';
    static final int TUPLE = '(';
    static final int LIST = '[';
    static final int DICT = '{';
    static final int FP4 = '4';
    static final int ITEM = 'I';
    static final int CLOSE = ')';

    private Tag() {}
}
