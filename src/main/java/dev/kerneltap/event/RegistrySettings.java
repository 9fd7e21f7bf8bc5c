package dev.kerneltap.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kerneltap.failure.Failure;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/** The registry client's settings, under the names that Confluent's clients use for them. */
final class RegistrySettings {
    static final String URL = "schema.registry.url";
    static final String USER_INFO = "basic.auth.user.info";
    static final String AUTO_REGISTER = "auto.register.schemas";
    static final String MAX_RETRIES = "schema.registry.max.retries";
    private static final String PREFIX = "schema.registry.";

    private final AbstractConfig config;
    private final List<URI> addresses = new ArrayList<>();
    private @Nullable String userInfo;

    RegistrySettings(Map<String, ?> settings) {
        try {
            config = new AbstractConfig(define(new ConfigDef()), settings, false);
        } catch (ConfigException e) {
            throw Failure.usage("a schema registry setting is wrong: " + e.getMessage());
        }
        Password given = config.getPassword(USER_INFO);
        if (given != null) {
            userInfo = given.value();
        } else if (settings.get(PREFIX + USER_INFO) instanceof String prefixed) {
            userInfo = prefixed;
        }
        for (String url : config.getString(URL).split(",", -1)) {
            if (!url.isBlank()) {
                addresses.add(withoutUserInfo(url.strip()));
            }
        }
    }

    static ConfigDef define(ConfigDef definition) {
        return definition
                .define(
                        URL,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.HIGH,
                        "The Schema Registry's address, or several separated by commas. Needed if events were written with one."
                                + " TLS takes Kafka's ssl.* settings, prefixed with schema.registry.")
                .define(
                        USER_INFO,
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.MEDIUM,
                        "user:password for the registry's basic authentication.")
                .define(
                        MAX_RETRIES,
                        ConfigDef.Type.INT,
                        5,
                        ConfigDef.Range.atLeast(0),
                        Importance.LOW,
                        "How often to try again when the registry does not answer. Waits double from 0.2 s up to 5 s.");
    }

    /** The addresses with no credentials in them, so they are safe to print. */
    List<URI> addresses() {
        return addresses;
    }

    @Nullable
    String authorization() {
        return userInfo == null ? null : "Basic " + Base64.getEncoder().encodeToString(userInfo.getBytes(UTF_8));
    }

    boolean autoRegister() {
        try {
            return (Boolean) ConfigDef.parseType(
                    AUTO_REGISTER, config.originals().getOrDefault(AUTO_REGISTER, true), ConfigDef.Type.BOOLEAN);
        } catch (ConfigException e) {
            throw Failure.usage("a schema registry setting is wrong: " + e.getMessage());
        }
    }

    int maxRetries() {
        return config.getInt(MAX_RETRIES);
    }

    /** Null if no {@code schema.registry.ssl.*} is set, so that the JVM's own trust applies. */
    @Nullable
    SSLContext sslContext() {
        Map<String, Object> prefixed = config.originalsWithPrefix(PREFIX);
        if (prefixed.keySet().stream().noneMatch(key -> key.startsWith("ssl."))) {
            return null;
        }
        try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
            factory.configure(new ConfigDef().withClientSslSupport().parse(prefixed));
            return factory.sslContext();
        } catch (KafkaException e) {
            throw Failure.usage("the schema.registry.ssl.* settings cannot be used: " + e.getMessage());
        }
    }

    private URI withoutUserInfo(String url) {
        try {
            URI uri = new URI(url);
            if (uri.getHost() != null && ("http".equals(uri.getScheme()) || "https".equals(uri.getScheme()))) {
                if (userInfo == null) {
                    userInfo = uri.getUserInfo();
                }
                String path = uri.getPath().replaceFirst("/+$", "");
                return new URI(uri.getScheme(), null, uri.getHost(), uri.getPort(), path, null, null);
            }
        } catch (URISyntaxException e) {
            // Reported below without the exception, whose message would repeat any password in the URL.
        }
        throw Failure.usage(
                "the schema registry's address is not a URL; give it as http://HOST:PORT or https://HOST:PORT");
    }
}
