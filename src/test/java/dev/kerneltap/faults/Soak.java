package dev.kerneltap.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.testing.Kerneltap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills two instances at random under load, with other faults in between. It is run by name, as docs/guarantees.md
 * shows. The seed fixes the faults and their order, and the machine decides where in the work they strike.
 */
class Soak {
    private static final int KILLS = Integer.getInteger("soak.kills", 30);
    private static final long SEED = Long.getLong("soak.seed", 1);

    @TempDir
    Path scratch;

    private final Random random = new Random(SEED);
    private final Map<String, Kerneltap> running = new HashMap<>();
    private final Map<String, Integer> faults = new TreeMap<>();

    @Test
    void randomKillsEndWithExactFilesAndCounts() throws IOException, InterruptedException {
        try (BrokerProcess broker = new BrokerProcess(scratch);
                Scene scene = new Scene(scratch, broker.address())) {
            running.put("ship", scene.ship());
            running.put("sink", scene.sink());
            running.put("a", scene.run("a"));
            running.put("b", scene.run("b"));
            try (Load load = new Load(scene, 8)) {
                for (int kill = 1; kill <= KILLS; kill++) {
                    running.values().forEach(process -> process.awaitErr(Scene.READY));
                    scene.awaitProgress();
                    // Not a wait for anything: it picks the moment within a commit interval.
                    Thread.sleep(random.nextInt(1_000));
                    killAnInstance(scene);
                    addAnotherFault(scene, broker);
                    System.out.println("soak: " + faults);
                }
            }
            Workloads exact = scene.awaitExact();
            assertThat(scene.awaitSettled().rejected()).isEmpty();
            System.out.println("soak: seed " + SEED + ", " + faults + "; exact with " + exact.calls() + " calls and "
                    + exact.lines().size() + " distinct workloads");
        }
    }

    private void killAnInstance(Scene scene) throws IOException {
        String name = random.nextBoolean() ? "a" : "b";
        scene.kill(running.get(name));
        count("instance killed");
        if (random.nextInt(4) == 0) {
            PathUtils.deleteDirectory(scratch.resolve(name));
            count("state deleted");
        }
        if (random.nextInt(4) == 0) {
            scene.awaitSettled();
            count("survivor took over");
        }
        running.put(name, scene.run(name));
    }

    private void addAnotherFault(Scene scene, BrokerProcess broker) throws IOException {
        switch (random.nextInt(10)) {
            case 0, 1 -> {
                scene.kill(running.get("ship"));
                running.put("ship", scene.ship());
                count("shipper killed");
            }
            case 2, 3 -> {
                scene.kill(running.get("sink"));
                running.put("sink", scene.sink());
                count("sink killed");
            }
            case 4, 5, 6 -> changeDefinitions(scene, random.nextBoolean() ? "float16" : "bfloat16");
            case 7 -> {
                // A process that finds no broker as it starts exits, and leaves the retry to its supervisor.
                running.values().forEach(process -> process.awaitErr(Scene.READY));
                broker.kill();
                broker.start();
                count("broker killed");
            }
            default -> {}
        }
    }

    private void changeDefinitions(Scene scene, String dtype) throws IOException {
        String name = "rmsnorm_" + dtype;
        if (Files.deleteIfExists(scene.definitions.resolve(name + ".json"))) {
            scene.command("definitions", "delete", name);
            count("definition deleted");
        } else {
            scene.command("definitions", "publish", scene.define(name + ".json", name, dtype));
            count("definition added");
        }
    }

    private void count(String fault) {
        faults.merge(fault, 1, Integer::sum);
    }
}
