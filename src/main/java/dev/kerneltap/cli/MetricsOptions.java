package dev.kerneltap.cli;

import dev.kerneltap.failure.Failure;
import dev.kerneltap.streams.MetricsServer;
import java.net.InetSocketAddress;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags of the commands that run as services. */
final class MetricsOptions {
    @Option(
            names = "--metrics-port",
            paramLabel = "PORT",
            description = "Serve /metrics, /livez and /readyz on this port; 0 picks a free one. Default: none.")
    private @Nullable Integer port;

    @Option(
            names = "--metrics-host",
            paramLabel = "HOST",
            description = "The address to serve them on. Default: 127.0.0.1.")
    private String host = "127.0.0.1";

    /** Starts serving, if a port was given. */
    MetricsServer serve(CommandSpec spec, BooleanSupplier live, BooleanSupplier ready) {
        if (port == null) {
            return MetricsServer.off();
        }
        if (port < 0 || port > 65_535) {
            throw Failure.usage("--metrics-port is " + port + "; give a port from 0 to 65535");
        }
        MetricsServer server = MetricsServer.start(new InetSocketAddress(host, port), live, ready);
        spec.commandLine().getErr().println("Metrics are at http://" + host + ":" + server.port() + "/metrics");
        return server;
    }
}
