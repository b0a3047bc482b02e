package io.mwjoin.source.jdbc.catalog;

import io.mwjoin.source.jdbc.connection.BorrowedConnection;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.source.jdbc.connection.Query;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.types.ColumnType;
import io.mwjoin.types.ValueType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** SQLite, whose driver guesses a column's type from its first value, and does not say that an index is partial. */
public final class SqliteCatalog extends Catalog {
    /** What a column is called that has no declared type, and so converts neither its values nor a key. */
    public static final String UNTYPED = "untyped";

    /** Ends the name of a type that is declared as a time. */
    public static final String STORED_AS_TEXT = ", stored as text";

    /**
     * A view calls a column BLOB if it has no type, so that is believed only where some table has a BLOB of the same name. Only a
     * virtual table's own columns are hidden as 1.
     */
    private static final String COLUMNS = """
            SELECT own.name, CASE WHEN own.type <> 'BLOB' OR EXISTS (
              SELECT 1 FROM sqlite_master stored, pragma_table_xinfo(stored.name) source
              WHERE stored.type = 'table' AND stored.rootpage > 0 AND source.name = own.name AND source.type LIKE '%blob%'
            ) THEN own.type ELSE '' END
            FROM pragma_table_xinfo(?) own WHERE own.hidden <> 1""";

    private static final String UNIQUE_INDEXES = """
            SELECT '', name FROM pragma_table_info(?) WHERE pk > 0 UNION ALL
            SELECT list.name, COALESCE(part.name, '') FROM pragma_index_list(?) list, pragma_index_info(list.name) part
            WHERE list."unique" AND NOT list.partial""";

    /** An INTEGER that is the whole primary key is the row's own number. */
    private static final String REQUIRED_COLUMNS = """
            SELECT name FROM pragma_table_info(?) WHERE "notnull" AND dflt_value IS NULL
            AND NOT (pk = 1 AND upper(type) = 'INTEGER' AND (SELECT MAX(pk) FROM pragma_table_info(?)) = 1)""";

    public SqliteCatalog(DriverBehavior driver, UnaryOperator<String> quote) {
        super(driver, quote, UnaryOperator.identity(), Trust.ENFORCED, null);
    }

    @Override
    public List<Column> columns(BorrowedConnection borrowed, RowSource source, String selection) throws SQLException {
        if (source instanceof TableId table) {
            return borrowed.list(
                    Query.of(driver, COLUMNS, table.name()), row -> column(row.getString(1), row.getString(2)));
        }
        // As in a view, a computed column has no type.
        return borrowed.execute(ofNoRow("*", source), result -> {
            ResultSetMetaData metadata = result.getMetaData();
            List<Column> columns = new ArrayList<>();
            for (int index = 1; index <= metadata.getColumnCount(); index++) {
                columns.add(column(
                        metadata.getColumnLabel(index),
                        metadata.getTableName(index).isEmpty() ? "" : metadata.getColumnTypeName(index)));
            }
            return columns;
        });
    }

    /** The first rules are SQLite's own for a column's affinity, in its order. */
    private static Column column(String name, String declared) {
        String typeName =
                declared.isBlank() || declared.equalsIgnoreCase("any") ? UNTYPED : declared.toLowerCase(Locale.ROOT);
        ValueType type;
        if (typeName.contains("int")) {
            type = ValueType.LONG;
        } else if (containsAny(typeName, "char", "clob", "text")) {
            type = ValueType.TEXT;
        } else if (containsAny(typeName, "blob", "binary", "bytea")) {
            type = ValueType.BINARY;
        } else if (containsAny(typeName, "real", "floa", "doub")) {
            type = ValueType.DOUBLE;
        } else if (containsAny(typeName, "num", "dec", "money") && !typeName.contains("enum")) {
            type = ValueType.FREE_DECIMAL;
        } else {
            type = typeName.startsWith("bool") ? ValueType.BOOLEAN : ValueType.TEXT;
        }
        boolean isTime = type == ValueType.TEXT && containsAny(typeName, "date", "timestamp");
        return new Column(
                name,
                new ColumnType(type, isTime ? typeName + STORED_AS_TEXT : typeName, ColumnType.UNBOUNDED, 0),
                null);
    }

    private static boolean containsAny(String typeName, String... parts) {
        return Stream.of(parts).anyMatch(typeName::contains);
    }

    @Override
    public Indexes enforcedIndexes(BorrowedConnection borrowed, TableId table, List<String> primaryKey)
            throws SQLException {
        return Indexes.unique(borrowed, Query.of(driver, UNIQUE_INDEXES, table.name(), table.name()));
    }

    @Override
    public List<String> requiredColumns(BorrowedConnection borrowed, TableId table) throws SQLException {
        return borrowed.list(Query.of(driver, REQUIRED_COLUMNS, table.name(), table.name()), row -> row.getString(1));
    }
}
