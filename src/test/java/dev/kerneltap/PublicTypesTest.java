package dev.kerneltap;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Holds the public types to those of the release, which {@code released-api.txt} lists. {@link #main} prints that
 * listing for the classes on the class path. Generated Avro classes follow their schemas, which have their own test.
 */
class PublicTypesTest {
    private static final String TYPE = " is public";

    private static Set<String> released;
    private static Set<String> current;

    @BeforeAll
    static void list() throws IOException {
        released = new TreeSet<>(Files.readAllLines(Path.of("src/test/resources/dev/kerneltap/released-api.txt")));
        current = listing();
    }

    @Test
    void everyReleasedTypeAndMemberIsStillThere() {
        assertThat(released).hasSizeGreaterThan(1000);
        assertThat(released.stream().filter(line -> !current.contains(line) && !line.contains(" needs ")))
                .isEmpty();
    }

    @Test
    void aNewPublicTypeIsUnderInternals() {
        assertThat(added().filter(line -> line.endsWith(TYPE))).isEmpty();
    }

    @Test
    void aReleasedInterfaceAsksNothingNewOfItsImplementations() {
        assertThat(added().filter(line -> line.contains(" needs "))).isEmpty();
    }

    private static Stream<String> added() {
        return current.stream().filter(line -> !released.contains(line));
    }

    public static void main(String[] args) {
        listing().forEach(System.out::println);
    }

    private static Set<String> listing() {
        Set<String> lines = new TreeSet<>();
        for (JavaClass found : new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("dev.kerneltap")) {
            if (!found.getName().matches(".*\\.(internals|avro)\\..*") && isPublic(found.reflect())) {
                facts(found.reflect())
                        .map(fact -> (found.getName() + fact)
                                .replaceAll("\\b(dev\\.kerneltap|java\\.lang|java\\.util)\\.", ""))
                        .forEach(lines::add);
            }
        }
        return lines;
    }

    private static boolean isPublic(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && (type.getEnclosingClass() == null || isPublic(type.getEnclosingClass()));
    }

    /** What a caller can rely on. Inherited members count, so one may move up to a superclass. */
    private static Stream<String> facts(Class<?> type) {
        List<String> facts = new ArrayList<>(List.of(TYPE));
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .filter(parent -> parent != Object.class)
                .forEach(parent -> facts.add(" is a " + parent.getName()));
        for (Field field : type.getFields()) {
            if (isOurs(field.getDeclaringClass())) {
                facts.add(" has " + field.getGenericType().getTypeName() + " " + field.getName());
            }
        }
        Stream.of(type.getConstructors()).forEach(constructor -> facts.add(" has new" + parameters(constructor)));
        for (var method : type.getMethods()) {
            if (isOurs(method.getDeclaringClass())
                    && !method.isBridge()
                    && !method.getName().matches("equals|hashCode|toString")) {
                String signature =
                        method.getGenericReturnType().getTypeName() + " " + method.getName() + parameters(method);
                facts.add((Modifier.isStatic(method.getModifiers()) ? " has static " : " has ") + signature);
                if (Modifier.isAbstract(method.getModifiers()) && !type.isSealed()) {
                    facts.add(" needs " + signature);
                }
            }
        }
        return facts.stream();
    }

    private static boolean isOurs(Class<?> type) {
        return type.getName().startsWith("dev.kerneltap.");
    }

    private static String parameters(Executable member) {
        return Stream.of(member.getGenericParameterTypes())
                .map(parameter -> parameter.getTypeName())
                .collect(Collectors.joining(", ", "(", ")"));
    }
}
