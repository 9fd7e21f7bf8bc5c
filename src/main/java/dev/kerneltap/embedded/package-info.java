/** A Kafka broker and a Connect worker that run inside this process. */
@NullMarked
package dev.kerneltap.embedded;

import org.jspecify.annotations.NullMarked;
