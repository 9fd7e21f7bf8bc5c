package dev.kerneltap;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.kerneltap");

    private static final String CORE =
            "log call definition workload engine internals.serving internals.profile internals.cost";

    /** Any package may use these, and they use nothing but each other. */
    private static final Set<String> LEAVES = Set.of("failure", "disk", "stats", "internals.io");

    /** What each package, with those below it, may use besides. {@code cli} may use everything. */
    private static final Map<String, String> USES = Map.ofEntries(
            entry("call", "log"),
            entry("workload", "call definition"),
            entry("engine", "log"),
            entry("benchreport", "log"),
            entry("internals.serving", CORE),
            entry("internals.profile", CORE),
            entry("internals.cost", CORE),
            entry("convert", CORE),
            entry("event", CORE + " avro"),
            entry("streams", CORE + " avro event"),
            entry("connect", "workload event"),
            entry("ship", "log definition"),
            entry("internals.capture", CORE + " avro event streams embedded connect report"),
            entry("report", CORE + " internals.ranking"),
            entry("internals.ranking", CORE + " report"),
            entry("internals.diff", CORE + " report internals.ranking"),
            entry("internals.web", CORE + " report export streams internals.capture internals.ranking internals.diff"),
            entry("export", CORE + " report"),
            entry("embedded", CORE + " convert event streams connect ship"));

    private static final Pattern PACKAGE = Pattern.compile("dev\\.kerneltap\\.((internals\\.)?\\w+)");

    private static String packageOf(JavaClass type) {
        var name = PACKAGE.matcher(type.getPackageName());
        return name.lookingAt() ? name.group(1) : "";
    }

    @Test
    void noPackagesOrSubPackagesFormACycle() {
        slices().matching("dev.kerneltap.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void aClassNameHasOneMeaning() {
        assertThat(CLASSES.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void packagesUseOnlyThoseBelowThem() {
        Set<String> wrong = new TreeSet<>();
        for (JavaClass type : CLASSES) {
            String from = packageOf(type);
            Set<String> allowed = new TreeSet<>(LEAVES);
            allowed.addAll(Set.of(USES.getOrDefault(from, "").split(" ", -1)));
            allowed.addAll(Set.of("", from));
            type.getDirectDependenciesFromSelf().stream()
                    .map(dependency -> packageOf(dependency.getTargetClass().getBaseComponentType()))
                    .filter(to -> !from.equals("cli") && !allowed.contains(to))
                    .forEach(to -> wrong.add(type.getName() + " uses " + to));
        }

        assertThat(CLASSES).isNotEmpty();
        assertThat(wrong).isEmpty();
    }

    @Test
    void theCoreKnowsNoKafkaNoAvroAndNoClock() {
        String[] core = CORE.replaceAll("\\S+", "dev.kerneltap.$0..").split(" ", -1);

        noClasses()
                .that()
                .resideInAnyPackage(core)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.kafka..", "kafka..", "org.apache.avro..")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(LocalDateTime.class, "now")
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(Clock.class)
                .check(CLASSES);
    }
}
