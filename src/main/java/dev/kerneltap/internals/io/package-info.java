/** Plumbing, each thing once: opening text, walking folders, replacing files, printing JSON and filling templates. */
@NullMarked
package dev.kerneltap.internals.io;

import org.jspecify.annotations.NullMarked;
