package dev.kerneltap.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A self-signed certificate for 127.0.0.1: a PKCS12 store for a server, and a PEM file for clients to trust. */
public record Certificate(Path keyStore, Path pem) {
    public static final String PASSWORD = "store-secret";

    public static Certificate create(Path folder) throws IOException, InterruptedException, GeneralSecurityException {
        Certificate made = new Certificate(folder.resolve("server.p12"), folder.resolve("ca.crt"));
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "SAN=IP:127.0.0.1",
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        made.keyStore.toString())
                .start();
        assertThat(keytool.waitFor()).as("keytool's exit status").isZero();
        String encoded = Base64.getMimeEncoder(64, new byte[] {'\n'})
                .encodeToString(made.load().getCertificate("mykey").getEncoded());
        Files.writeString(made.pem, "-----BEGIN CERTIFICATE-----\n" + encoded + "\n-----END CERTIFICATE-----\n");
        return made;
    }

    public SSLContext serverContext() throws IOException, GeneralSecurityException {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(load(), PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }

    private KeyStore load() throws IOException, GeneralSecurityException {
        return KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray());
    }
}
