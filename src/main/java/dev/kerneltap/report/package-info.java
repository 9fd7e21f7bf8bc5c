/** What ran, how often, and why a call did not match: a capture summed up as text, JSON or a page. */
@NullMarked
package dev.kerneltap.report;

import org.jspecify.annotations.NullMarked;
