package io.mwjoin.source.jdbc.dialect;

import io.mwjoin.source.jdbc.catalog.MySqlCatalog;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.types.ValueType;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** MySQL and MariaDB, each with either's driver. */
final class MySqlDialect implements SqlSyntax {
    static Dialect of(boolean mariaDbServer, boolean mariaDbDriver) {
        SqlSyntax syntax = new MySqlDialect();
        DriverBehavior driver = new Behavior(mariaDbServer, mariaDbDriver);
        return new Dialect(syntax, new MySqlTypes(), new MySqlCatalog(driver, syntax::quote), driver);
    }

    @Override
    public String quote(String identifier) {
        return SqlSyntax.quoted(identifier, "`");
    }

    @Override
    public String keyQuery(SelectClauses clauses, List<Column> keys, List<Object> values) {
        String first = "SELECT 0 AS " + SelectClauses.POSITION
                + SelectClauses.list(
                        keys.size(),
                        "",
                        part -> ", " + MySqlTypes.parameter(keys.get(part).type()) + " AS "
                                + SelectClauses.keyName(part));
        String parameters = SelectClauses.list(
                keys.size(),
                "",
                part -> ", " + MySqlTypes.parameter(keys.get(part).type()));
        String rest =
                SelectClauses.list(values.size() - 1, "", index -> " UNION ALL SELECT " + (index + 1) + parameters);
        return clauses.joinedTo("(" + first + rest + ") " + SelectClauses.KEYS, keys, this::matches);
    }

    private String matches(Column column, String key) {
        String name = quote(column.name());
        String collation = column.collation();
        if (collation != null) {
            // The key is converted, never the column, so that the index is used. A character that the column's
            // set lacks becomes '?', and must not match a real question mark.
            String converted = "CONVERT(" + key + " USING " + collation.substring(0, collation.indexOf('_')) + ")";
            String survives =
                    " AND HEX(CONVERT(" + converted + " USING utf8mb4)) = HEX(CONVERT(" + key + " USING utf8mb4))";
            return name + " = " + converted + " COLLATE " + collation
                    + (collation.startsWith("utf8mb4_") ? "" : survives);
        }
        if (column.type().name().equals("year")) {
            // Compared with a YEAR, 24 would stand for 2024.
            return name + " = " + key + " AND " + name + " + 0 = " + key;
        }
        if (column.kind() == ValueType.INSTANT) {
            // The first test uses the index; the second tells apart the two passes of an hour that the clock repeats.
            return name + " = FROM_UNIXTIME(" + key + ") AND UNIX_TIMESTAMP(" + name + ") = " + key;
        }
        return name + " = " + key;
    }

    private record Behavior(boolean mariaDbServer, boolean mariaDbDriver) implements DriverBehavior {
        /** A full disk, a full temporary table, a lock that was waited for too long, and the server's own timeout. */
        @Override
        public Map<Integer, ErrorKind> errorKinds() {
            return DriverBehavior.codes(ErrorKind.TRANSIENT, 1021, 1114, 1205, 3024);
        }

        @Override
        public String toSend(String query, Duration timeout) {
            long millis = timeout.toMillis();
            if (!mariaDbServer) {
                return "SELECT /*+ MAX_EXECUTION_TIME(" + millis + ") */" + query.substring("SELECT".length());
            }
            // Connector/J refuses to run a query that starts with SET; the query is still cancelled at its deadline.
            String limit = "SET STATEMENT max_statement_time = " + BigDecimal.valueOf(millis, 3) + " FOR ";
            return mariaDbDriver ? limit + query : query;
        }

        @Override
        public int streamingFetchSize(int rows) {
            return mariaDbDriver ? rows : Integer.MIN_VALUE;
        }
    }
}
