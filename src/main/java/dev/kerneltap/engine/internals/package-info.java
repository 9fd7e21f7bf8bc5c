/** What the commands need of the engine readers. No promise to other code. */
@NullMarked
package dev.kerneltap.engine.internals;

import org.jspecify.annotations.NullMarked;
