/** A report that leads with true counts. */
@NullMarked
package dev.kerneltap.report.internals;

import org.jspecify.annotations.NullMarked;
