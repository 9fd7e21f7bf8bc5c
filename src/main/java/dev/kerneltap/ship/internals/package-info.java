/** What the commands that ship logs tell the shipper besides. */
@NullMarked
package dev.kerneltap.ship.internals;

import org.jspecify.annotations.NullMarked;
