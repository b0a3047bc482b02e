package io.mwjoin.source.jdbc.dialect;

import io.mwjoin.source.jdbc.catalog.PostgresCatalog;
import io.mwjoin.source.jdbc.connection.BorrowedConnection;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.source.jdbc.connection.Query;
import io.mwjoin.table.lookup.Column;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

final class PostgresDialect implements SqlSyntax {
    private static final TypeMapping TYPES = new PostgresTypes();

    static final Dialect INSTANCE = create();

    private static Dialect create() {
        SqlSyntax syntax = new PostgresDialect();
        DriverBehavior driver = new Behavior();
        return new Dialect(syntax, TYPES, new PostgresCatalog(driver, syntax::quote, TYPES::corrected), driver);
    }

    @Override
    public String keyQuery(SelectClauses clauses, List<Column> keys, List<Object> values) {
        return clauses.joinedTo(
                SelectClauses.valuesTable(keys, values.size(), TYPES::placeholder), keys, this::matches);
    }

    private String matches(Column column, String key) {
        String name = quote(column.name());
        if (PostgresTypes.isEnum(column.type())) {
            // A cast would raise an error for text that is no label, which has to be a plain miss.
            return name + " = (SELECT mwjoin_label FROM unnest(enum_range(CAST(NULL AS "
                    + PostgresTypes.ownName(column.type()) + "))) mwjoin_label WHERE CAST(mwjoin_label AS text) = "
                    + key + ")";
        }
        return name + " = " + key;
    }

    /** Outside a transaction, the driver reads a whole result into memory. */
    static class StreamingInTransaction implements DriverBehavior {
        @Override
        public void prepareStreaming(BorrowedConnection borrowed, Duration timeout) throws SQLException {
            borrowed.beginTransaction();
        }
    }

    private static final class Behavior extends StreamingInTransaction {
        /** Until the transaction ends: a timeout, and where the server can, a look each second at whether we have hung up. */
        private static final String STREAMING_LIMITS = """
            SELECT set_config('statement_timeout', ?, true),
              CASE WHEN CAST(current_setting('server_version_num') AS int) >= 140000 AND version() LIKE '%linux%'
                THEN set_config('client_connection_check_interval', '1000', true) END""";

        private static final AtomicLong QUERIES = new AtomicLong();

        /**
         * No two queries have the same text, so that the driver prepares none on the server. Behind a pooler, the name of such a statement
         * can lead to another client's, whose rows would be taken for the answer.
         */
        @Override
        public String toSend(String query, Duration timeout) {
            return query + " /* " + QUERIES.incrementAndGet() + " */";
        }

        @Override
        public void prepareStreaming(BorrowedConnection borrowed, Duration timeout) throws SQLException {
            super.prepareStreaming(borrowed, timeout);
            borrowed.run(
                    Query.of(
                            this,
                            STREAMING_LIMITS,
                            Integer.toString(Math.clamp(timeout.toMillis(), 1, Integer.MAX_VALUE))),
                    row -> false);
        }

        @Override
        public String toWrite(String statement) {
            return toSend(statement, Duration.ZERO);
        }

        /** As plain SQL, because the driver's own commit is a prepared statement, which a pooler may have lost. */
        @Override
        public void endTransaction(Connection connection, boolean commit) throws SQLException {
            try (Statement statement = connection.createStatement()) {
                statement.execute(commit ? "COMMIT" : "ROLLBACK");
            }
        }
    }
}
