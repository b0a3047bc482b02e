package io.mwjoin.source.jdbc.query;

import io.mwjoin.source.TableRequest;
import io.mwjoin.source.jdbc.connection.SqlErrors;
import io.mwjoin.source.jdbc.dialect.TypeMapping;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.range.RangeIndex;
import io.mwjoin.value.Keys;
import io.mwjoin.value.Names;
import io.mwjoin.value.PackedRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the rows of one query, which come key by key, into results, until the fetch buffer is full. */
public final class RowCollector {

    private final TableDescription table;
    private final Column[] columns;
    private final int rowsKept;
    private final long smallestRow;
    private final boolean tracksStoredKey;
    private final long bytesPerKeyLimit;
    private final long byteLimit;
    private final Consumer<String> warnings;
    private final KeyRows rows;
    private final @Nullable Object[] values;
    private final Map<Object, LookupResult> results = new HashMap<>();
    private long bytes;
    private int widestRow;
    private boolean warnedOfZeroDates;

    private @Nullable Object currentKey;
    private int currentRows;
    private boolean currentKeyIsKnownVariant;
    private @Nullable String currentFault;
    private @Nullable Oversized oversized;

    /** A key that passed its limit at this many rows and bytes. */
    public record Oversized(Object key, int rows, long bytes) {}

    public RowCollector(TableDescription table, long bytesPerKeyLimit, long byteLimit, Consumer<String> warnings) {
        this.table = table;
        this.columns = table.fetched().toArray(Column[]::new);
        this.rowsKept = table.rowsKept();
        this.smallestRow = smallestRow(table);
        this.tracksStoredKey = table.tracksStoredKey();
        this.bytesPerKeyLimit = bytesPerKeyLimit;
        this.byteLimit = byteLimit;
        this.warnings = warnings;
        this.rows = table.ranges().isEmpty()
                ? new KeyRows.Packed(table.resultTypes())
                : new RangeCollector(table, warnings);
        this.values = new Object[columns.length];
    }

    /** A query that is cut off at this many rows has either finished a key or found one that is too large. */
    public static int rowLimit(TableDescription table, long bytesPerKeyLimit) {
        return (int) (bytesPerKeyLimit / smallestRow(table)) + 2;
    }

    static long smallestRow(TableDescription table) {
        return table.ranges().isEmpty()
                ? PackedRow.unpackedBytes(table.fetched().size())
                : RangeIndex.ENTRY_BYTES;
    }

    /** Takes the result's current row, or returns false if the query should be broken off before it. */
    public boolean add(Object key, ResultSet row) throws SQLException {
        if (!key.equals(currentKey)) {
            finishKey();
            currentKey = key;
        }
        if (!results.isEmpty() && bytes + rows.bytes() > byteLimit) {
            return false;
        }
        if (currentFault == null && currentRows < rowsKept) {
            long before = rows.bytes();
            KeyRows.Unreadable unreadable = read(key, row);
            rows.add(values, unreadable);
            currentFault = rows.fault();
            currentRows++;
            currentKeyIsKnownVariant = currentKeyIsKnownVariant || !tracksStoredKey || isKnownVariant(key, row);
            widestRow = Math.max(widestRow, (int) (rows.bytes() - before));
        }
        // Each row counts as at least the smallest that it can be, because the query's row limit relies on that.
        long bytesInUse = Math.max(rows.bytesInUse(), currentRows * smallestRow);
        if (bytesInUse > bytesPerKeyLimit) {
            oversized = new Oversized(key, currentRows, bytesInUse);
            currentFault =
                    "%s: the rows for key %s take more than the %,d bytes that one key may have. Raise Memory Budget (a key gets a quarter of it), or fetch less with %s.columns or %4$s.where."
                            .formatted(
                                    table.subject(),
                                    Keys.describe(key),
                                    bytesPerKeyLimit,
                                    table.request().join());
            return false;
        }
        return true;
    }

    private boolean isKnownVariant(Object key, ResultSet row) throws SQLException {
        Object stored = KeyVariants.storedKey(table, row, columns.length + 2);
        return stored != null && KeyVariants.of(stored).anyMatch(key::equals);
    }

    private KeyRows.@Nullable Unreadable read(Object key, ResultSet row) throws SQLException {
        KeyRows.Unreadable unreadable = null;
        for (int index = 0; index < columns.length; index++) {
            try {
                values[index] = withoutZeroDate(table.dialect().read(row, index + 2, columns[index]));
            } catch (SQLException | RuntimeException e) {
                if (SqlErrors.isOutage(e)) {
                    throw e;
                }
                values[index] = null;
                unreadable = new KeyRows.Unreadable(
                        index, unreadable == null ? unreadable(key, columns[index], e) : unreadable.fault());
            }
        }
        return unreadable;
    }

    private @Nullable Object withoutZeroDate(@Nullable Object read) {
        if (read != TypeMapping.ZeroDate.VALUE) {
            return read;
        }
        if (!warnedOfZeroDates) {
            warnedOfZeroDates = true;
            List<String> dates = Stream.of(columns)
                    .filter(each -> each.kind().isPointInTime())
                    .map(Column::name)
                    .toList();
            warnings.accept("%s: there are zero dates such as 0000-00-00 among its columns %s. They are joined as null."
                    .formatted(table.subject(), Names.list(dates)));
        }
        return null;
    }

    private String unreadable(Object key, Column column, Exception cause) {
        return "%s: column '%s' of %s cannot be read (%s). Correct the row, or leave the column out with %s.columns."
                .formatted(
                        table.subject(),
                        column.name(),
                        table.keys().isEmpty() ? "a row" : "the row" + table.forKey(key),
                        SqlErrors.reason(cause),
                        table.request().join());
    }

    /** Notes that the current key has no further rows. */
    void finishKey() {
        Object key = currentKey;
        if (key != null) {
            boolean repeated = currentRows > 1
                    && table.request().rows() == TableRequest.RowsPerKey.ONE
                    && table.ranges().isEmpty();
            // A fault expires like an absent key, so removing the duplicate helps as soon as adding a row would.
            LookupResult result = currentFault != null
                    ? LookupResult.badRow(currentFault)
                    : repeated ? severalRows(key) : rows.take();
            bytes += result.bytes();
            // A key seen twice is not unique after all: the query relied on that, and did not sort the rows by key.
            results.merge(
                    key,
                    currentKeyIsKnownVariant ? result : result.underKeyVariant(),
                    (first, second) -> severalRows(key));
        }
        rows.clear();
        currentKey = null;
        currentRows = 0;
        currentKeyIsKnownVariant = false;
        currentFault = null;
    }

    private LookupResult severalRows(Object key) {
        return LookupResult.severalRows(table.severalRows(Keys.describe(key), ""));
    }

    /** The keys whose rows are all in; {@code whole} says that the result was read to its true end. */
    public Map<Object, LookupResult> finish(boolean whole) {
        if (whole || currentFault != null || currentRows >= (table.reliesOnUniqueKey() ? 1 : rowsKept)) {
            finishKey();
        }
        return results;
    }

    public @Nullable Oversized oversized() {
        return oversized;
    }

    public int widestRow() {
        return widestRow;
    }
}
