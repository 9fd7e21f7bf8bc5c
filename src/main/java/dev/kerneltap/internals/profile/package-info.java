/** The fold of observations into true counts, and their selection by label and time. */
@NullMarked
package dev.kerneltap.internals.profile;

import org.jspecify.annotations.NullMarked;
