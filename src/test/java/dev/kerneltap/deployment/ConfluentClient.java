package dev.kerneltap.deployment;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import org.slf4j.Logger;

/**
 * Confluent's CachedSchemaRegistryClient and the Avro that comes with it, in a class loader that has nothing of
 * kerneltap's. Hence the reflection.
 */
final class ConfluentClient implements AutoCloseable {
    private static final String CONFLUENT =
            "org.apache.flink.avro.registry.confluent.shaded.io.confluent.kafka.schemaregistry.";
    private static final String AVRO = "org.apache.flink.avro.shaded.org.apache.avro.";

    private final URLClassLoader loader;
    private final Object client;

    ConfluentClient(Map<String, String> settings) throws IOException, ReflectiveOperationException {
        URL[] jars = {
            Program.tool("confluent-client.jar").toUri().toURL(),
            Logger.class.getProtectionDomain().getCodeSource().getLocation()
        };
        loader = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader());
        client = loader.loadClass(CONFLUENT + "client.CachedSchemaRegistryClient")
                .getConstructor(String.class, int.class, Map.class)
                .newInstance(settings.get("schema.registry.url"), 100, settings);
    }

    Collection<?> subjects() throws ReflectiveOperationException {
        return (Collection<?>) client.getClass().getMethod("getAllSubjects").invoke(client);
    }

    /** Registers a schema as a user's own tooling would. */
    void register(String subject, String schema) throws ReflectiveOperationException {
        client.getClass()
                .getMethod("register", String.class, loader.loadClass(CONFLUENT + "ParsedSchema"))
                .invoke(
                        client,
                        subject,
                        loader.loadClass(CONFLUENT + "avro.AvroSchema")
                                .getConstructor(String.class)
                                .newInstance(schema));
    }

    /** Does what Confluent's deserializer does: a zero, an id to resolve, then Avro. Returns the record as JSON. */
    JsonNode decode(byte[] value) throws ReflectiveOperationException {
        ByteBuffer bytes = ByteBuffer.wrap(value);
        if (bytes.get() != 0) {
            throw new AssertionError("not Confluent's wire format");
        }
        Object parsed = client.getClass().getMethod("getSchemaById", int.class).invoke(client, bytes.getInt());
        Object schema = loader.loadClass(CONFLUENT + "ParsedSchema")
                .getMethod("rawSchema")
                .invoke(parsed);
        Class<?> decoders = loader.loadClass(AVRO + "io.DecoderFactory");
        Object decoder = decoders.getMethod("binaryDecoder", byte[].class, loader.loadClass(AVRO + "io.BinaryDecoder"))
                .invoke(decoders.getMethod("get").invoke(null), Arrays.copyOfRange(value, 5, value.length), null);
        Class<?> readers = loader.loadClass(AVRO + "generic.GenericDatumReader");
        Object reader =
                readers.getConstructor(loader.loadClass(AVRO + "Schema")).newInstance(schema);
        return Sample.json(readers.getMethod("read", Object.class, loader.loadClass(AVRO + "io.Decoder"))
                .invoke(reader, null, decoder)
                .toString());
    }

    @Override
    public void close() throws IOException {
        loader.close();
    }
}
