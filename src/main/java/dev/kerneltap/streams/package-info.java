/** The Kafka Streams application's topology, topics, settings and health. Its stages are under {@code internals}. */
@NullMarked
package dev.kerneltap.streams;

import org.jspecify.annotations.NullMarked;
