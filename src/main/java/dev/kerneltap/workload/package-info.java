/** From calls to workloads: matching, reasons, ids and JSONL lines. */
@NullMarked
package dev.kerneltap.workload;

import org.jspecify.annotations.NullMarked;
