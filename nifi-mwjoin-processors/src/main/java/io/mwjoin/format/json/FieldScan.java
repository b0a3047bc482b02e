package io.mwjoin.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.mwjoin.format.FieldSelection;
import io.mwjoin.record.BadContentException;
import io.mwjoin.value.Names;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/**
 * Finds out how a JSON file spells the selected fields, and which of them hold records. It reads only until it has seen
 * each under its exact name, which is usually within the first record.
 */
final class FieldScan {
    /** Bounds the other names that are kept for a message, and to be recognised quickly. */
    private static final int MAX_OTHER_NAMES = 1000;

    private final FieldSelection selection;
    private final Map<String, FieldScan> selected = new LinkedHashMap<>();
    private final Set<String> others = new LinkedHashSet<>();
    private boolean holdsRecord;
    private boolean holdsArrayOfRecords;

    private FieldScan(FieldSelection selection) {
        this.selection = selection;
    }

    static RecordSchema schemaOf(InputStream in, FieldSelection selection, Runnable afterRecord) throws IOException {
        FieldScan root = new FieldScan(selection);
        try (JsonObjects objects = new JsonObjects(in)) {
            boolean more = true;
            while (more && !root.isComplete()) {
                more = objects.next(() -> root.scanRecord(objects), true);
                afterRecord.run();
            }
        }
        return root.schema(!root.isComplete());
    }

    /** The names of the fields of all records. */
    static Set<String> namesIn(InputStream in, Runnable afterRecord) throws IOException {
        FieldScan root = new FieldScan(new FieldSelection());
        try (JsonObjects objects = new JsonObjects(in)) {
            while (objects.next(() -> root.scanRecord(objects), true)) {
                afterRecord.run();
            }
        }
        if (root.others.size() >= MAX_OTHER_NAMES) {
            throw new BadContentException(
                    "Its records have %,d different field names or more, which are too many for Result Layout Merged. Choose Nested or Flat."
                            .formatted(MAX_OTHER_NAMES));
        }
        return root.others;
    }

    private boolean isComplete() {
        for (String name : selection.children().keySet()) {
            FieldScan child = selected.get(name);
            if (child == null || !child.isComplete()) {
                return false;
            }
        }
        return true;
    }

    private void scanRecord(JsonObjects objects) throws IOException {
        if (!objects.isAtNull()) {
            scanObject(objects.parser);
        }
        objects.passRecord();
    }

    private void scanObject(JsonParser parser) throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            FieldScan child = child(name);
            JsonToken token = parser.nextToken();
            if (child != null && child.selection.leadsOn()) {
                child.scanValue(token, parser);
            } else {
                parser.skipChildren();
            }
        }
    }

    private @Nullable FieldScan child(String name) {
        FieldScan known = selected.get(name);
        if (known != null || others.contains(name)) {
            return known;
        }
        FieldSelection inner = selection.under(wanted -> Names.areAlike(wanted, name));
        if (inner != null
                && (selected.size() < MAX_OTHER_NAMES || selection.children().containsKey(name))) {
            selected.put(name, new FieldScan(inner));
        } else if (others.size() < MAX_OTHER_NAMES) {
            others.add(name);
        }
        return selected.get(name);
    }

    private void scanValue(JsonToken first, JsonParser parser) throws IOException {
        if (first == JsonToken.START_OBJECT) {
            holdsRecord = true;
            scanObject(parser);
        } else if (first == JsonToken.START_ARRAY) {
            for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
                if (token == JsonToken.START_OBJECT) {
                    holdsArrayOfRecords = true;
                    scanObject(parser);
                } else {
                    parser.skipChildren();
                }
            }
        }
    }

    /** The other fields matter only to the warning about a missing one. Without them, more files share one plan. */
    private RecordSchema schema(boolean withOthers) {
        List<RecordField> fields = new ArrayList<>();
        selected.forEach((name, child) -> fields.add(new RecordField(name, child.type(withOthers))));
        // A name that the file spells in several ways, none of them exact, stands for all of them.
        for (String wanted : selection.children().keySet()) {
            List<String> alike = selected.keySet().stream()
                    .filter(name -> Names.areAlike(wanted, name))
                    .toList();
            if (alike.size() > 1 && !alike.contains(wanted)) {
                fields.add(new RecordField(
                        wanted,
                        Objects.requireNonNull(selected.get(alike.getFirst())).type(withOthers)));
            }
        }
        if (withOthers) {
            others.forEach(name -> fields.add(new RecordField(name, RecordFieldType.STRING.getDataType())));
        }
        return new SimpleRecordSchema(fields);
    }

    private DataType type(boolean withOthers) {
        if (!holdsRecord && !holdsArrayOfRecords) {
            return RecordFieldType.STRING.getDataType();
        }
        DataType record = RecordFieldType.RECORD.getRecordDataType(schema(withOthers));
        return holdsRecord ? record : RecordFieldType.ARRAY.getArrayDataType(record);
    }
}
