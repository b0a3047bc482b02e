package io.mwjoin.source.jdbc.dialect;

import static io.mwjoin.source.jdbc.dialect.TypeRule.all;
import static io.mwjoin.source.jdbc.dialect.TypeRule.named;

import io.mwjoin.source.jdbc.catalog.DuckDbCatalog;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.types.ColumnType;
import io.mwjoin.types.ValueType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

final class DuckDbDialect implements SqlSyntax {
    private static final TypeMapping TYPES = new Types();

    static final Dialect INSTANCE = create();

    private static Dialect create() {
        SqlSyntax syntax = new DuckDbDialect();
        DriverBehavior driver = new Behavior();
        return new Dialect(syntax, TYPES, new DuckDbCatalog(driver, syntax::quote, TYPES::corrected), driver);
    }

    @Override
    public String keyQuery(SelectClauses clauses, List<Column> keys, List<Object> values) {
        return clauses.joinedTo(
                SelectClauses.valuesTable(keys, values.size(), TYPES::placeholder), keys, this::matches);
    }

    /** An enum is compared as text, because a cast would raise an error for text that is no label. */
    private String matches(Column column, String key) {
        String name = quote(column.name());
        return (isEnum(column.type()) ? "CAST(" + name + " AS VARCHAR)" : name) + " = " + key;
    }

    private static boolean isEnum(ColumnType type) {
        return type.name().startsWith("ENUM") && !type.name().endsWith("]");
    }

    @Override
    public Optional<String> localTimeQuery() {
        return Optional.of("SELECT CAST(LOCALTIMESTAMP AS VARCHAR)");
    }

    /** Times travel as text, because the driver passes them through the JVM's zone. */
    private static final class Types extends RuledTypes {
        Types() {
            super(
                    Transport.TEXT,
                    named("UUID").is(ValueType.UUID),
                    named("FLOAT").is(ValueType.FLOAT),
                    named("UTINYINT|USMALLINT").is(ValueType.INT),
                    named("UINTEGER").is(ValueType.LONG),
                    named("UBIGINT").is(ValueType.UNSIGNED_LONG),
                    named("BIT").is(ValueType.OTHER),
                    named("TIMESTAMP_S").is(ValueType.TIMESTAMP, 0),
                    named("TIMESTAMP_MS").is(ValueType.TIMESTAMP, 3),
                    named("TIMESTAMP").is(ValueType.TIMESTAMP, 6),
                    named("TIMESTAMP_NS").is(ValueType.TIMESTAMP, 9),
                    named("TIMESTAMP WITH TIME ZONE").is(ValueType.INSTANT, 6),
                    TypeRule.where(DuckDbDialect::isEnum).is(ValueType.TEXT),
                    // In the session's zone, an offset of long ago would lose its seconds.
                    all(ValueType.INSTANT).selectedAs("CAST(timezone('UTC', %s) AS VARCHAR)"),
                    all(ValueType.DATE, ValueType.TIME, ValueType.TIMESTAMP, ValueType.OTHER)
                            .selectedAs("CAST(%s AS VARCHAR)"));
        }

        @Override
        public @Nullable Object read(ResultSet row, int index, ColumnType type) throws SQLException {
            if (type.kind() != ValueType.INSTANT) {
                return super.read(row, index, type);
            }
            return Transport.TEXT.read(row, index, ValueType.TIMESTAMP) instanceof LocalDateTime time
                    ? time.atOffset(ZoneOffset.UTC)
                    : null;
        }

        @Override
        public String placeholder(ColumnType type) {
            return "CAST(? AS %s)"
                    .formatted(
                            type.kind().isInteger()
                                    ? "HUGEINT"
                                    : type.kind() == ValueType.TEXT ? "VARCHAR" : type.name());
        }

        @Override
        public String numberPlaceholder(ColumnType type) {
            return "?";
        }

        @Override
        public boolean canSort(ColumnType type) {
            return type.kind() != ValueType.OTHER;
        }

        @Override
        public boolean isPlainNumber(ColumnType type) {
            return isPlainInteger(type);
        }
    }

    private static final class Behavior implements DriverBehavior {
        /** A commit that fails has ended the transaction, but the driver believes that only after a rollback. */
        @Override
        public void endTransaction(Connection connection, boolean commit) throws SQLException {
            try {
                DriverBehavior.super.endTransaction(connection, commit);
            } catch (SQLException e) {
                try (Statement statement = connection.createStatement()) {
                    statement.execute("BEGIN");
                }
                connection.rollback();
                throw e;
            }
        }

        @Override
        public int insertAttempts() {
            return 5;
        }
    }
}
