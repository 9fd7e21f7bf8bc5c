/** The values on kerneltap's output topics: core types to and from Avro, both framings, and the registry client. */
@NullMarked
package dev.kerneltap.event;

import org.jspecify.annotations.NullMarked;
