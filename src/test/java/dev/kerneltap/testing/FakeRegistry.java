package dev.kerneltap.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLContext;

/** A schema registry that can be told to fail or to ask for a password. RegistryCheck uses a real one. */
public final class FakeRegistry implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final HttpServer http;
    private final List<String> schemas = new ArrayList<>();
    private final Set<List<String>> versions = new HashSet<>();
    private final List<String> requests = new ArrayList<>();
    private String authorization;
    private int failureStatus;
    private int failuresLeft;

    private FakeRegistry(HttpServer http) {
        this.http = http;
        http.createContext("/", this::handle);
        http.start();
    }

    public static FakeRegistry start() throws IOException {
        return new FakeRegistry(HttpServer.create(ANY_PORT, 0));
    }

    public static FakeRegistry start(SSLContext tls) throws IOException {
        HttpsServer https = HttpsServer.create(ANY_PORT, 0);
        https.setHttpsConfigurator(new HttpsConfigurator(tls));
        return new FakeRegistry(https);
    }

    public String url() {
        return (http instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + http.getAddress().getPort();
    }

    public synchronized void require(String userInfo) {
        authorization = "Basic " + Base64.getEncoder().encodeToString(userInfo.getBytes(UTF_8));
    }

    /** Answers the next {@code requests} with {@code status}. */
    public synchronized void fail(int requests, int status) {
        failuresLeft = requests;
        failureStatus = status;
    }

    /** The method and path of every request so far. */
    public synchronized List<String> requests() {
        return List.copyOf(requests);
    }

    @Override
    public void close() {
        http.stop(0);
    }

    private synchronized void handle(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        requests.add(exchange.getRequestMethod() + " " + path);
        byte[] body = exchange.getRequestBody().readAllBytes();
        String[] parts = path.split("/", -1);
        if (failuresLeft > 0) {
            failuresLeft--;
            answer(exchange, failureStatus, Map.of("message", "as told"));
        } else if (authorization != null
                && !authorization.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            answer(exchange, 401, Map.of());
        } else if (parts[1].equals("subjects")) {
            String schema = JSON.readTree(body).get("schema").asText();
            if (path.endsWith("/versions") && versions.add(List.of(parts[2], schema)) && !schemas.contains(schema)) {
                schemas.add(schema);
            }
            boolean known = versions.contains(List.of(parts[2], schema));
            answer(exchange, known ? 200 : 404, known ? Map.of("id", schemas.indexOf(schema) + 1) : Map.of());
        } else if (path.startsWith("/schemas/ids/") && Integer.parseInt(parts[3]) <= schemas.size()) {
            answer(exchange, 200, Map.of("schema", schemas.get(Integer.parseInt(parts[3]) - 1)));
        } else {
            answer(exchange, 404, Map.of());
        }
    }

    private static void answer(HttpExchange exchange, int status, Map<String, ?> json) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(JSON.writeValueAsBytes(json));
        }
    }
}
