package dev.kerneltap.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** An HTTP server that a test started on loopback. */
public record Endpoint(int port) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public static Endpoint onFreePort() {
        return new Endpoint(Kerneltap.freePort());
    }

    public String url(String path) {
        return "http://127.0.0.1:" + port + path;
    }

    public HttpResponse<String> get(String path) {
        return send("GET", path, "");
    }

    public HttpResponse<String> send(String method, String path, String json) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url(path)))
                .method(method, HttpRequest.BodyPublishers.ofString(json))
                .header("Content-Type", "application/json")
                .timeout(Kerneltap.PATIENCE)
                .build();
        try {
            return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Waits until {@code path} answers with 200, and gives up at once if the server is no longer {@code alive}. */
    public void awaitOk(String path, BooleanSupplier alive) {
        await().atMost(Kerneltap.PATIENCE)
                .failFast("the server has exited", () -> !alive.getAsBoolean())
                .ignoreException(UncheckedIOException.class)
                .until(() -> get(path).statusCode() == 200);
    }

    /** The samples at {@code /metrics}, by their names with labels. */
    public Map<String, Double> metrics() {
        return get("/metrics")
                .body()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
    }

    /** The sum of the samples that start with {@code prefix}, or NaN if there is none. */
    public double sum(String prefix) {
        return metrics().entrySet().stream()
                .filter(sample -> sample.getKey().startsWith(prefix))
                .map(Map.Entry::getValue)
                .reduce(Double::sum)
                .orElse(Double.NaN);
    }
}
