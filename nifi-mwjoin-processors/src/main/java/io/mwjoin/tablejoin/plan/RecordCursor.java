package io.mwjoin.tablejoin.plan;

import io.mwjoin.format.Chunk;
import io.mwjoin.format.RawRecord;
import io.mwjoin.record.BadContentException;
import io.mwjoin.tablejoin.definition.ValueSource;
import io.mwjoin.value.PackedRow;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/** Where a walk through one record stands: at an element of each scope, and at a row of each join. Not thread-safe. */
final class RecordCursor {

    private final Chunk.Cursor root = new Chunk.Cursor();
    private final @Nullable Record[] elements;
    private final @Nullable PackedRow[] rows;

    private final Map<ValueSource.Attribute, String> attributes;

    RecordCursor(int scopes, int joins, Map<ValueSource.Attribute, String> attributes) {
        this.attributes = attributes;
        this.elements = new Record[scopes];
        this.rows = new PackedRow[joins];
    }

    void start(Chunk chunk, int record) {
        root.moveTo(chunk, record);
    }

    @Nullable
    String attribute(ValueSource.Attribute expression) {
        return attributes.get(expression);
    }

    Chunk.Cursor root() {
        return root;
    }

    /** The scope's record at this position, as a writer takes it. */
    Object base(Scope scope) {
        return scope.parent == null ? root.base() : RawRecord.baseOf(element(scope));
    }

    /** For any scope but the outermost. */
    Record element(Scope scope) {
        return Objects.requireNonNull(elements[scope.number]);
    }

    void moveTo(Scope scope, Record element) {
        elements[scope.number] = element;
    }

    @Nullable
    PackedRow row(int join) {
        return rows[join];
    }

    void moveTo(int join, @Nullable PackedRow row) {
        rows[join] = row;
    }

    @Nullable
    Object column(int join, int column) {
        PackedRow row = rows[join];
        return row == null ? null : row.values()[column];
    }

    /** What the input has in a child scope's field at this position. */
    @Nullable
    Object valueOf(Scope child) {
        Scope parent = Objects.requireNonNull(child.parent);
        if (parent.parent == null) {
            return root.field(child.field);
        }
        return parent.kind == Scope.Kind.ROWS ? null : element(parent).getValue(child.field);
    }

    /**
     * The records in a child scope's field at this position, which may include nulls. Null if the field itself is null.
     */
    @Nullable
    Object @Nullable [] elementsOf(Scope child) {
        Object value = valueOf(child);
        // A joined field takes the place of a value that it cannot be merged into.
        if (value == null || (child.isResult && !(value instanceof Record))) {
            return null;
        }
        boolean isArray = child.kind == Scope.Kind.ELEMENTS;
        @Nullable
        Object[] found = isArray && value instanceof Object[] array
                ? array
                : isArray && value instanceof List<?> list ? list.toArray() : new Object[] {value};
        if ((isArray && value instanceof Record)
                || !Arrays.stream(found).allMatch(element -> element == null || element instanceof Record)) {
            throw new BadContentException(
                    "%s expects %s in the field '%s', but a record has something else there. Correct the record or the path."
                            .formatted(
                                    child.leadsToResult ? "A join's .into" : "A key path",
                                    isArray ? "an array of records" : "a record",
                                    child.field));
        }
        return found;
    }
}
