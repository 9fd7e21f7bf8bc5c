/** The Kafka Connect sink, which mirrors the distinct workloads into JSONL files. It also ships as a plugin. */
@NullMarked
package dev.kerneltap.connect;

import org.jspecify.annotations.NullMarked;
