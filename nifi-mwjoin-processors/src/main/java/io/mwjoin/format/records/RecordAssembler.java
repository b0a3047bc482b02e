package io.mwjoin.format.records;

import io.mwjoin.format.JoinedRecord;
import io.mwjoin.record.FieldMap;
import io.mwjoin.record.JsonText;
import io.mwjoin.value.PackedRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/** Makes NiFi's records of {@link JoinedRecord}s. Not thread-safe. */
final class RecordAssembler {
    private final RecordLayout root;
    /** By the number of their layout. */
    private final List<FieldMap.@Nullable Extender> extenders = new ArrayList<>();

    RecordAssembler(RecordLayout root) {
        this.root = root;
    }

    Record toRecord(JoinedRecord joined) {
        return toRecord(root, joined);
    }

    private Record toRecord(RecordLayout layout, JoinedRecord joined) {
        return extend(layout, ((Record) joined.base()).toMap(), joined);
    }

    private Record extend(RecordLayout layout, Map<String, ?> base, JoinedRecord joined) {
        if (!joined.overwritten().isEmpty()) {
            Map<String, ?> rest = new LinkedHashMap<>(base);
            joined.overwritten().forEach(rest::remove);
            return extend(layout, rest, new JoinedRecord(joined.base(), joined.values()));
        }
        @Nullable Object[] values = new Object[layout.sources().size()];
        for (int index = 0; index < values.length; index++) {
            values[index] = value(layout.sources().get(index), base, joined.values());
        }
        return extender(layout).extend(base, values).asRecord(layout.schema());
    }

    private FieldMap.Extender extender(RecordLayout layout) {
        while (extenders.size() <= layout.number()) {
            extenders.add(null);
        }
        FieldMap.Extender extender = extenders.get(layout.number());
        if (extender == null) {
            extender = new FieldMap.Extender(layout.fieldNames());
            extenders.set(layout.number(), extender);
        }
        return extender;
    }

    private @Nullable Object value(RecordLayout.Source source, Map<String, ?> base, @Nullable Object[] values) {
        return switch (source) {
            case RecordLayout.FlatColumn flat ->
                values[flat.position()] instanceof PackedRow row
                        ? flat.output().convert(row.values()[flat.column()])
                        : null;
            case RecordLayout.NestedRow nested ->
                values[nested.position()] instanceof PackedRow row ? nestedRow(nested, row) : null;
            case RecordLayout.AllRows all -> convert(values[all.position()], row -> rowInArray(all, row));
            case RecordLayout.Child child ->
                values[child.position()] == null
                        ? base.get(child.field())
                        : convert(values[child.position()], record -> toRecord(child.layout(), record));
            case RecordLayout.AsJson json -> JsonText.of(value(json.records(), base, values));
            case RecordLayout.Kept kept -> {
                Object own = base.get(kept.field());
                Object value = own != null ? own : value(kept.joined(), base, values);
                yield kept.guardsText() && value instanceof String text ? new ExactText(text) : value;
            }
        };
    }

    private static Object nestedRow(RecordLayout.NestedRow nested, PackedRow row) {
        FieldMap fields = nested.row().map(row);
        return nested.asMap() ? fields : fields.asRecord(nested.row().schema());
    }

    private Record rowInArray(RecordLayout.AllRows all, JoinedRecord row) {
        FieldMap fields = all.row().map((PackedRow) row.base());
        RecordLayout inner = all.inner();
        return inner == null ? fields.asRecord(all.row().schema()) : extend(inner, fields, row);
    }

    /** Converts an extended record, or each one in an array. */
    private static @Nullable Object convert(@Nullable Object value, Function<JoinedRecord, Record> conversion) {
        return switch (value) {
            case JoinedRecord joined -> conversion.apply(joined);
            case Object[] elements ->
                Arrays.stream(elements)
                        .map(element -> convert(element, conversion))
                        .toArray();
            case null, default -> null;
        };
    }
}
