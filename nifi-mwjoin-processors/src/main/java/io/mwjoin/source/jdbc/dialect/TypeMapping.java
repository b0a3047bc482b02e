package io.mwjoin.source.jdbc.dialect;

import io.mwjoin.source.jdbc.connection.BorrowedConnection;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.types.ColumnType;
import io.mwjoin.types.ValueType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** How the values of a database's types are selected, read and bound. The defaults follow the JDBC specification. */
public interface TypeMapping {
    /** Stands for MySQL's 0000-00-00, which no calendar has. */
    enum ZeroDate {
        VALUE
    }

    /** The true type, where the driver reports another. */
    default ColumnType corrected(ColumnType type) {
        return type;
    }

    /** The type as it is read when it bounds the validity of a row, or some other range. */
    default ColumnType asBound(ColumnType type, boolean ofValidity) {
        return type;
    }

    /** Whether a key that is read from such a column finds the row that it was read from, and the rows that sort with it. */
    default boolean findsOwnRow(ColumnType type) {
        return true;
    }

    default String select(ColumnType type, String quotedName) {
        return quotedName;
    }

    default @Nullable Object read(ResultSet row, int index, ColumnType type) throws SQLException {
        return Transport.JAVA_TIME.read(row, index, type.kind());
    }

    default void bind(PreparedStatement statement, int index, Object value) throws SQLException {
        Transport.JAVA_TIME.bind(statement, index, value);
    }

    /** The placeholder for a value that the column is compared with. */
    default String placeholder(ColumnType type) {
        return "?";
    }

    /** The placeholder for one part of a key. The value may decide its form, but is always bound. */
    default String keyPlaceholder(ColumnType type, Object value) {
        return placeholder(type);
    }

    /** The placeholder for a number in a list or a range. It may lie outside the column's range. */
    default String numberPlaceholder(ColumnType type) {
        return "?";
    }

    /** The placeholder for a value that is inserted into the column. */
    default String insertPlaceholder(ColumnType type) {
        return placeholder(type);
    }

    default boolean canSort(ColumnType type) {
        return type.kind() != ValueType.OTHER;
    }

    /** Whether the column holds only integers, and the database compares and orders them as Java does. */
    default boolean isPlainInteger(ColumnType type) {
        return type.kind().isInteger();
    }

    /** Whether the database finds two of the column's values equal only if they are the same number. */
    default boolean isPlainNumber(ColumnType type) {
        return isPlainInteger(type);
    }

    /** Whether a {@code java.sql.Timestamp} that is written to a column of this kind arrives as another time. */
    default boolean shiftsWhenWritten(BorrowedConnection borrowed, DriverBehavior driver, ValueType kind)
            throws SQLException {
        return false;
    }
}
