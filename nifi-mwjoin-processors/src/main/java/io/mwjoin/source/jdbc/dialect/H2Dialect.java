package io.mwjoin.source.jdbc.dialect;

import io.mwjoin.source.jdbc.catalog.Catalog;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.types.ColumnType;
import io.mwjoin.types.ValueType;
import java.util.List;
import java.util.Map;

final class H2Dialect implements SqlSyntax {
    static final Dialect INSTANCE = create();

    private static Dialect create() {
        SqlSyntax syntax = new H2Dialect();
        TypeMapping types = new Types();
        DriverBehavior driver = new Behavior();
        return new Dialect(
                syntax, types, new Catalog(driver, syntax::quote, types::corrected, Catalog.Trust.EXACT, null), driver);
    }

    @Override
    public String keyQuery(SelectClauses clauses, List<Column> keys, List<Object> values) {
        return clauses.joinedTo(
                SelectClauses.valuesTable(keys, values.size(), type -> "CAST(? AS " + keyType(type) + ")"),
                keys,
                this::matches);
    }

    /** An enum is compared as text. Otherwise text that is no label would raise an error, and '1' would find the first label. */
    private String matches(Column column, String key) {
        String name = quote(column.name());
        return (isEnum(column.type()) ? "CAST(" + name + " AS VARCHAR)" : name) + " = " + key;
    }

    private static boolean isEnum(ColumnType type) {
        return type.name().startsWith("ENUM");
    }

    /** The type to cast a key to. It has no length, because a cast to one would cut the key short and match another row. */
    private static String keyType(ColumnType type) {
        return switch (type.kind()) {
            case INT, LONG, UNSIGNED_LONG -> "BIGINT";
            case DECIMAL -> "NUMERIC(" + type.precision() + ", " + type.scale() + ")";
            case FREE_DECIMAL -> "DECFLOAT";
            case TEXT -> type.name().equals("VARCHAR_IGNORECASE") ? "VARCHAR_IGNORECASE" : "VARCHAR";
            case BINARY -> "VARBINARY";
            case TIMESTAMP -> "TIMESTAMP(9)";
            case INSTANT -> "TIMESTAMP(9) WITH TIME ZONE";
            default -> type.kind().name();
        };
    }

    private static final class Types implements TypeMapping {
        @Override
        public ColumnType corrected(ColumnType type) {
            return switch (type.name()) {
                case "UUID" -> type.as(ValueType.UUID);
                case "DECFLOAT" -> type.as(ValueType.FREE_DECIMAL);
                default -> isEnum(type) ? type.as(ValueType.TEXT) : type;
            };
        }
    }

    private static final class Behavior implements DriverBehavior {
        /** A broken connection, and a database that is closed or closing. */
        @Override
        public Map<Integer, ErrorKind> errorKinds() {
            return DriverBehavior.codes(ErrorKind.TRANSIENT, 90067, 90098, 90121);
        }
    }
}
