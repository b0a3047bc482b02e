package io.mwjoin.tablejoin.plan;

import io.mwjoin.format.Chunk;
import io.mwjoin.path.BoundPath;
import io.mwjoin.path.KeyPath;
import io.mwjoin.record.BadContentException;
import io.mwjoin.source.TableRequest.RowsPerKey;
import io.mwjoin.table.PendingChunk;
import io.mwjoin.table.TableSchema;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.range.RangeIndex;
import io.mwjoin.tablejoin.definition.ValueSource;
import io.mwjoin.types.Axis;
import io.mwjoin.types.Notation;
import io.mwjoin.types.Position;
import io.mwjoin.types.ValueType;
import io.mwjoin.value.Keys;
import io.mwjoin.value.Names;
import io.mwjoin.value.PackedRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a join's key at a position in a record, and the rows that the engine found for that key. Not thread-safe. */
final class RowResolver {
    private final RecordCursor cursor;
    private final RecordWarnings warnings;
    private final boolean rejectsRowFaults;
    private final Notation inputNotation;
    private final Notation plainNotation;
    private @Nullable PendingChunk<?> results;
    private boolean usedStaleRow;
    private @Nullable Reason fault;

    RowResolver(RecordCursor cursor, FlowFileContext context) {
        this.cursor = cursor;
        this.warnings = context.warnings();
        this.inputNotation = context.notation();
        this.plainNotation = Notation.plain(inputNotation.zone());
        this.rejectsRowFaults = context.rejectsRowFaults();
    }

    /** Moves the position to the top of a record, for which the engine has these results. */
    void start(Chunk chunk, int record, PendingChunk<?> pending) {
        cursor.start(chunk, record);
        results = pending;
        usedStaleRow = false;
    }

    /** Whether any result since the start of the record had expired. */
    boolean usedStaleRow() {
        return usedStaleRow;
    }

    /** The join's key here, in its columns' types; null where a part is null or cannot be in the table. */
    @Nullable
    Object key(BoundJoin join) {
        int parts = join.keys().size();
        return parts == 1 ? keyPart(join, 0) : Keys.of(parts, part -> keyPart(join, part));
    }

    private @Nullable Object keyPart(BoundJoin join, int part) {
        Column column = join.columns().table.keys().get(part);
        BoundJoin.BoundValue bound = join.keys().get(part);
        Object value = read(join, bound);
        Object key = column.type().key(value, notationOf(bound));
        if (key == null) {
            warnings.unconverted(join, bound.source(), value, column, notationOf(bound));
        }
        return key;
    }

    private Notation notationOf(BoundJoin.BoundValue value) {
        return value.fromInput() ? inputNotation : plainNotation;
    }

    private @Nullable Object read(BoundJoin join, BoundJoin.BoundValue from) {
        BoundPath<RecordCursor> bound = from.path();
        Object value = bound.read(cursor);
        if (from.source() instanceof ValueSource.Path(KeyPath path)
                && !path.innerNames().isEmpty()) {
            warnings.searched(join, path, value != null, fields -> bound.listFields(cursor, fields));
        }
        // RecordPath's concat spells a null out, and no row may be inserted for that.
        boolean spellsNull = join.columns().definition.request().placeholder() != null
                && value instanceof String text
                && text.contains("null")
                && bound.spellsNull(cursor);
        return spellsNull ? null : value;
    }

    String describeKey(BoundJoin join) {
        Object key = key(join);
        return key == null ? "null" : Keys.describe(key);
    }

    boolean isExcluded(BoundJoin join) {
        return Stream.concat(join.keys().stream(), join.searched().stream())
                .anyMatch(part -> part.path().excludes(cursor));
    }

    /** The memory that this many of the join's rows take once they are unpacked. */
    long unpackedBytes(BoundJoin join, int rows) {
        LookupResult result = result(join);
        return rows
                * (PackedRow.unpackedBytes(join.columns().types.length)
                        + result.bytes() / Math.max(1, result.rowCount()));
    }

    /**
     * The fast path: the join's row, in the usual case that it has exactly one. Otherwise null, and {@link #rowsOf} has
     * to be asked.
     */
    @Nullable
    PackedRow onlyRow(BoundJoin join) {
        if (!join.single() || !join.searched().isEmpty()) {
            return null;
        }
        LookupResult result = result(join);
        return result.rowCount() == 1 ? new PackedRow(join.columns().types, result) : null;
    }

    /** The rows that the join finds here. Its table must have answered. There are none after a {@link #fault}. */
    List<PackedRow> rowsOf(BoundJoin join) {
        LookupResult result = result(join);
        fault = null;
        if (result.fault() != null) {
            return reject(
                    join,
                    result.kind() == LookupResult.Kind.SEVERAL_ROWS ? Reason.SEVERAL_ROWS : Reason.BAD_ROW,
                    result.fault());
        }
        TableSchema table = join.columns().table;
        List<PackedRow> found = join.searched().isEmpty() ? unpack(join, result) : search(join, result);
        if (found.size() > 1 && join.columns().definition.request().rows() == RowsPerKey.ONE) {
            return reject(join, Reason.SEVERAL_ROWS, table.severalRows(describeKey(join), describeSearch(join)));
        }
        return found;
    }

    private List<PackedRow> reject(BoundJoin join, Reason reason, String message) {
        if (!rejectsRowFaults) {
            throw new BadContentException(message);
        }
        fault = reason;
        warnings.rejected(join, reason, message);
        return List.of();
    }

    /** What was wrong with the rows that {@link #rowsOf} was last asked for, or null. */
    @Nullable
    Reason fault() {
        return fault;
    }

    /** Why the join finds no row here. An empty cell counts as a null. */
    Reason whyNoRow(BoundJoin join) {
        boolean hasValues = key(join) != null
                && result(join).kind() != LookupResult.Kind.UNFIT_KEY
                && IntStream.range(0, join.searched().size()).allMatch(search -> searchedValue(join, search) != null);
        if (hasValues) {
            return Reason.NO_ROW;
        }
        boolean lacksValue = Stream.concat(join.keys().stream(), join.searched().stream())
                .anyMatch(part ->
                        part.path().readsNull(cursor) || isBlank(part.path().read(cursor)));
        return lacksValue ? Reason.NULL_KEY : Reason.BAD_KEY;
    }

    private static boolean isBlank(@Nullable Object value) {
        return value == null || (value instanceof String text && text.isBlank());
    }

    /** Whether a row could still arrive for the join's key at this position. None could for a null or a value that no range can hold. */
    boolean lacksRow(BoundJoin join) {
        LookupResult result = result(join);
        if (join.searched().isEmpty()) {
            return result.isAbsent();
        }
        RangeIndex.Found found = result.fault() == null ? find(join, result, 1) : null;
        return found != null && found.rows().isEmpty();
    }

    private LookupResult result(BoundJoin join) {
        LookupResult result = uncheckedResult(join);
        if (result.kind() == LookupResult.Kind.UNAVAILABLE) {
            throw new Enricher.RowUnavailableException(join.number());
        }
        usedStaleRow |= result.isStale();
        return result;
    }

    private LookupResult uncheckedResult(BoundJoin join) {
        PendingChunk<?> pending = Objects.requireNonNull(results);
        if (join.single()) {
            return pending.resultAt(join.number(), cursor.root().index());
        }
        Object key = key(join);
        return key == null ? LookupResult.ABSENT : pending.resultOf(join.number(), key);
    }

    private static List<PackedRow> unpack(BoundJoin join, LookupResult result) {
        if (result.rowCount() == 0) {
            return List.of();
        }
        List<PackedRow> found = new ArrayList<>(1);
        found.add(new PackedRow(join.columns().types, result.data()));
        while (found.size() < result.rowCount()) {
            found.add(found.getLast().next());
        }
        return found;
    }

    private List<PackedRow> search(BoundJoin join, LookupResult result) {
        RowsPerKey rows = join.columns().definition.request().rows();
        RangeIndex.Found found =
                Objects.requireNonNullElse(find(join, result, rows.maxRows()), RangeIndex.Found.NOTHING);
        return found.fault() != null ? reject(join, Reason.BAD_ROW, found.fault()) : found.rows();
    }

    /** Null where the record has no value to search for. */
    private RangeIndex.@Nullable Found find(BoundJoin join, LookupResult result, int maxRows) {
        int last = join.searched().size() - 1;
        Position value = searchedValue(join, 0);
        Position time = last == 0 ? value : searchedValue(join, last);
        if (value == null || time == null) {
            return null;
        }
        RangeIndex.Found found =
                result.isAbsent() ? RangeIndex.Found.NOTHING : ((RangeIndex) result.index()).find(value, time, maxRows);
        if (result.isStale() && found.rows().isEmpty()) {
            // A gap in an expired index is an expired absence.
            throw new Enricher.RowUnavailableException(join.number());
        }
        return found;
    }

    private @Nullable Position searchedValue(BoundJoin join, int search) {
        TableSchema.RangeColumns range = join.columns().table.ranges().get(search);
        BoundJoin.BoundValue bound = join.searched().get(search);
        ValueSource source = bound.source();
        Object value = read(join, bound);
        Axis axis = range.type().axis();
        Position place = value == null ? null : axis.ofValue(value, notationOf(bound));
        if (place == null && axis.kind() == Axis.Kind.ADDRESS) {
            warnings.noAddress(join, source, value);
        } else if (place == null) {
            // Of two bounds, the one with a zone decides how a time is read.
            warnings.unconverted(
                    join,
                    source,
                    value,
                    range.columns().getLast().kind() == ValueType.INSTANT
                            ? range.columns().getLast()
                            : range.columns().getFirst(),
                    notationOf(bound));
        } else if (value instanceof Number
                && axis.kind() == Axis.Kind.TEXT
                && !range.columns().getFirst().kind().isInteger()) {
            warnings.numberAsPrefixed(join, source);
        }
        return place;
    }

    private String describeSearch(BoundJoin join) {
        StringBuilder text = new StringBuilder();
        for (int search = 0; search < join.searched().size(); search++) {
            Object value = join.searched().get(search).path().read(cursor);
            text.append(
                    join.columns().table.ranges().get(search).type().form().isValidity()
                            ? " that is valid at " + value
                            : " that is the best fit for " + Names.quote(String.valueOf(value)));
        }
        return text.toString();
    }
}
