/** The first stage, which assembles each log's records into calls and hands them to the ledger. */
@NullMarked
package dev.kerneltap.streams.internals.assembly;

import org.jspecify.annotations.NullMarked;
