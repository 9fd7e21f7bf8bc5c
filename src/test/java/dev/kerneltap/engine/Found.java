package dev.kerneltap.engine;

import java.util.ArrayList;
import java.util.List;

/** All that a reader has told its receiver. */
record Found(List<Step> steps, List<Window> windows, List<Long> skipped, List<Long> fragments)
        implements EngineReceiver {
    Found() {
        this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    @Override
    public void step(Step step) {
        steps.add(step);
    }

    @Override
    public void window(Window window) {
        windows.add(window);
    }

    @Override
    public void skipped(long line, String writer, String reason) {
        skipped.add(line);
    }

    @Override
    public void fragment(long line, String writer, String reason) {
        fragments.add(line);
    }
}
