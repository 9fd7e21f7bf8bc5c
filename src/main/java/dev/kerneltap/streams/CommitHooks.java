package dev.kerneltap.streams;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/**
 * Lets a processor keep its state on the heap and write it once for each commit, in that commit's transaction.
 *
 * <p>Streams gives a processor no notice of a commit, but it does empty every store's cache first, as exactly-once
 * requires. So a processor with unsaved state leaves a token in the cache of a store that keeps nothing, and saves when
 * the token comes through. If the cache lets it through early, the state is only saved more often.
 *
 * <p><b>A hook must write to stores with no cache</b>, since theirs might have been emptied already. It may not forward.
 */
final class CommitHooks implements KeyValueBytesStoreSupplier {
    static final String STORE = "commit-hook";

    private static final Bytes KEY = Bytes.wrap(new byte[1]);
    private static final byte[] TOKEN = {};

    private final Map<TaskId, Hook> hooks = new ConcurrentHashMap<>();

    /** One task's hook. Only the task's thread uses it. */
    final class Hook implements AutoCloseable {
        private final TaskId task;
        private final KeyValueStore<Bytes, byte[]> tokens;
        private final Runnable save;
        private boolean armed;

        private Hook(ProcessingContext context, Runnable save) {
            this.task = context.taskId();
            this.tokens = context.getStateStore(STORE);
            this.save = save;
        }

        /** Has the state saved before the next commit. That can be at once, so the state must be whole. */
        void arm() {
            if (!armed) {
                armed = true;
                tokens.put(KEY, TOKEN);
            }
        }

        /** A task that closes has committed already, or is dropping its work. Its stores may be closed by now. */
        @Override
        public void close() {
            hooks.remove(task, this);
        }
    }

    StoreBuilder<KeyValueStore<Bytes, byte[]>> storeBuilder() {
        return Stores.keyValueStoreBuilder(this, Serdes.Bytes(), Serdes.ByteArray())
                .withCachingEnabled()
                .withLoggingDisabled();
    }

    /** The hook for a processor that is connected to {@link #STORE}. */
    Hook attach(ProcessingContext context, Runnable save) {
        Hook hook = new Hook(context, save);
        hooks.put(hook.task, hook);
        return hook;
    }

    private void run(TaskId task) {
        Hook hook = hooks.get(task);
        if (hook != null) {
            hook.armed = false;
            hook.save.run();
        }
    }

    @Override
    public String name() {
        return STORE;
    }

    @Override
    public KeyValueStore<Bytes, byte[]> get() {
        return new SignalStore(STORE, this::run);
    }

    @Override
    public String metricsScope() {
        return "in-memory";
    }
}
