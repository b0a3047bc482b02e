package io.mwjoin.format.direct;

import io.mwjoin.format.RawRecord;
import io.mwjoin.record.FieldMap;
import io.mwjoin.record.Schemas;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** Collects one record's selected and located fields while it is read. Not thread-safe. */
public final class FieldCollector {
    final @Nullable Object[] values;
    private final BoundSelection selection;
    private @Nullable Map<String, @Nullable Object> all;
    private List<RawRecord.Span> spans = List.of();
    private final BitSet exactSlots = new BitSet();

    public FieldCollector(BoundSelection selection) {
        this.selection = selection;
        this.values = new Object[selection.slots];
        this.all = selection.whole ? new LinkedHashMap<>() : null;
    }

    /** Null for a field that a reader can pass over. */
    public BoundSelection.@Nullable Field field(String name) {
        return selection.field(name);
    }

    /** The same for a record that names its own fields, and may spell a selected one otherwise. */
    public BoundSelection.@Nullable Field fieldInAnySpelling(String name) {
        return selection.fieldInAnySpelling(name);
    }

    /** Returns false if the record already has this selected field, unless it has the same single value there. */
    public boolean put(BoundSelection.Field field, String name, @Nullable Object value) {
        if (all != null) {
            all.put(name, value);
        }
        if (field.slot() < 0) {
            return true;
        }
        int slot = field.slot();
        boolean exact = selection.nameOf(slot).equals(name);
        if (!exact && exactSlots.get(slot)) {
            // Another spelling serves only a record that lacks the exact one.
            return true;
        }
        boolean first = exact ? !exactSlots.get(slot) : values[slot] == null;
        boolean same = !first && !(value instanceof Record) && Objects.equals(values[slot], value);
        exactSlots.set(slot, exact);
        values[slot] = value;
        return first || same;
    }

    /** Call it after {@link #put}. A selected field is located under its slot's spelling, and only where its value was taken from. */
    public void locate(BoundSelection.Field field, RawRecord.Span span) {
        if (spans.isEmpty()) {
            spans = new ArrayList<>(2);
        }
        int slot = field.slot();
        if (slot < 0) {
            spans.add(span);
            return;
        }
        String name = selection.nameOf(slot);
        boolean exact = name.equals(span.name());
        if (exact || !exactSlots.get(slot)) {
            if (!spans.isEmpty()) {
                spans.removeIf(earlier -> earlier.name().equals(name));
            }
            spans.add(
                    exact ? span : new RawRecord.Span(name, span.start(), span.valueStart(), span.end(), span.value()));
        }
    }

    List<RawRecord.Span> spans() {
        return spans;
    }

    /** The record with the fields that were collected. {@code branch} is its place in an Avro union. */
    public Record toRecord(int start, int end, int branch) {
        RawRecord raw = new RawRecord(RawRecord.NO_BYTES, start, end, spans, branch, 0);
        return all == null
                ? new RawRecord.Decoded(Schemas.EMPTY, new FieldMap(selection.layout, values), raw)
                : new RawRecord.Decoded(schemaOf(all), all, raw);
    }

    /** RecordPath needs types, but sees only records that are selected whole. */
    private static RecordSchema schemaOf(Map<String, @Nullable Object> fields) {
        List<RecordField> typed = new ArrayList<>();
        fields.forEach((name, value) -> typed.add(new RecordField(name, Schemas.typeOf(value))));
        return new SimpleRecordSchema(typed);
    }

    /** Starts the next record of a chunk. */
    void clear() {
        Arrays.fill(values, null);
        all = selection.whole ? new LinkedHashMap<>() : null;
        spans = List.of();
        exactSlots.clear();
    }
}
