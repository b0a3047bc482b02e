package io.mwjoin.source.jdbc.connection;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A borrowed connection. Whatever is changed on it is put back, because the pool's other users would inherit it. Owned
 * by one thread, except for {@link #giveUp}.
 */
public final class BorrowedConnection implements AutoCloseable {
    private static final int UNCHANGED = -1;
    private static final int FAILED = -1;

    @FunctionalInterface
    public interface RowReader {
        /** Returns whether to read on. */
        boolean read(ResultSet row) throws SQLException;
    }

    @FunctionalInterface
    public interface ResultReader<T> {
        T read(ResultSet result) throws SQLException;
    }

    @FunctionalInterface
    public interface Step<T> {
        T run() throws SQLException;
    }

    /** {@code whole} is false where the reader or the row limit cut the result short. */
    public record Outcome(int rows, boolean whole, List<Integer> signature) {}

    private final Connection connection;
    private final Connection unpooled;
    private final Duration timeout;
    private final Consumer<Supplier<String>> debug;
    private int formerNetworkTimeout = UNCHANGED;
    private boolean beganTransaction;
    private volatile @Nullable QueryDeadline deadline;
    private volatile boolean givenUp;

    BorrowedConnection(Connection connection, Duration timeout, Consumer<Supplier<String>> debug) {
        this.debug = debug;
        this.connection = connection;
        this.unpooled = unpooled(connection);
        this.timeout = timeout;
    }

    /** Hikari closes a connection whose driver says that a feature is not supported, so optional ones are tried past the pool. */
    private static Connection unpooled(Connection connection) {
        try {
            return Objects.requireNonNullElse(connection.unwrap(Connection.class), connection);
        } catch (SQLException | RuntimeException | AbstractMethodError e) {
            return connection;
        }
    }

    /** For metadata. */
    public Connection connection() {
        return unpooled;
    }

    /** Bounds the calls that have no statement to cancel, such as those for metadata. */
    void limitNetworkWaits() {
        try {
            int former = unpooled.getNetworkTimeout();
            unpooled.setNetworkTimeout(
                    Runnable::run, Math.clamp(timeout.plus(QueryDeadline.GRACE).toMillis(), 1, Integer.MAX_VALUE));
            formerNetworkTimeout = former;
        } catch (SQLException | UnsupportedOperationException | AbstractMethodError e) {
            // Such a driver has only the timeouts in its URL. A broken connection shows at its first use.
            formerNetworkTimeout = UNCHANGED;
        }
    }

    /** The transaction lasts until the connection is given back. */
    public void beginTransaction() throws SQLException {
        if (connection.getAutoCommit()) {
            connection.setAutoCommit(false);
            beganTransaction = true;
        }
    }

    public boolean beganTransaction() {
        return beganTransaction;
    }

    public Outcome run(Query query, RowReader reader) throws SQLException {
        return logged(query, () -> readRows(query, reader), Outcome::rows);
    }

    /** The SQL has only placeholders, so no key gets into the log. */
    private <T> T logged(Query query, Step<T> step, ToIntFunction<T> rows) throws SQLException {
        long start = System.nanoTime();
        int count = FAILED;
        try {
            T result = step.run();
            count = rows.applyAsInt(result);
            return result;
        } finally {
            int outcome = count;
            long nanos = System.nanoTime() - start;
            debug.accept(() -> "keys=%d rows=%s millis=%.1f sql=%s"
                    .formatted(query.keys(), outcome == FAILED ? "failed" : outcome, nanos / 1e6, query.limitedSql()));
        }
    }

    /** Runs a statement that writes. Its count of rows is only logged, because SQL Server can be set to give none. */
    public void update(Query query) throws SQLException {
        logged(
                query,
                () -> {
                    try (PreparedStatement statement =
                            connection.prepareStatement(query.driver().toWrite(query.sql()))) {
                        query.binder().bind(statement);
                        return inTime(statement, statement::executeUpdate);
                    } catch (SQLException e) {
                        throw sorted(query.driver(), e);
                    }
                },
                rows -> Math.max(0, rows));
    }

    /** Runs the work in a transaction, and commits that only if the work returns true. */
    public boolean commitIf(DriverBehavior driver, Step<Boolean> work) throws SQLException {
        boolean autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(false);
        boolean ending = false;
        try {
            boolean commit = work.run();
            ending = true;
            driver.endTransaction(connection, commit);
            return commit;
        } catch (SQLException e) {
            throw sorted(driver, e);
        } finally {
            if (!ending && !connection.isClosed()) {
                driver.endTransaction(connection, false);
            }
            if (!connection.isClosed()) {
                connection.setAutoCommit(autoCommit);
            }
        }
    }

    private Outcome readRows(Query query, RowReader reader) throws SQLException {
        return execute(query, rows -> {
            List<Integer> signature = signatureOf(rows.getMetaData());
            int count = 0;
            while (rows.next()) {
                requireTimeLeft();
                count++;
                if (!reader.read(rows) || count == query.rowLimit()) {
                    return new Outcome(count, false, signature);
                }
            }
            return new Outcome(count, true, signature);
        });
    }

    public <T> List<T> list(Query query, ResultReader<T> eachRow) throws SQLException {
        List<T> values = new ArrayList<>();
        run(query, row -> values.add(eachRow.read(row)));
        return values;
    }

    public <T> T execute(Query query, ResultReader<T> reader) throws SQLException {
        DriverBehavior driver = query.driver();
        if (query.streamedRows() > 0) {
            driver.prepareStreaming(this, timeout);
        }
        try (PreparedStatement statement = connection.prepareStatement(driver.toSend(query.limitedSql(), timeout))) {
            if (query.rowLimit() > 0 && driver.limit(query.rowLimit()).isEmpty()) {
                statement.setMaxRows(query.rowLimit());
            }
            if (query.fetchSize() != 0) {
                statement.setFetchSize(query.fetchSize());
            }
            query.binder().bind(statement);
            return inTime(statement, () -> {
                try (ResultSet rows = statement.executeQuery()) {
                    return reader.read(rows);
                }
            });
        } catch (SQLException e) {
            throw sorted(driver, e);
        }
    }

    private static SQLException sorted(DriverBehavior driver, SQLException failure) {
        return switch (driver.errorKinds().get(failure.getErrorCode())) {
            case TRANSIENT -> new SQLTransientException(failure.getMessage(), failure);
            case CONFIGURATION -> new SQLSyntaxErrorException(failure.getMessage(), "42000", failure);
            case BAD_DATA -> new SQLDataException(failure.getMessage());
            case null -> failure;
        };
    }

    private <T> T inTime(PreparedStatement statement, Step<T> step) throws SQLException {
        try (QueryDeadline started = new QueryDeadline(statement, timeout, this::abort)) {
            deadline = started;
            requireTimeLeft();
            try {
                T result = step.run();
                // Some drivers end a cancelled result as if it were whole.
                requireTimeLeft();
                return result;
            } catch (SQLException | RuntimeException e) {
                requireTimeLeft();
                throw e;
            }
        } finally {
            deadline = null;
        }
    }

    private void requireTimeLeft() throws SQLTimeoutException {
        QueryDeadline current = deadline;
        if (givenUp) {
            throw new SQLTimeoutException("the query was cancelled, because the join stops");
        }
        if (current != null && current.hasExpired()) {
            throw new SQLTimeoutException(
                    "the query was cancelled at the Query Timeout of %,d ms".formatted(timeout.toMillis()));
        }
    }

    /** Whether the connection is lost. Not every driver's errors say so. */
    public boolean isBroken() {
        try {
            return !connection.isValid(Math.clamp(timeout.toSeconds(), 1, Integer.MAX_VALUE));
        } catch (SQLException | RuntimeException | AbstractMethodError e) {
            return false;
        }
    }

    /** Ends the running work, from any thread and without waiting. */
    void giveUp() {
        givenUp = true;
        QueryDeadline current = deadline;
        if (current != null) {
            current.expireNow();
        } else {
            DriverThreads.start("mwjoin-abort", this::abort);
        }
    }

    private void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException | RuntimeException e) {
            // It is closed already, or embedded and without a socket.
        }
    }

    /** As plain SQL, because pgJDBC's own rollback is a prepared statement, which a pooler may have lost. */
    private void endOwnTransaction() throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("ROLLBACK");
        }
        connection.setAutoCommit(true);
    }

    @Override
    public void close() throws SQLException {
        try (connection) {
            if (beganTransaction) {
                endOwnTransaction();
            } else if (!connection.getAutoCommit()) {
                // No lock or snapshot may stay behind where the pool lends connections without autocommit.
                connection.rollback();
            }
            if (formerNetworkTimeout != UNCHANGED) {
                unpooled.setNetworkTimeout(Runnable::run, formerNetworkTimeout);
            }
        }
    }

    /** The types of a result's columns. */
    private static List<Integer> signatureOf(ResultSetMetaData result) throws SQLException {
        List<Integer> signature = new ArrayList<>();
        for (int index = result.getColumnCount(); index > 0; index--) {
            Collections.addAll(
                    signature,
                    result.getColumnType(index),
                    result.getPrecision(index),
                    result.getScale(index),
                    result.isSigned(index) ? 1 : 0);
        }
        return signature;
    }
}
