/** Exact summary statistics, for the serving tools. */
@NullMarked
package dev.kerneltap.stats;

import org.jspecify.annotations.NullMarked;
