package io.mwjoin.source.jdbc.connection;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How statements have to be run on one database, through its driver. The defaults suit those that have a LIMIT clause. */
public interface DriverBehavior {
    /** What an error means, where its SQLState does not say so or says otherwise. */
    enum ErrorKind {
        /** A timeout, a lock or a lack of resources. */
        TRANSIENT,
        /** A name, the syntax or the user's rights. */
        CONFIGURATION,
        /** A value in some row. */
        BAD_DATA
    }

    /** By the vendor's error code. */
    default Map<Integer, ErrorKind> errorKinds() {
        return Map.of();
    }

    /** The clause that is appended to a query to limit its rows. Where it is empty, {@link java.sql.Statement#setMaxRows} is used instead. */
    default String limit(int rows) {
        return " LIMIT " + rows;
    }

    /** The query as it is sent: for instance with its timeout written in, where the server enforces that by itself. */
    default String toSend(String query, Duration timeout) {
        return query;
    }

    /** A statement that writes, as it is sent. */
    default String toWrite(String statement) {
        return statement;
    }

    /** The fetch size for a result that may be held whole, of at most this many rows. Zero leaves the driver's own. */
    default int wholeFetchSize(int rows) {
        return 0;
    }

    /** The fetch size that makes the driver hold about this many rows at a time. */
    default int streamingFetchSize(int rows) {
        return rows;
    }

    /** Is called before a result is streamed. Some drivers stream only in a transaction, or cannot cancel between two batches. */
    default void prepareStreaming(BorrowedConnection borrowed, Duration timeout) throws SQLException {}

    default void endTransaction(Connection connection, boolean commit) throws SQLException {
        if (commit) {
            connection.commit();
        } else {
            connection.rollback();
        }
    }

    /** One is enough where the second of two open inserts of a key waits for the first. */
    default int insertAttempts() {
        return 1;
    }

    static Map<Integer, ErrorKind> codes(ErrorKind kind, int... codes) {
        return IntStream.of(codes).boxed().collect(Collectors.toUnmodifiableMap(code -> code, code -> kind));
    }
}
