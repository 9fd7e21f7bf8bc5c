package dev.kerneltap.embedded;

import static dev.kerneltap.embedded.EmbeddedBroker.LOOPBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kerneltap.failure.Failure;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBrokerIT {
    @TempDir
    Path scratch;

    @Test
    void formatsOverAnInterruptedFormatAndKeepsItsTopicsOnAnotherPort() throws Exception {
        Path folder = scratch.resolve("broker");
        Files.writeString(Files.createDirectory(scratch.resolve("broker.new")).resolve("meta.properties"), "cut");
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder, LOOPBACK, 0);
                Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServer()))) {
            admin.createTopics(List.of(new NewTopic("kept", 1, (short) 1)))
                    .all()
                    .get();
        }

        try (EmbeddedBroker broker = EmbeddedBroker.start(folder, LOOPBACK, 0);
                Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServer()))) {
            assertThat(admin.listTopics().names().get()).containsExactly("kept");
        }
    }

    @Test
    void namesAPortThatIsInUse() throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> EmbeddedBroker.start(scratch.resolve("broker"), LOOPBACK, taken.getLocalPort()))
                    .isInstanceOf(Failure.class)
                    .hasMessage("port %d on 127.0.0.1 is in use; choose another with --port", taken.getLocalPort());
        }
    }
}
