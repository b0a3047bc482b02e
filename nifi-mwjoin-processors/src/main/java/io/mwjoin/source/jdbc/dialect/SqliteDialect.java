package io.mwjoin.source.jdbc.dialect;

import io.mwjoin.source.jdbc.catalog.SqliteCatalog;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.table.lookup.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;

final class SqliteDialect implements SqlSyntax {
    static final Dialect INSTANCE = create();

    private static Dialect create() {
        SqlSyntax syntax = new SqliteDialect();
        DriverBehavior driver = new Behavior();
        return new Dialect(syntax, new SqliteTypes(), new SqliteCatalog(driver, syntax::quote), driver);
    }

    /** In double quotes, the name of a column that has been dropped would be taken for text. */
    @Override
    public String quote(String identifier) {
        return SqlSyntax.quoted(identifier, "`");
    }

    @Override
    public String keyQuery(SelectClauses clauses, List<Column> keys, List<Object> values) {
        String names = SelectClauses.list(
                keys.size(), "", part -> ", column" + (part + 2) + " AS " + SelectClauses.keyName(part));
        String rows =
                SelectClauses.list(values.size(), ", ", position -> "(" + position + ", ?".repeat(keys.size()) + ")");
        String keyTable = "(SELECT column1 AS " + SelectClauses.POSITION + names + " FROM (VALUES " + rows + ")) "
                + SelectClauses.KEYS;
        return clauses.joinedTo(keyTable, keys, this::matches);
    }

    /** The key for an untyped column comes as text, and also has to find the number that is written so. */
    private String matches(Column column, String key) {
        String name = quote(column.name());
        if (!column.type().name().equals(SqliteCatalog.UNTYPED)) {
            return name + " = " + key;
        }
        String number = "CAST(" + key + " AS NUMERIC)";
        return name + " IN (" + key + ", CASE WHEN CAST(" + number + " AS TEXT) = " + key + " THEN " + number + " END)";
    }

    @Override
    public Optional<String> localTimeQuery() {
        return Optional.empty();
    }

    private static final class Behavior implements DriverBehavior {
        /** The file is busy, or a table is locked. */
        @Override
        public Map<Integer, ErrorKind> errorKinds() {
            return DriverBehavior.codes(ErrorKind.TRANSIENT, 5, 6);
        }
    }
}
