package dev.kerneltap.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.testing.FakeRegistry.Seen;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The ways to reach a secured registry. Our client and Confluent's get the same settings, and must send the same. */
public enum RegistryLogin {
    URL,
    USER_INFO,
    SASL_INHERIT,
    STATIC_TOKEN,
    OAUTHBEARER,
    SASL_OAUTHBEARER_INHERIT,
    PROXY_TO_A_HOST_WITH_AN_UNDERSCORE;

    private static final String MODULES = "org.apache.kafka.common.security.";

    /** Has {@code registry} insist on this login, and gives the settings for it. */
    public Map<String, String> settings(FakeRegistry registry) {
        Map<String, String> settings = new HashMap<>(Map.of("schema.registry.url", registry.url()));
        if (isBearer()) {
            settings.put("bearer.auth.credentials.source", name());
            settings.put("bearer.auth.logical.cluster", "lsrc-1");
        } else if (this != PROXY_TO_A_HOST_WITH_AN_UNDERSCORE) {
            registry.require("me:s+cret");
            settings.put("basic.auth.credentials.source", name());
        }
        settings.putAll(
                switch (this) {
                    case URL -> Map.of("schema.registry.url", registry.url().replace("//", "//me:s+cret@"));
                    case USER_INFO -> Map.of("basic.auth.user.info", "me:s+cret");
                    case SASL_INHERIT ->
                        Map.of(
                                "sasl.jaas.config",
                                MODULES + "plain.PlainLoginModule required username='me' password=\"s+cret\";");
                    case STATIC_TOKEN -> {
                        registry.requireToken("fixed");
                        yield Map.of(
                                "schema.registry.bearer.auth.token", "fixed", "bearer.auth.identity.pool.id", "pool-1");
                    }
                    case OAUTHBEARER ->
                        Map.of(
                                "bearer.auth.issuer.endpoint.url", registry.issueTokens("me", "s+cret"),
                                "bearer.auth.client.id", "me",
                                "bearer.auth.client.secret", "s+cret",
                                "bearer.auth.scope", "read write",
                                "bearer.auth.identity.pool.id", "pool-1");
                    case SASL_OAUTHBEARER_INHERIT ->
                        Map.of(
                                "sasl.oauthbearer.token.endpoint.url",
                                registry.issueTokens("me", "s+cret"),
                                "sasl.jaas.config",
                                MODULES + "oauthbearer.OAuthBearerLoginModule required clientId='me'"
                                        + " clientSecret='s+cret' scope='read write' extension_identityPoolId='pool-1';");
                    case PROXY_TO_A_HOST_WITH_AN_UNDERSCORE ->
                        Map.of(
                                "schema.registry.url", "http://my_registry.invalid:8081",
                                "proxy.host", "127.0.0.1",
                                "schema.registry.proxy.port", Integer.toString(registry.port()));
                });
        return settings;
    }

    /** Checks what {@code registry} does not insist on by itself. */
    public void verify(FakeRegistry registry) {
        List<Seen> seen = registry.seen();
        assertThat(seen.stream().map(Seen::grant).filter(Objects::nonNull))
                .isEqualTo(
                        name().contains("OAUTH")
                                ? List.of("grant_type=client_credentials&scope=read+write")
                                : List.of());
        assertThat(seen)
                .filteredOn(request -> request.grant() == null)
                .isNotEmpty()
                .allSatisfy(request -> {
                    assertThat(request.cluster()).isEqualTo(isBearer() ? "lsrc-1" : null);
                    assertThat(request.pool()).isEqualTo(isBearer() ? "pool-1" : null);
                    assertThat(request.host())
                            .isEqualTo(this == PROXY_TO_A_HOST_WITH_AN_UNDERSCORE ? "my_registry.invalid:8081" : null);
                });
    }

    private boolean isBearer() {
        return this == STATIC_TOKEN || this == OAUTHBEARER || this == SASL_OAUTHBEARER_INHERIT;
    }
}
