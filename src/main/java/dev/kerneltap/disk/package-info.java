/** Files that survive a crash whole, and locks that keep two processes off one folder. */
@NullMarked
package dev.kerneltap.disk;

import org.jspecify.annotations.NullMarked;
