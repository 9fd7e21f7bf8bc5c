/** Following log files and definition folders, and publishing what appears in them. */
@NullMarked
package dev.kerneltap.ship;

import org.jspecify.annotations.NullMarked;
