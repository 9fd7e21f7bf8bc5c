package dev.kerneltap.internals.ranking;

import dev.kerneltap.internals.profile.ProfileRow;

/** A row of a profile with the cost of its calls. */
public record PricedRow(ProfileRow row, Spend spend) {}
