package dev.kerneltap.export;

import static dev.kerneltap.report.JsonText.object;

import dev.kerneltap.definition.Definition;
import dev.kerneltap.definition.Operand;
import dev.kerneltap.report.JsonText;
import dev.kerneltap.workload.Input;
import dev.kerneltap.workload.Workload;
import dev.kerneltap.workload.WorkloadLine;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A workload as a dataset holds it: a line, and the file with its synthesised tensors if it has any.
 *
 * @param blobPath relative to the dataset
 */
record Entry(String line, String blobPath, Safetensors blob) {
    static Entry of(Definition definition, Workload workload, long calls) throws UnfitException {
        String uuid = WorkloadLine.of(workload).uuid();
        String path = "blob/workloads/" + definition.opType() + "/" + definition.name() + "/" + uuid + ".safetensors";
        Tensors tensors = new Tensors(definition, workload);
        IndexValues indices = new IndexValues(tensors);
        Safetensors blob = new Safetensors(tensors);
        Map<String, Object> inputs = new LinkedHashMap<>();
        for (int i = 0; i < definition.inputs().size(); i++) {
            Operand input = definition.inputs().get(i);
            Input logged = workload.inputs().get(i).input();
            Map<String, @Nullable Object> stored =
                    object("type", "safetensors", "path", path, "tensor_key", input.name(), "synthesised", true);
            if (input.scalar()) {
                inputs.put(input.name(), object("type", "scalar", "value", json(logged)));
            } else if (logged instanceof Input.Random) {
                IntToLongFunction values = indices.of(input);
                if (values != null) {
                    blob.add(input, values);
                }
                inputs.put(input.name(), values == null ? object("type", "random") : stored);
            } else {
                blob.fill(input, number(logged));
                stored.put("filled_with", json(logged));
                inputs.put(input.name(), stored);
            }
        }
        Map<String, @Nullable Object> line = object(
                "definition",
                definition.name(),
                "workload",
                object("uuid", uuid, "axes", axes(workload), "inputs", inputs));
        line.put("solution", null);
        line.put("evaluation", null);
        line.put(Dataset.MARK, object("format_version", Dataset.FORMAT_VERSION, "calls", calls));
        return new Entry(JsonText.line(line), path, blob);
    }

    static Map<String, Long> axes(Workload workload) {
        Map<String, Long> axes = new LinkedHashMap<>();
        workload.axes().forEach(axis -> axes.put(axis.name(), axis.size()));
        return axes;
    }

    static double number(Input input) {
        return input instanceof Input.Numeric number
                ? Double.parseDouble(number.text())
                : input.equals(new Input.Bool(true)) ? 1 : 0;
    }

    private static Object json(Input number) {
        return number instanceof Input.Bool bool ? (Object) bool.value() : number;
    }
}
