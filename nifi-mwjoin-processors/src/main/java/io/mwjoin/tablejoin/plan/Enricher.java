package io.mwjoin.tablejoin.plan;

import io.mwjoin.format.Chunk;
import io.mwjoin.format.JoinedRecord;
import io.mwjoin.format.OutputShape;
import io.mwjoin.format.OutputStyle;
import io.mwjoin.record.BadContentException;
import io.mwjoin.table.PendingChunk;
import io.mwjoin.tablejoin.definition.BadJoinException;
import io.mwjoin.tablejoin.definition.JoinDefinition;
import io.mwjoin.value.PackedRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/**
 * Picks the rows that extend a record, from the tables' answers. The content format writes them. Not thread-safe.
 *
 * <p>A record, or an element in it, comes out once for each combination of rows of its {@code EACH} joins, less the
 * combinations in which an inner join finds nothing. If that leaves none for any element, the whole record is
 * unmatched.
 */
public final class Enricher {
    /** Stands in for a value in which an inner join found nothing. */
    private static final Object INCOMPLETE = new Object();

    private static final Object[] MADE_RECORD = {JoinedRecord.NO_RECORD};

    private final JoinPlan plan;
    private final ExistingFields existing;
    private final RecordCursor cursor;
    private final RowResolver resolver;

    /** By join: whether the combination being built lacks a row that it must have. */
    private final boolean[] lacking;
    /** By join: why it rejects the current record, anywhere in it. */
    private final List<Set<Reason>> reasons;

    private boolean hasReasons;
    private final boolean rejectsRowFaults;
    private boolean faulty;

    /** By join: whether it has no row of the table in the combination being built. */
    private final boolean[] rowless;

    private @Nullable OutputFields fields;

    private final long maxBytes;

    /** The memory of the rows inside child records and array elements of the record that is being built. */
    private long bytes;

    /** The memory of the rows in arrays at the record's top level. Each of those has its own limit. */
    private long rootArrayBytes;

    private final List<List<PackedRow>> arrays = new ArrayList<>();

    /** The rows in one output record's arrays may take {@code maxBytes}. */
    public Enricher(JoinPlan plan, FlowFileContext context, long maxBytes) {
        int joins = plan.joinCount();
        this.plan = plan;
        this.maxBytes = maxBytes;
        this.cursor = plan.newCursor(context.attributes());
        this.resolver = new RowResolver(cursor, context);

        this.lacking = new boolean[joins];
        this.reasons = Stream.<Set<Reason>>generate(() -> EnumSet.noneOf(Reason.class))
                .limit(joins)
                .toList();
        this.rejectsRowFaults = context.rejectsRowFaults();
        this.rowless = new boolean[joins];
        this.existing = new ExistingFields(context, cursor, rowless);
        arrays.addAll(Collections.nCopies(joins, List.of()));
    }

    /**
     * The fields that are added, in the style that the format has chosen.
     *
     * @throws BadJoinException if two results clash, or one would replace a key
     */
    public OutputShape shape(OutputStyle style) {
        fields = plan.fields(style);
        return fields.shape;
    }

    /**
     * Gives the record's outputs, and returns whether there were any. If not, {@link #reasons} says why.
     *
     * @throws BadContentException if the record does not fit a path, or a row that it needs is at fault
     */
    public boolean enrich(Chunk chunk, int record, PendingChunk<?> pending, Consumer<JoinedRecord> output) {
        rootArrayBytes = 0;
        if (hasReasons) {
            reasons.forEach(Set::clear);
            hasReasons = false;
        }
        for (int join = 0; join < lacking.length; join++) {
            if (plan.neverMatches(join)) {
                reject(join, Reason.NULL_KEY);
            }
        }
        resolver.start(chunk, record, pending);
        return expand(plan.paths.root, 0, !hasReasons && !(rejectsRowFaults && needsFaultyRow()), output);
    }

    private void reject(int join, Reason reason) {
        reasons.get(join).add(reason);
        hasReasons = true;
    }

    /** Whether any row that the record needs is faulty. This is checked before any output, so that the record goes to unmatched whole. */
    private boolean needsFaultyRow() {
        faulty = false;
        for (KeyFinder finder : plan.finders) {
            if (finder != null) {
                finder.find(cursor, resolver, key -> {
                    resolver.rowsOf(finder.join);
                    faulty |= resolver.fault() != null;
                });
            }
        }
        return faulty;
    }

    /** The attributes that the last record's rows give. One that is null has to be removed. */
    public Map<String, @Nullable String> attributes() {
        return RowAttributes.of(plan.paths.root.joins, cursor, rowless);
    }

    /** Whether the last record met a row that has expired. */
    public boolean usedStaleRow() {
        return resolver.usedStaleRow();
    }

    /** What the rows in the arrays of the latest output record take, unpacked. */
    public long arrayBytes() {
        return bytes + rootArrayBytes;
    }

    /** Why this join rejected the last record, if it did. A join whose key comes from one that missed does not count. */
    public Set<Reason> reasons(int join) {
        return reasons.get(join);
    }

    /**
     * Builds every combination of rows of the scope's joins from {@code first} on. An incomplete combination is still
     * walked, so that every join's misses are counted.
     */
    private boolean expand(Scope scope, int first, boolean complete, Consumer<JoinedRecord> output) {
        List<BoundJoin> joins = scope.joins;
        for (int next = first; next < joins.size(); next++) {
            BoundJoin join = joins.get(next);
            PackedRow row = complete
                            && !join.columns().definition.givesArray()
                            && join.columns().definition.type() != JoinDefinition.Type.NOT_EXISTS
                    ? resolver.onlyRow(join)
                    : null;
            if (row == null) {
                return branch(scope, next, complete, output);
            }
            lacking[join.number()] = false;
            rowless[join.number()] = false;
            cursor.moveTo(join.number(), row);
        }
        return build(scope, complete, output);
    }

    /** Continues {@link #expand} at a join that may have no row, or several. */
    private boolean branch(Scope scope, int next, boolean complete, Consumer<JoinedRecord> output) {
        BoundJoin join = scope.joins.get(next);
        int number = join.number();
        JoinDefinition definition = join.columns().definition;
        boolean orphaned = !complete && join.parents().stream().anyMatch(parent -> lacking[parent]);
        List<PackedRow> found = orphaned ? List.of() : resolver.rowsOf(join);
        Reason fault = orphaned ? null : resolver.fault();
        List<PackedRow> rows =
                orphaned || fault != null ? found : join.columns().orDefault(found);
        boolean rejects =
                found.isEmpty() ? definition.type().needsRow() : definition.type() == JoinDefinition.Type.NOT_EXISTS;
        rowless[number] = found.isEmpty();
        lacking[number] = orphaned || fault != null || (rejects && !resolver.isExcluded(join));
        if (scope.parent != null && !rows.isEmpty()) {
            charge(join, rows.size());
        } else if (definition.givesArray()) {
            long arrayBytes = resolver.unpackedBytes(join, rows.size());
            rootArrayBytes += arrayBytes;
            if (!join.searched().isEmpty()) {
                requireRoom(join, arrayBytes);
            }
        }
        if (lacking[number] && !orphaned) {
            reject(number, fault != null ? fault : found.isEmpty() ? resolver.whyNoRow(join) : Reason.ROW_EXISTS);
        }
        if (rows.isEmpty() || definition.givesArray() || lacking[number]) {
            arrays.set(number, rows);
            cursor.moveTo(number, null);
            return expand(scope, next + 1, complete && !lacking[number], output);
        }
        boolean any = false;
        for (int index = 0; index < rows.size(); index++) {
            cursor.moveTo(number, rows.get(index));
            any |= expand(scope, next + 1, complete, output);
        }
        return any;
    }

    private void charge(BoundJoin join, int rows) {
        bytes += resolver.unpackedBytes(join, rows);
        requireRoom(join, bytes);
    }

    private void requireRoom(BoundJoin join, long needed) {
        if (needed > maxBytes) {
            throw new BadContentException(
                    "%s: at key %s, the rows in one record's arrays take more than the %,d bytes that a record may have. Raise Memory Budget (a record gets a quarter of it), or fetch less with %s.columns or %4$s.where."
                            .formatted(
                                    join.columns().table.subject(),
                                    resolver.describeKey(join),
                                    maxBytes,
                                    join.columns().name()));
        }
    }

    private boolean build(Scope scope, boolean completeSoFar, Consumer<JoinedRecord> output) {

        if (scope.parent == null) {
            bytes = 0;
        }
        List<Scope.Slot> slots = scope.slots;
        @Nullable Object[] values = new Object[slots.size()];
        boolean complete = completeSoFar;
        for (int index = 0; index < values.length; index++) {
            values[index] = value(slots.get(index), completeSoFar);
            complete &= values[index] != INCOMPLETE;
        }
        if (complete && scope.kind == Scope.Kind.ROWS) {
            output.accept(new JoinedRecord(Objects.requireNonNull(cursor.row(scope.rowsOf)), values));
        } else if (complete) {
            Object record = cursor.base(scope);
            output.accept(new JoinedRecord(
                    record,
                    values,
                    existing.overwritten(record, Objects.requireNonNull(fields).guardsOf(scope))));
        }
        return complete;
    }

    private @Nullable Object value(Scope.Slot slot, boolean complete) {
        if (slot instanceof Scope.CurrentRow current) {
            return cursor.row(current.join().number());
        }
        if (slot instanceof Scope.AllRows all) {
            List<@Nullable JoinedRecord> records = new ArrayList<>();
            return buildRows(all, complete, records) ? records.toArray() : INCOMPLETE;
        }
        return child(((Scope.Child) slot).scope(), complete);
    }

    private @Nullable Object child(Scope scope, boolean complete) {
        @Nullable Object[] elements = cursor.elementsOf(scope);
        if (elements == null && !isMade(scope)) {
            return null;
        }
        List<@Nullable JoinedRecord> records = new ArrayList<>();
        if (!buildElements(scope, elements == null ? MADE_RECORD : elements, complete, records)) {
            return INCOMPLETE;
        }
        return scope.kind == Scope.Kind.ELEMENTS ? records.toArray() : records.getFirst();
    }

    /**
     * Whether a child record that the input lacks is made. Without a row it is not, or a null would turn into a record. Only
     * a join's own field is also made for its defaults, if nothing else is there.
     */
    private boolean isMade(Scope scope) {
        if (hasRowWithin(scope)) {
            return true;
        }
        Object own = scope.isResult ? cursor.valueOf(scope) : null;
        return scope.isResult
                && (own == null || own.equals(""))
                && scope.results.stream().anyMatch(join -> cursor.row(join.number()) != null);
    }

    private boolean hasRowWithin(Scope scope) {
        return scope.kind == Scope.Kind.RECORD
                && (scope.results.stream().anyMatch(join -> !rowless[join.number()])
                        || scope.children.stream().anyMatch(this::hasRowWithin));
    }

    private boolean buildRows(Scope.AllRows all, boolean complete, List<@Nullable JoinedRecord> records) {
        int join = all.join().number();
        Scope inner = all.inner();
        boolean allComplete = true;
        for (PackedRow row : arrays.get(join)) {

            if (inner == null) {
                records.add(JoinedRecord.unchanged(row));
            } else {
                cursor.moveTo(join, row);
                allComplete &= expand(inner, 0, complete, records::add);
            }
        }
        return allComplete;
    }

    private boolean buildElements(
            Scope scope, @Nullable Object[] elements, boolean complete, List<@Nullable JoinedRecord> records) {
        boolean allComplete = true;
        for (Object element : elements) {
            if (element instanceof Record record) {
                cursor.moveTo(scope, record);
                allComplete &= expand(scope, 0, complete, records::add);
            } else {
                records.add(null);
            }
        }
        return allComplete;
    }

    /** A record needs a table whose database is down, and the cache cannot answer for it. */
    public static final class RowUnavailableException extends RuntimeException {
        private final int join;

        RowUnavailableException(int join) {
            super(null, null, false, false);
            this.join = join;
        }

        public int join() {
            return join;
        }
    }
}
