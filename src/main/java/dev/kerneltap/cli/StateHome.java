package dev.kerneltap.cli;

import java.nio.file.Path;

/** Where a service keeps its state when no flag says. */
final class StateHome {
    private StateHome() {}

    static Path folder() {
        String state = System.getenv("XDG_STATE_HOME");
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        return (state == null || state.isEmpty() ? Path.of(home, ".local", "state") : Path.of(state))
                .resolve("kerneltap");
    }
}
