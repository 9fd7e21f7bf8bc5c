/** The global stage, which keeps every definition on every instance. */
@NullMarked
package dev.kerneltap.streams.internals.catalog;

import org.jspecify.annotations.NullMarked;
