package io.mwjoin.source.jdbc.query;

import io.mwjoin.source.TableRequest;
import io.mwjoin.source.jdbc.connection.BorrowedConnection;
import io.mwjoin.source.jdbc.connection.Connections;
import io.mwjoin.source.jdbc.connection.Query;
import io.mwjoin.source.jdbc.connection.SqlErrors;
import io.mwjoin.source.jdbc.dialect.Dialect;
import io.mwjoin.source.jdbc.dialect.SelectClauses;
import io.mwjoin.source.jdbc.dialect.TypeMapping;
import io.mwjoin.table.lookup.Capabilities;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.types.ValueType;
import io.mwjoin.value.Keys;
import io.mwjoin.value.PackedRow;
import io.mwjoin.value.RowPacker;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table with one streaming query, key by key, for its copy. A key is left out wherever a query for it might give anything
 * else, faults included, so that the database is asked for it.
 *
 * <p>Under a collation, rows whose keys are spelt differently can answer the same key. Unless a unique index rules that out, the
 * database says which rows belong together, by giving them the same rank.
 */
public final class WholeTableReader implements Capabilities.Copying {
    /** MySQL sorts text by its first 1,024 bytes only. */
    private static final int MAX_RANKED_KEY_BYTES = 250;

    private static final int FIRST_STREAMED_ROWS = 20;
    private static final int MAX_STREAMED_ROWS = 20_000;

    /** What a driver takes for a row, beyond twice its bytes. */
    private static final int DRIVER_ROW_BYTES = 200;

    private final TableDescription table;
    private final Connections connections;
    private final RowLimits limits;
    private final Consumer<String> warnings;
    private final List<Column> columns;
    private final ValueType[] types;
    private final boolean ranked;

    public WholeTableReader(
            TableDescription table, Connections connections, RowLimits limits, Consumer<String> warnings) {
        this.table = table;
        this.connections = connections;
        this.limits = limits;
        this.warnings = warnings;
        this.columns = table.fetched();
        this.types = columns.stream().map(Column::kind).toArray(ValueType[]::new);
        this.ranked = !table.reliesOnUniqueKey()
                && !table.keys().stream().allMatch(key -> key.kind().isInteger());
    }

    private String sql() {
        Dialect dialect = table.dialect();
        List<Column> keys = table.keys();
        if (keys.isEmpty()) {
            return table.clauses().withoutKey("1 = 1");
        }
        String sortedBy = SelectClauses.list(
                keys.size(), ", ", part -> dialect.quote(keys.get(part).name()));
        return table.clauses()
                .wholeTable(
                        ranked ? "DENSE_RANK() OVER (ORDER BY " + sortedBy + ")" : "0",
                        SelectClauses.list(
                                keys.size(),
                                "",
                                part -> ", " + dialect.select(keys.get(part)) + " AS " + SelectClauses.keyName(part)),
                        sortedBy);
    }

    @Override
    public String fingerprint() throws TableException {
        return connections.use(table.subject(), borrowed -> {
            Connection connection = borrowed.connection();
            DatabaseMetaData database = connection.getMetaData();
            return Arrays.asList(
                            database.getURL(),
                            database.getUserName(),
                            connection.getCatalog(),
                            schemaOf(connection),
                            table.request(),
                            sql(),
                            table.keys(),
                            columns,
                            table.ranges())
                    .toString();
        });
    }

    private static @Nullable String schemaOf(Connection connection) {
        try {
            return connection.getSchema();
        } catch (SQLException | AbstractMethodError e) {
            // Such a driver has no schemas to choose from.
            return null;
        }
    }

    @Override
    public void read(Duration timeout, Sink sink) throws TableException, IOException {
        for (Column key : table.keys()) {
            if (!table.dialect().types().findsOwnRow(key.type())) {
                throw TableException.configurationError(
                        "%s: the key column '%s' has no declared type. Give it one, or remove %s.copy."
                                .formatted(
                                        table.subject(),
                                        key.name(),
                                        table.request().join()));
            }
        }
        Reading reading = new Reading(sink);
        try {
            connections.useOutsideLimit(table.subject(), timeout, cancel -> borrowed -> {
                reading.cancel = cancel;
                BorrowedConnection.Outcome outcome = borrowed.run(
                        new Query(table.dialect().driver(), sql(), 0, FIRST_STREAMED_ROWS, none -> {}), reading);
                new ResultSignatures(table).check(borrowed, outcome.signature());
                return outcome;
            });
        } catch (TableException e) {
            if (reading.failure == null) {
                throw e;
            }
        }
        if (reading.failure != null) {
            throw reading.failure;
        }
        reading.finishKey();
    }

    @Override
    public LookupResult restore(byte[] rows, int count) {
        if (table.ranges().isEmpty()) {
            return LookupResult.of(rows, count);
        }
        RangeCollector ranges = new RangeCollector(table, warnings);
        PackedRow row = new PackedRow(types, rows);
        for (int index = 0; index < count; index++, row = row.next()) {
            ranges.add(row.values(), null);
        }
        return ranges.take();
    }

    private final class Reading implements BorrowedConnection.RowReader {
        private final Sink sink;
        private final int firstKeyColumn =
                2 + columns.size() + table.storedKeys().size();

        /** Well below the size at which a query would refuse the key. */
        private final long maxBytes = limits.bytesPerKey(table) / 2;

        private final long rowOverhead = RowCollector.smallestRow(table);
        private final RowPacker packer = new RowPacker();
        private final Set<Object> spellings = new LinkedHashSet<>();
        private Runnable cancel = () -> {};
        private @Nullable IOException failure;
        private @Nullable Object group;
        private @Nullable Object firstSpelling;
        private int rows;
        private boolean sure;
        private int widestRow;
        private long rowsRead;

        Reading(Sink sink) {
            this.sink = sink;
        }

        @Override
        public boolean read(ResultSet row) throws SQLException {
            Object key = KeyVariants.storedKey(table, row, firstKeyColumn);
            Object next = ranked ? Long.valueOf(row.getLong(1)) : key;
            if (next == null) {
                return true;
            }
            if (!next.equals(group)) {
                try {
                    finishKey();
                } catch (IOException e) {
                    failure = e;
                    // Some drivers would read the rest of the result before closing it.
                    cancel.run();
                    return false;
                }
                group = next;
                firstSpelling = key;
                sure = true;
            }
            // A poll names only the changed row's own spelling, so the others would go on giving the old row.
            sure = sure && !(table.tracksStoredKey() && !Objects.equals(key, firstSpelling));
            if (key != null && (!table.hasTextKey() || isReadExactly(key))) {
                spellings.add(key);
                spellings.add(unpadded(key));
            }
            int before = packer.size();
            sure = sure && (rows == table.rowsKept() || add(row));
            adaptFetchSize(row, packer.size() - before);
            return true;
        }

        private boolean isReadExactly(Object key) {
            String text = key.toString();
            return text.indexOf('\uFFFD') < 0
                    && !(ranked && text.stripTrailing().getBytes(StandardCharsets.UTF_8).length > MAX_RANKED_KEY_BYTES);
        }

        private Object unpadded(Object key) {
            List<Column> keys = table.keys();
            IntFunction<@Nullable Object> partAt = part -> keys.get(part).type().isPadded()
                    ? StringUtils.stripEnd((String) Keys.part(key, part), " ")
                    : Keys.part(key, part);
            return Objects.requireNonNull(keys.size() == 1 ? partAt.apply(0) : Keys.of(keys.size(), partAt));
        }

        /** Returns whether the key can still be copied. */
        private boolean add(ResultSet row) throws SQLException {
            try {
                for (int index = 0; index < types.length; index++) {
                    Object value = table.dialect().read(row, index + 2, columns.get(index));
                    if (value == TypeMapping.ZeroDate.VALUE) {
                        return false;
                    }
                    packer.add(types[index], value);
                }
            } catch (SQLException | RuntimeException e) {
                if (SqlErrors.isOutage(e)) {
                    throw e;
                }
                return false;
            }
            rows++;
            boolean repeated = rows > 1
                    && table.request().rows() == TableRequest.RowsPerKey.ONE
                    && table.ranges().isEmpty();
            return !repeated && packer.size() + rows * rowOverhead <= maxBytes;
        }

        /** Few rows at a time would cost a round trip each, but how many fit is known only from the rows so far. */
        private void adaptFetchSize(ResultSet row, int rowBytes) throws SQLException {
            boolean doubled = Long.bitCount(++rowsRead) == 1;
            if (rowBytes > widestRow || doubled) {
                widestRow = Math.max(widestRow, rowBytes);
                long fitting = limits.streamingBytes() / (2L * widestRow + DRIVER_ROW_BYTES);
                int size = table.dialect()
                        .driver()
                        .streamingFetchSize(
                                Math.clamp(Math.min(fitting, FIRST_STREAMED_ROWS * rowsRead), 1, MAX_STREAMED_ROWS));
                if (size > 0) {
                    row.setFetchSize(size);
                }
            }
        }

        void finishKey() throws IOException {
            if (sure) {
                byte[] packed = packer.take();
                for (Object spelling : spellings) {
                    sink.accept(spelling, packed, rows);
                }
            }
            packer.clear();
            spellings.clear();
            rows = 0;
        }
    }
}
