package dev.kerneltap.streams;

import dev.kerneltap.event.EventEncoder;
import dev.kerneltap.log.Prefixes;

/** What the tasks of one instance share. Each part is safe for any number of threads. */
record CaptureSettings(Prefixes prefixes, int cap, EventEncoder encoder, CaptureMetrics metrics, Warnings warnings) {}
