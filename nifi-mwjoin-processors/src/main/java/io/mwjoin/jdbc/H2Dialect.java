package io.mwjoin.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

record H2Dialect() implements Dialect {

    @Override
    public List<Column> columns(Connection connection, TableId table) throws SQLException {
        return Dialect.super.columns(connection, table).stream()
                .map(column -> switch (column.typeName()) {
                    case "UUID" -> JdbcTypes.retyped(column, ValueType.UUID);
                    case "DECFLOAT" -> JdbcTypes.retyped(column, ValueType.FREE_DECIMAL);
                    default -> column;
                })
                .toList();
    }

    @Override
    public String keyQuery(Selection selection, List<Column> keys, int count) {
        return selection.joinedTo(
                Selection.valuesTable(keys, count, column -> "CAST(? AS " + keyType(column) + ")"),
                keys,
                (column, key) -> quote(column.name()) + " = " + key);
    }

    /** Without a length, because a cast to one would cut the key short and match another row. */
    private static String keyType(Column column) {
        return switch (column.type()) {
            case INT, LONG, UNSIGNED_LONG -> "BIGINT";
            case DECIMAL -> "NUMERIC(" + column.precision() + ", " + column.scale() + ")";
            case FREE_DECIMAL -> "DECFLOAT";
            case TEXT -> column.typeName().equals("VARCHAR_IGNORECASE") ? "VARCHAR_IGNORECASE" : "VARCHAR";
            case BINARY -> "VARBINARY";
            case TIMESTAMP -> "TIMESTAMP(9)";
            case INSTANT -> "TIMESTAMP(9) WITH TIME ZONE";
            default -> column.type().name();
        };
    }
}
