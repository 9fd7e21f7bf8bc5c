package dev.kerneltap.deployment;

import dev.kerneltap.testing.Endpoint;
import java.io.IOException;

/** Apicurio Registry, in memory, through its Confluent-compatible API. */
final class RealRegistry implements AutoCloseable {
    private static final String API = "/apis/ccompat/v6";

    private final Endpoint endpoint = Endpoint.onFreePort();
    private final Program server;

    RealRegistry() throws IOException {
        server = Program.java(
                "registry",
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + endpoint.port(),
                "-jar",
                Program.tool("registry/apicurio-registry-app-2.3.1.Final-runner.jar"));
    }

    /** The address, once it answers. */
    String url() {
        endpoint.awaitOk(API + "/subjects", server::isAlive);
        return endpoint.url(API);
    }

    @Override
    public void close() {
        server.close();
    }
}
