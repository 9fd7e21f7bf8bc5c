package dev.kerneltap.internals.web;

import dev.kerneltap.internals.profile.Profile;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows at one moment.
 *
 * @param number rises whenever the profile changes
 * @param profile null until a live capture has been read once
 * @param trouble why this may be behind the capture, or null
 */
public record Edition(
        long number, @Nullable Profile profile, @Nullable String trouble) {}
