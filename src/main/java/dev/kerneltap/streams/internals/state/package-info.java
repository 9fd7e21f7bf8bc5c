/** How the stages keep state: format versions, and the hook that saves before a commit. */
@NullMarked
package dev.kerneltap.streams.internals.state;

import org.jspecify.annotations.NullMarked;
