package dev.kerneltap.event;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kerneltap.avro.WorkloadEntry;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaNormalization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SchemaEvolutionTest {
    @ParameterizedTest
    @EnumSource
    void aSchemaReadsAndIsReadByEveryReleasedForm(EventTopic topic) {
        assertThat(ReleasedSchemas.of(topic)).isNotEmpty().allSatisfy(released -> {
            assertThat(faults(topic.schema(), released)).as("backward").isEmpty();
            assertThat(faults(released, topic.schema())).as("forward").isEmpty();
        });
    }

    @ParameterizedTest
    @EnumSource
    void theCurrentFormIsListedSoThatLaterReleasesCanReadIt(EventTopic topic) {
        assertThat(ReleasedSchemas.of(topic).stream().map(SchemaNormalization::parsingFingerprint64))
                .as(
                        "run: ./kerneltap tail %s --print-schema >> src/main/resources/dev/kerneltap/event/released-schemas.jsonl",
                        topic.suffix())
                .contains(SchemaNormalization.parsingFingerprint64(topic.schema()));
    }

    @Test
    void theStoredWorkloadKeepsTheSchemaOfFormatOne() {
        Schema first = ReleasedSchemas.of(EventTopic.UNIQUE)
                .get(0)
                .getField("workload")
                .schema();

        assertThat(SchemaNormalization.toParsingForm(WorkloadEntry.getClassSchema()))
                .as("stores name no schema, so WorkloadCodec needs a new version")
                .isEqualTo(SchemaNormalization.toParsingForm(first));
    }

    @ParameterizedTest
    @EnumSource
    void everyFieldIsDocumented(EventTopic topic) {
        assertThat(undocumented(topic.schema(), new ArrayList<>())).isEmpty();
    }

    private static List<?> faults(Schema reader, Schema writer) {
        return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities();
    }

    private static List<String> undocumented(Schema schema, List<Schema> seen) {
        List<String> names = new ArrayList<>();
        if (schema.isUnion()) {
            schema.getTypes().forEach(branch -> names.addAll(undocumented(branch, seen)));
        } else if (schema.getType() == Schema.Type.ARRAY) {
            names.addAll(undocumented(schema.getElementType(), seen));
        } else if (schema.getType() == Schema.Type.RECORD && !seen.contains(schema)) {
            seen.add(schema);
            for (Schema.Field field : schema.getFields()) {
                if (field.doc() == null) {
                    names.add(schema.getName() + "." + field.name());
                }
                names.addAll(undocumented(field.schema(), seen));
            }
        }
        return names;
    }
}
