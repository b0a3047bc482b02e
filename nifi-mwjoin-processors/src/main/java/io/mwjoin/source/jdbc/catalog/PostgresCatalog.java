package io.mwjoin.source.jdbc.catalog;

import io.mwjoin.source.jdbc.connection.BorrowedConnection;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.source.jdbc.connection.Query;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.types.ColumnType;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;

/** PostgreSQL's own catalog. The driver's queries on it cannot be cancelled, and it prepares them on the server, where a pooler loses them. */
public final class PostgresCatalog extends Catalog {
    private static final String SCHEMAS = """
            SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_(toast|temp)' ORDER BY nspname""";

    private static final String TABLES = """
            SELECT relname, relkind = 'v'
            FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
            WHERE nspname = ? AND relname LIKE ? ESCAPE '' AND relkind IN ('r', 'p', 'f', 'v', 'm')
            ORDER BY relname""";

    /** Not from the index, which also lists the columns that it only includes. */
    private static final String PRIMARY_KEY = """
            SELECT attname
            FROM pg_constraint
              CROSS JOIN generate_subscripts(conkey, 1) place
              JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[place]
            WHERE conrelid = CAST(? AS regclass) AND contype = 'p'
            ORDER BY place""";

    private static final String READABLE_COLUMNS = """
            SELECT attname FROM pg_attribute
            WHERE attrelid = CAST(? AS regclass) AND attnum > 0 AND NOT attisdropped
              AND has_column_privilege(attrelid, attnum, 'SELECT')
            ORDER BY attnum""";

    /** The driver would also list invalid indexes. A parent's unique index does not cover the tables that inherit from it.
     * Only key columns have an operator class, so those that an index merely includes are left out. */
    private static final String INDEXES = """
            SELECT ix.relname, COALESCE(CAST(attname AS text), ''),
              indisunique AND indpred IS NULL AND NOT (tb.relhassubclass AND tb.relkind = 'r'),
              amname = 'btree' AND indpred IS NULL
            FROM pg_index
              JOIN pg_class tb ON tb.oid = indrelid
              JOIN pg_class ix ON ix.oid = indexrelid
              JOIN pg_am ON pg_am.oid = ix.relam
              CROSS JOIN generate_subscripts(indclass, 1) place
              LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[place]
            WHERE indrelid = CAST(? AS regclass) AND indisvalid
            ORDER BY ix.relname, place""";

    public PostgresCatalog(DriverBehavior driver, UnaryOperator<String> quote, UnaryOperator<ColumnType> correction) {
        super(driver, quote, correction, Trust.EXACT, null);
    }

    @Override
    public List<String> containers(BorrowedConnection borrowed) throws SQLException {
        return borrowed.list(Query.of(driver, SCHEMAS), row -> row.getString(1));
    }

    @Override
    public List<TableId> tables(BorrowedConnection borrowed, String schema, String pattern) throws SQLException {
        return borrowed.list(
                Query.of(driver, TABLES, schema, pattern),
                row -> new TableId(null, schema, row.getString(1), row.getBoolean(2)));
    }

    @Override
    public List<String> primaryKey(BorrowedConnection borrowed, TableId table) throws SQLException {
        return borrowed.list(Query.of(driver, PRIMARY_KEY, table.sql(quote)), row -> row.getString(1));
    }

    @Override
    public List<String> defaultSchemas(BorrowedConnection borrowed) throws SQLException {
        return borrowed.list(Query.of(driver, "SELECT unnest(current_schemas(false))"), row -> row.getString(1));
    }

    @Override
    public List<Column> columns(BorrowedConnection borrowed, RowSource source, String selection) throws SQLException {
        List<String> readable = source instanceof TableId table
                ? borrowed.list(
                        Query.of(driver, READABLE_COLUMNS, table.sql(quote)), row -> quote.apply(row.getString(1)))
                : List.of();
        // The driver's query for column details cannot be cancelled. It never waits once we hold the table's lock.
        borrowed.beginTransaction();
        return super.columns(borrowed, source, readable.isEmpty() ? selection : String.join(", ", readable));
    }

    @Override
    public Indexes indexes(BorrowedConnection borrowed, TableId table, List<String> primaryKey) throws SQLException {
        return Indexes.of(borrowed.list(
                Query.of(driver, INDEXES, table.sql(quote)),
                row -> new Indexes.Entry(row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4))));
    }

    @Override
    public Indexes enforcedIndexes(BorrowedConnection borrowed, TableId table, List<String> primaryKey)
            throws SQLException {
        return indexes(borrowed, table, primaryKey);
    }
}
