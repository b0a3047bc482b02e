package io.mwjoin.source.jdbc.catalog;

import io.mwjoin.source.jdbc.connection.BorrowedConnection;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.source.jdbc.connection.Query;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.types.ColumnType;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Asks a database about its tables, through JDBC's metadata. Subclasses ask where a driver's answers will not do. Thread-safe. */
public class Catalog {
    /** How far a database's keys and indexes can be believed. */
    public enum Trust {
        /** The driver says exactly which indexes are unique. */
        EXACT,
        /** Keys are enforced, but the driver may call an index unique that covers only some rows. */
        ENFORCED,
        /** A warehouse lets a key be declared, but enforces none. So a key counts only if a unique index stands behind it. */
        UNPROVEN,
        /** The database has no indexes for lookups, and enforces no key. */
        NO_INDEXES
    }

    /** Every other kind of entry can be selected from, such as an alias or a dictionary. */
    private static final Pattern NO_TABLE = Pattern.compile(".*(INDEX|SEQUENCE).*|TYPE");

    final DriverBehavior driver;
    final UnaryOperator<String> quote;
    private final UnaryOperator<ColumnType> correction;
    private final Trust trust;
    private final @Nullable String uniqueIndexes;

    /**
     * {@code correction} gives the true type for one that the driver reports. {@code uniqueIndexes} is a query for the enforced
     * ones, if the driver cannot tell them. It is given the table's quoted name, and gives each index's name beside each of its columns.
     */
    public Catalog(
            DriverBehavior driver,
            UnaryOperator<String> quote,
            UnaryOperator<ColumnType> correction,
            Trust trust,
            @Nullable String uniqueIndexes) {
        this.driver = driver;
        this.quote = quote;
        this.correction = correction;
        this.trust = trust;
        this.uniqueIndexes = uniqueIndexes;
    }

    /** Whether the driver puts tables in schemas, and not straight in catalogs. */
    public boolean hasSchemas(Connection connection) throws SQLException {
        return connection.getMetaData().supportsSchemasInTableDefinitions();
    }

    /** The schemas, or the catalogs where the driver has no schemas. */
    public List<String> containers(BorrowedConnection borrowed) throws SQLException {
        DatabaseMetaData metadata = borrowed.connection().getMetaData();
        List<String> containers = new ArrayList<>();
        try (ResultSet rows = hasSchemas(borrowed.connection()) ? metadata.getSchemas() : metadata.getCatalogs()) {
            while (rows.next()) {
                containers.add(rows.getString(1));
            }
        }
        return containers;
    }

    /** Where a table without a schema is looked for; an empty name stands for anywhere. */
    public List<String> defaultSchemas(BorrowedConnection borrowed) throws SQLException {
        return List.of(Objects.requireNonNullElse(borrowed.connection().getSchema(), ""));
    }

    /** The tables and views whose names are {@code LIKE} the pattern. */
    public List<TableId> tables(BorrowedConnection borrowed, String container, String pattern) throws SQLException {
        Connection connection = borrowed.connection();
        boolean hasSchemas = hasSchemas(connection);
        List<TableId> tables = new ArrayList<>();
        String named = container.isEmpty() ? null : container;
        try (ResultSet rows = connection
                .getMetaData()
                .getTables(hasSchemas ? connection.getCatalog() : named, hasSchemas ? named : null, pattern, null)) {
            while (rows.next()) {
                String kind = Objects.requireNonNullElse(rows.getString("TABLE_TYPE"), "");
                TableId table = new TableId(
                        rows.getString("TABLE_CAT"),
                        hasSchemas ? rows.getString("TABLE_SCHEM") : null,
                        rows.getString("TABLE_NAME"),
                        kind.equals("VIEW"));
                // An underscore in the schema's name is a wildcard, and may have matched another schema.
                boolean isInContainer = named == null || named.equalsIgnoreCase(table.container());
                if (isInContainer && !NO_TABLE.matcher(kind).matches()) {
                    tables.add(table);
                }
            }
        }
        return tables;
    }

    public List<String> primaryKey(BorrowedConnection borrowed, TableId table) throws SQLException {
        Map<Integer, String> columns = new TreeMap<>();
        try (ResultSet rows =
                borrowed.connection().getMetaData().getPrimaryKeys(table.catalog(), table.schema(), table.name())) {
            while (rows.next()) {
                columns.put(rows.getInt("KEY_SEQ"), rows.getString("COLUMN_NAME"));
            }
        }
        return List.copyOf(columns.values());
    }

    public boolean enforcesPrimaryKeys() {
        return trust == Trust.EXACT || trust == Trust.ENFORCED;
    }

    /** The indexes, of which only those are marked as unique that a lookup can rely on. */
    public Indexes indexes(BorrowedConnection borrowed, TableId table, List<String> primaryKey) throws SQLException {
        return trust == Trust.NO_INDEXES
                ? Indexes.UNKNOWN
                : Indexes.read(borrowed.connection(), table, primaryKey, trust == Trust.EXACT);
    }

    /** The indexes, with each that keeps a second row out marked as unique. */
    public Indexes enforcedIndexes(BorrowedConnection borrowed, TableId table, List<String> primaryKey)
            throws SQLException {
        if (uniqueIndexes != null) {
            return Indexes.unique(borrowed, Query.of(driver, uniqueIndexes, table.sql(quote)));
        }
        return trust == Trust.NO_INDEXES
                ? Indexes.UNKNOWN
                : Indexes.read(borrowed.connection(), table, enforcesPrimaryKeys() ? primaryKey : List.of(), true);
    }

    /** Describes at least the columns of the {@code selection}, which is a star or a list of quoted names. */
    public List<Column> columns(BorrowedConnection borrowed, RowSource source, String selection) throws SQLException {
        return borrowed.execute(
                ofNoRow(selection, source), result -> ReportedTypes.columns(result.getMetaData(), correction));
    }

    /** A query that only shows what its columns are. */
    final Query ofNoRow(String selection, RowSource source) {
        return Query.of(driver, "SELECT " + selection + " FROM " + source.sql(quote) + " WHERE 1 = 0");
    }

    /** It needs no right to select them. */
    public List<String> columnNames(BorrowedConnection borrowed, TableId table) throws SQLException {
        return columnNames(borrowed.connection(), table, column -> true);
    }

    /** The columns that cannot be null, and that the database does not fill by itself. */
    public List<String> requiredColumns(BorrowedConnection borrowed, TableId table) throws SQLException {
        Connection connection = borrowed.connection();
        return columnNames(
                connection,
                table,
                column -> column.getInt("NULLABLE") == DatabaseMetaData.columnNoNulls
                        && column.getString("COLUMN_DEF") == null
                        && !"YES".equals(column.getString("IS_AUTOINCREMENT"))
                        && !"YES".equals(column.getString("IS_GENERATEDCOLUMN")));
    }

    private static List<String> columnNames(
            Connection connection, TableId table, BorrowedConnection.ResultReader<Boolean> wanted) throws SQLException {
        List<String> names = new ArrayList<>();
        try (ResultSet rows = connection.getMetaData().getColumns(table.catalog(), table.schema(), table.name(), "%")) {
            while (rows.next()) {
                boolean isOwn = table.name().equals(rows.getString("TABLE_NAME"));
                String name = rows.getString("COLUMN_NAME");
                if (isOwn && wanted.read(rows)) {
                    names.add(name);
                }
            }
        }
        return names;
    }
}
