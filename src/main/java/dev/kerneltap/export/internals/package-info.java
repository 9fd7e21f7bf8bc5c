/** Chooses and weighs the workloads of an export, and writes them. */
@NullMarked
package dev.kerneltap.export.internals;

import org.jspecify.annotations.NullMarked;
