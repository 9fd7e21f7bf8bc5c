package dev.kerneltap.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.Headers;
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

/**
 * A schema registry that can be told to fail or to ask for credentials. It is its own OAuth token endpoint, and answers
 * as a proxy for any host. RegistryCheck uses a real one.
 */
public final class FakeRegistry implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final HttpServer http;
    private final List<String> schemas = new ArrayList<>();
    private final Set<List<String>> versions = new HashSet<>();
    private final List<String> requests = new ArrayList<>();
    private final List<Seen> seen = new ArrayList<>();
    private String authorization;
    private String client;
    private int tokens;
    private int failureStatus;
    private int failuresLeft;

    /** What of a request has to do with security. {@code host} is set if it was sent as to a proxy. */
    public record Seen(String host, String authorization, String cluster, String pool, String grant) {}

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
        return (http instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:" + port();
    }

    public synchronized void require(String userInfo) {
        authorization = basic(userInfo);
    }

    public synchronized void requireToken(String token) {
        authorization = "Bearer " + token;
    }

    /** Issues tokens that last an hour to this client, at the address returned, and accepts only the latest. */
    public synchronized String issueTokens(String clientId, String secret) {
        client = basic(clientId + ":" + secret);
        requireToken("none yet");
        return url() + "/token";
    }

    public synchronized List<Seen> seen() {
        return List.copyOf(seen);
    }

    public int port() {
        return http.getAddress().getPort();
    }

    private static String basic(String userInfo) {
        return "Basic " + Base64.getEncoder().encodeToString(userInfo.getBytes(UTF_8));
    }

    /** A JSON web token, since Confluent's client looks inside. */
    private String newToken() throws IOException {
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        long now = System.currentTimeMillis() / 1000;
        Map<String, ?> claims = Map.of("sub", "token" + ++tokens, "iat", now, "exp", now + 3600);
        return base64.encodeToString("{\"alg\":\"none\"}".getBytes(UTF_8)) + "."
                + base64.encodeToString(JSON.writeValueAsBytes(claims)) + ".unsigned";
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
        Headers headers = exchange.getRequestHeaders();
        boolean forToken = path.equals("/token");
        seen.add(new Seen(
                exchange.getRequestURI().getAuthority(),
                headers.getFirst("Authorization"),
                headers.getFirst("target-sr-cluster"),
                headers.getFirst("Confluent-Identity-Pool-Id"),
                forToken ? new String(body, UTF_8) : null));
        if (failuresLeft > 0) {
            failuresLeft--;
            answer(exchange, failureStatus, Map.of("message", "as told"));
        } else if (forToken && !client.equals(headers.getFirst("Authorization"))) {
            answer(exchange, 401, Map.of("error", "invalid_client"));
        } else if (forToken) {
            String token = newToken();
            requireToken(token);
            answer(exchange, 200, Map.of("access_token", token, "expires_in", 3600));
        } else if (authorization != null && !authorization.equals(headers.getFirst("Authorization"))) {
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
