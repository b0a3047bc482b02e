package io.mwjoin.source.jdbc.dialect;

import io.mwjoin.source.jdbc.connection.BorrowedConnection;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.source.jdbc.connection.Query;
import io.mwjoin.types.ColumnType;
import io.mwjoin.types.ValueType;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MySQL and MariaDB. Times travel as text or seconds, which no option in the user's URL can shift. */
final class MySqlTypes implements TypeMapping {
    @Override
    public String select(ColumnType type, String name) {
        return switch (type.name()) {
            case "date", "time", "datetime" -> "CAST(" + name + " AS CHAR)";
            case "timestamp" -> "UNIX_TIMESTAMP(" + name + ")";
            case "year", "bit" -> "CAST(" + name + " AS UNSIGNED)";
            // As a FLOAT, the server would send six digits only.
            case "float" -> name + " + 0e0";
            default -> name;
        };
    }

    @Override
    public @Nullable Object read(ResultSet row, int index, ColumnType type) throws SQLException {
        return switch (type.kind()) {
            case DATE, TIMESTAMP -> localTime(row.getString(index), type.kind());
            case INSTANT -> instant(row.getBigDecimal(index));
            default -> TypeMapping.super.read(row, index, type);
        };
    }

    private static @Nullable Object localTime(@Nullable String text, ValueType type) {
        if (text == null) {
            return null;
        }
        if (text.startsWith("00", "yyyy-".length()) || text.startsWith("00", "yyyy-MM-".length())) {
            return ZeroDate.VALUE;
        }
        return type == ValueType.DATE ? LocalDate.parse(text) : LocalDateTime.parse(text.replace(' ', 'T'));
    }

    private static @Nullable Object instant(@Nullable BigDecimal seconds) {
        if (seconds == null) {
            return null;
        }
        return seconds.signum() == 0
                ? ZeroDate.VALUE
                : Instant.ofEpochSecond(0, seconds.movePointRight(9).longValueExact())
                        .atOffset(ZoneOffset.UTC);
    }

    @Override
    public void bind(PreparedStatement statement, int index, Object value) throws SQLException {
        Transport.TEXT.bind(
                statement,
                index,
                value instanceof OffsetDateTime time
                        ? BigDecimal.valueOf(time.toEpochSecond()).add(BigDecimal.valueOf(time.getNano() / 1000, 6))
                        : value);
    }

    /** The parameter for a value as {@link #bind} gives it. */
    static String parameter(ColumnType type) {
        return switch (type.kind()) {
            case DATE -> "CAST(? AS DATE)";
            case TIMESTAMP -> "CAST(? AS DATETIME(6))";
            case INSTANT -> "CAST(? AS DECIMAL(20, 6))";
            case BINARY -> "CAST(? AS BINARY)";
            default -> "?";
        };
    }

    @Override
    public String placeholder(ColumnType type) {
        return type.kind() == ValueType.INSTANT ? "FROM_UNIXTIME(" + parameter(type) + ")" : parameter(type);
    }

    @Override
    public boolean isPlainInteger(ColumnType type) {
        return type.kind().isInteger() && type.name().endsWith("int");
    }

    /** The drivers send a time as text in one zone, which the server reads in the session's. */
    @Override
    public boolean shiftsWhenWritten(BorrowedConnection borrowed, DriverBehavior driver, ValueType type)
            throws SQLException {
        if (type != ValueType.INSTANT && type != ValueType.TIMESTAMP) {
            return false;
        }
        String seconds = type == ValueType.INSTANT ? "UNIX_TIMESTAMP(?)" : "TIMESTAMPDIFF(SECOND, '1970-01-01', ?)";
        for (String winterOrSummer : List.of("2025-01-15 12:00:00", "2025-07-15 12:00:00")) {
            Timestamp time = Timestamp.valueOf(winterOrSummer);
            long expected = type == ValueType.INSTANT
                    ? time.toInstant().getEpochSecond()
                    : time.toLocalDateTime().toEpochSecond(ZoneOffset.UTC);
            Query query = new Query(driver, "SELECT " + seconds, 0, 0, statement -> statement.setTimestamp(1, time));
            if (borrowed.list(query, row -> row.getLong(1)).getFirst() != expected) {
                return true;
            }
        }
        return false;
    }
}
