/** From bytes to the lines that each process wrote: files, envelopes, container records, prefixes, resends. */
@NullMarked
package dev.kerneltap.log;

import org.jspecify.annotations.NullMarked;
