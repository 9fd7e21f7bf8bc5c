package dev.kerneltap.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kerneltap.failure.Failure;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * The three calls of Confluent's Schema Registry API that kerneltap needs: register a schema, look one up, and fetch
 * one by id. The encoder and the decoder keep the answers, so each is asked for once.
 */
public final class SchemaRegistry {
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);
    private static final long FIRST_WAIT_MILLIS = 200;
    private static final long LONGEST_WAIT_MILLIS = 5_000;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final RegistrySettings settings;
    private final HttpClient http;

    /** A failure that may pass by itself. */
    private static final class Outage extends IOException {
        private static final long serialVersionUID = 1L;

        Outage(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    private SchemaRegistry(RegistrySettings settings) {
        this.settings = settings;
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_TIMEOUT);
        SSLContext tls = settings.sslContext();
        http = (tls == null ? builder : builder.sslContext(tls)).build();
    }

    /** The registry that {@code settings} name, or null if they name none. Nothing is sent yet. */
    public static @Nullable SchemaRegistry from(Map<String, ?> settings) {
        RegistrySettings parsed = new RegistrySettings(settings);
        return parsed.addresses().isEmpty() ? null : new SchemaRegistry(parsed);
    }

    /** Adds the settings that a reader needs to a connector's definition. */
    public static ConfigDef define(ConfigDef definition) {
        return RegistrySettings.define(definition);
    }

    /** Whether {@code key} is one of this client's settings, and so no Kafka client's. */
    public static boolean isSetting(String key) {
        return key.startsWith("schema.registry.")
                || key.startsWith("basic.auth.")
                || key.equals(RegistrySettings.AUTO_REGISTER);
    }

    /** Whether {@code failure} says that the registry did not answer, so that the same call may succeed later. */
    public static boolean isOutage(Failure failure) {
        return failure.getCause() instanceof Outage;
    }

    /** Why no address answers right now, if none does. Any answer counts, a refusal too. */
    public Optional<String> outage() {
        try {
            send("/schemas/ids/1", null, 0);
            return Optional.empty();
        } catch (Failure failure) {
            return isOutage(failure) ? Optional.ofNullable(failure.getMessage()) : Optional.empty();
        }
    }

    /** The id of {@code schema} under {@code subject}, which is registered first unless that is switched off. */
    int id(String subject, String schema) {
        String path = "/subjects/" + URLEncoder.encode(subject, UTF_8);
        String body = JSON.createObjectNode().put("schema", schema).toString();
        boolean register = settings.autoRegister();
        HttpResponse<String> response = send(register ? path + "/versions" : path, body, settings.maxRetries());
        if (response.statusCode() == 404 && !register) {
            throw Failure.of("the subject " + subject + " does not have this release's schema and "
                    + RegistrySettings.AUTO_REGISTER
                    + " is false; register what 'kerneltap tail TOPIC --print-schema' prints");
        }
        if (response.statusCode() == 409) {
            throw Failure.of(
                    "the subject " + subject + " holds a schema that kerneltap's is not compatible with; delete the"
                            + " subject or use another --topic-prefix");
        }
        JsonNode id = field(response, "id");
        if (!id.isInt()) {
            throw unexpected(response);
        }
        return id.intValue();
    }

    Schema schema(int id) {
        HttpResponse<String> response = send("/schemas/ids/" + id, null, settings.maxRetries());
        if (response.statusCode() == 404) {
            throw Failure.of("the schema registry has no schema " + id + " (" + response.uri()
                    + "); use the registry that the values were written with");
        }
        try {
            return new Schema.Parser().parse(field(response, "schema").asText());
        } catch (AvroRuntimeException notAvro) {
            throw Failure.of(
                    "schema " + id
                            + " in the schema registry is not Avro; use the registry that the values were written with",
                    notAvro);
        }
    }

    /** Tries each address in turn, and all of them again after a wait, until one answers or the retries are spent. */
    private HttpResponse<String> send(String path, @Nullable String body, int maxRetries) {
        try {
            long wait = FIRST_WAIT_MILLIS;
            for (int retries = 0; ; retries++) {
                Outage last = null;
                for (URI address : settings.addresses()) {
                    try {
                        return sendOnce(address, path, body);
                    } catch (Outage outage) {
                        last = outage;
                    }
                }
                if (retries == maxRetries) {
                    throw Failure.of(
                            requireNonNull(last).getMessage()
                                    + "; check --schema-registry and that the registry is running",
                            last);
                }
                Thread.sleep(wait);
                wait = Math.min(2 * wait, LONGEST_WAIT_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.of("interrupted while waiting for the schema registry", new Outage("interrupted", e));
        }
    }

    private HttpResponse<String> sendOnce(URI address, String path, @Nullable String body)
            throws Outage, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address + path))
                .timeout(REQUEST_TIMEOUT)
                .header("Accept", MEDIA_TYPE + ", application/json");
        if (body != null) {
            request.header("Content-Type", MEDIA_TYPE).POST(HttpRequest.BodyPublishers.ofString(body));
        }
        String authorization = settings.authorization();
        if (authorization != null) {
            request.header("Authorization", authorization);
        }
        String registry = "the schema registry at " + address;
        HttpResponse<String> response;
        try {
            response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof CertificateException) {
                    throw Failure.of(
                            registry
                                    + " has a certificate that is not trusted or not for that host; set schema.registry.ssl.truststore.location",
                            e);
                }
            }
            throw new Outage(registry + " does not answer", e);
        }
        int status = response.statusCode();
        if (status >= 500 || status == 408 || status == 429) {
            throw new Outage(registry + " answers with HTTP " + status, null);
        }
        if (status == 401 || status == 403) {
            throw Failure.of(registry + " refused access with HTTP " + status + "; check " + RegistrySettings.USER_INFO
                    + " and that user's rights");
        }
        return response;
    }

    private static JsonNode field(HttpResponse<String> response, String name) {
        JsonNode value = json(response).get(name);
        if (response.statusCode() != 200 || value == null) {
            throw unexpected(response);
        }
        return value;
    }

    private static JsonNode json(HttpResponse<String> response) {
        try {
            return JSON.readTree(response.body());
        } catch (IOException notJson) {
            return JSON.missingNode();
        }
    }

    private static Failure unexpected(HttpResponse<String> response) {
        JsonNode message = json(response).path("message");
        return Failure.of(response.uri() + " answered with HTTP " + response.statusCode()
                + (message.isTextual() ? " " + message : "")
                + "; check that --schema-registry is the root of a writable, Confluent-compatible API");
    }
}
