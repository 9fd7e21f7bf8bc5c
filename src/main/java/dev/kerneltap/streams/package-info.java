/** The Kafka Streams application: its topology, processors, ledger, topics, settings and health. */
@NullMarked
package dev.kerneltap.streams;

import org.jspecify.annotations.NullMarked;
