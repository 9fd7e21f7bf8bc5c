package dev.kerneltap.cli;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Turns Ctrl-C and SIGTERM into a request to stop, so that a service ends by returning from its command, with its own
 * exit status. A shutdown hook could not choose that. A second signal ends the process at once.
 */
final class StopSignal implements AutoCloseable {
    private static final int INTERRUPTED = 130;

    private final CountDownLatch requested = new CountDownLatch(1);
    private final Map<Object, Object> replaced = new HashMap<>();
    private final Method handle;

    /** By reflection, as in Kafka itself: the JDK keeps this API for lack of another, but javac warns of it. */
    StopSignal() {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            handle = signal.getMethod("handle", signal, handlerType);
            Consumer<Object> onSignal = received -> request();
            Object handler = MethodHandleProxies.asInterfaceInstance(
                    handlerType,
                    MethodHandles.publicLookup()
                            .findVirtual(Consumer.class, "accept", MethodType.methodType(void.class, Object.class))
                            .bindTo(onSignal));
            for (String name : List.of("INT", "TERM")) {
                Object kind = signal.getConstructor(String.class).newInstance(name);
                replaced.put(kind, handle.invoke(null, kind, handler));
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JVM does not let programs handle signals", e);
        }
    }

    boolean isRequested() {
        return requested.getCount() == 0;
    }

    void await() throws InterruptedException {
        requested.await();
    }

    /** Waits for a request for at most {@code limit}, and tells whether there has been one. */
    boolean await(Duration limit) throws InterruptedException {
        return requested.await(limit.toNanos(), TimeUnit.NANOSECONDS);
    }

    @Override
    public void close() {
        try {
            for (Map.Entry<Object, Object> previous : replaced.entrySet()) {
                handle.invoke(null, previous.getKey(), previous.getValue());
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot restore the signal handlers", e);
        }
    }

    private void request() {
        if (isRequested()) {
            Runtime.getRuntime().halt(INTERRUPTED);
        }
        requested.countDown();
    }
}
