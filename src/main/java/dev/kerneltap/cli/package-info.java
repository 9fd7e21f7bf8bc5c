/** The entry point and one class for each command. Commands parse flags and delegate; they hold no rules. */
@NullMarked
package dev.kerneltap.cli;

import org.jspecify.annotations.NullMarked;
