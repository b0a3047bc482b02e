package io.mwjoin.source.jdbc.catalog;

import io.mwjoin.source.jdbc.connection.BorrowedConnection;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.source.jdbc.connection.Query;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.types.ColumnType;
import io.mwjoin.types.ValueType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** MySQL and MariaDB. A table's types come from the server, because what the drivers report depends on options in the user's URL. */
public final class MySqlCatalog extends Catalog {
    private static final int MICROSECOND_DIGITS = 6;
    private static final String COLUMNS = """
            SELECT column_name, data_type, column_type, character_maximum_length, numeric_precision,
                   COALESCE(numeric_scale, datetime_precision), collation_name, table_name
            FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position""";

    public MySqlCatalog(DriverBehavior driver, UnaryOperator<String> quote) {
        super(driver, quote, UnaryOperator.identity(), Trust.EXACT, null);
    }

    @Override
    public boolean hasSchemas(Connection connection) throws SQLException {
        // With useCatalogTerm=SCHEMA, MariaDB's driver has schemas but denies it.
        return super.hasSchemas(connection) || connection.getSchema() != null;
    }

    /** The server lists only the columns that the user has rights on. */
    @Override
    public List<Column> columns(BorrowedConnection borrowed, RowSource source, String selection) throws SQLException {
        if (!(source instanceof TableId table)) {
            return columnsOfQuery(borrowed, source);
        }
        List<Column> columns = new ArrayList<>();
        borrowed.run(Query.of(driver, COLUMNS, table.container(), table.name()), row -> {
            // The catalogue may compare names without regard to case, while the file system does not.
            if (row.getString(8).equals(table.name())) {
                columns.add(column(row));
            }
            return true;
        });
        return columns;
    }

    private static Column column(ResultSet row) throws SQLException {
        String typeName = row.getString(2).toLowerCase(Locale.ROOT);
        ValueType kind = kind(typeName, row.getString(3).toLowerCase(Locale.ROOT));
        long precision = row.getLong(kind.isNumber() ? 5 : 4);
        return new Column(
                row.getString(1),
                new ColumnType(
                        kind,
                        typeName,
                        precision <= 0 ? ColumnType.UNBOUNDED : Math.clamp(precision, 1, ColumnType.UNBOUNDED),
                        row.getInt(6)),
                kind == ValueType.TEXT ? row.getString(7) : null);
    }

    private static ValueType kind(String typeName, String declaration) {
        boolean unsigned = declaration.contains("unsigned");
        return switch (typeName) {
            case "tinyint", "smallint", "mediumint", "year" -> ValueType.INT;
            case "int" -> unsigned ? ValueType.LONG : ValueType.INT;
            case "bigint" -> unsigned ? ValueType.UNSIGNED_LONG : ValueType.LONG;
            case "bit" ->
                switch (declaration) {
                    case "bit(1)" -> ValueType.BOOLEAN;
                    case "bit(64)" -> ValueType.UNSIGNED_LONG;
                    default -> ValueType.LONG;
                };
            case "decimal" -> ValueType.DECIMAL;
            case "float" -> ValueType.FLOAT;
            case "double" -> ValueType.DOUBLE;
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set" -> ValueType.TEXT;
            case "uuid" -> ValueType.UUID;
            case "date" -> ValueType.DATE;
            case "time" -> ValueType.TIME;
            case "datetime" -> ValueType.TIMESTAMP;
            case "timestamp" -> ValueType.INSTANT;
            case "json", "inet4", "inet6" -> ValueType.OTHER;
            // Blobs, geometries and vectors.
            default -> ValueType.BINARY;
        };
    }

    /** No catalogue has a query's types, so the driver's are taken, and the server is asked for what those leave out. */
    private List<Column> columnsOfQuery(BorrowedConnection borrowed, RowSource query) throws SQLException {
        List<Column> reported = super.columns(borrowed, query, "*");
        // An aggregate gives one row even where there is none.
        String questions = reported.stream()
                .map(column -> {
                    String name = quote.apply(column.name());
                    return column.kind() == ValueType.TEXT
                            ? "COLLATION(MAX(" + name + "))"
                            : mayBeTinyInt(column) ? "MAX(" + name + " + 0)" : "COUNT(*)";
                })
                .collect(Collectors.joining(", "));
        return borrowed.execute(ofNoRow(questions, query), answers -> {
            answers.next();
            List<Column> columns = new ArrayList<>();
            for (Column column : reported) {
                columns.add(corrected(column, answers, columns.size() + 1));
            }
            return columns;
        });
    }

    /** Drivers report a TINYINT(1) as they do a BIT(1). Only its sums have a sign. */
    private static boolean mayBeTinyInt(Column column) {
        return column.kind() == ValueType.BOOLEAN;
    }

    private static Column corrected(Column column, ResultSet answers, int index) throws SQLException {
        String declaration = column.type().name().toLowerCase(Locale.ROOT).replace("integer", "int");
        if (mayBeTinyInt(column)) {
            declaration = declaration.equals("boolean") || answers.getMetaData().isSigned(index) ? "tinyint" : "bit(1)";
        } else if (declaration.equals("bit")) {
            declaration = "bit(64)";
        }
        String typeName = declaration.split("[ (]", 2)[0];
        ValueType kind = kind(typeName, declaration);
        boolean isTimestamp = kind == ValueType.TIMESTAMP || kind == ValueType.INSTANT;
        return new Column(
                column.name(),
                new ColumnType(
                        kind,
                        typeName,
                        column.type().precision(),
                        isTimestamp ? MICROSECOND_DIGITS : column.type().scale()),
                kind == ValueType.TEXT && column.kind() == ValueType.TEXT ? answers.getString(index) : null);
    }
}
