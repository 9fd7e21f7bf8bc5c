package dev.kerneltap.event;

import dev.kerneltap.workload.Workload;

/** A distinct workload with the number of calls that give it. Times are the broker's, in epoch milliseconds. */
public record CountedWorkload(Workload workload, long count, long firstSeen, long lastSeen) {}
