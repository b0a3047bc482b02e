package io.mwjoin.source.jdbc.poll;

import io.mwjoin.source.jdbc.connection.Connections;
import io.mwjoin.source.jdbc.connection.Query;
import io.mwjoin.source.jdbc.dialect.Dialect;
import io.mwjoin.source.jdbc.dialect.SelectClauses;
import io.mwjoin.source.jdbc.query.KeyVariants;
import io.mwjoin.source.jdbc.query.TableDescription;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.types.NumberValues;
import io.mwjoin.types.TimeValues;
import io.mwjoin.types.ValueType;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The queries on a table's last-modified column. They ignore the join's filter, since a row may just have left it. */
final class UpdatedRows {
    /** No time zone is further ahead. A later modified time is a mistake or a marker, and must not hide the real ones. */
    private static final Duration MAX_ZONE_OFFSET = Duration.ofHours(15);

    private static final LocalDateTime EARLIEST = LocalDateTime.of(1970, 1, 3, 0, 0);
    private static final BigDecimal SAME_CLOCK_SECONDS = BigDecimal.TWO;
    private static final String MODIFIED_TIME = "mwjoin_stamp";

    /** Modified times are numbers: the column's own, or for a time its seconds since 1970, as if in UTC. */
    record Write(Object key, BigDecimal modifiedTime) {}

    private final TableDescription table;
    private final Dialect dialect;
    private final Column column;
    private final Connections connections;

    UpdatedRows(TableDescription table, Connections connections) {
        this.table = table;
        this.dialect = table.dialect();
        this.column = Objects.requireNonNull(table.updated()).column();
        this.connections = connections;
    }

    boolean columnHoldsTimes() {
        return column.kind().isPointInTime();
    }

    /**
     * The modified times that a write might get at this moment, or none for a numeric column. A time without a zone can be in UTC, in this
     * JVM's zone, in Time Zone or in the database session's.
     */
    List<BigDecimal> currentTimes() throws TableException {
        List<BigDecimal> modifiedTimes = new ArrayList<>();
        if (columnHoldsTimes()) {
            Instant now = Instant.now();
            modifiedTimes.add(seconds(now.atOffset(ZoneOffset.UTC)));
            if (column.kind() == ValueType.TIMESTAMP) {
                modifiedTimes.add(seconds(
                        LocalDateTime.ofInstant(now, ZoneId.systemDefault()).atOffset(ZoneOffset.UTC)));
                modifiedTimes.add(seconds(
                        LocalDateTime.ofInstant(now, table.request().zone()).atOffset(ZoneOffset.UTC)));
                sessionTime().ifPresent(modifiedTimes::add);
            }
        }
        // One zone, read from two clocks, counts once.
        List<BigDecimal> zones = new ArrayList<>();
        for (BigDecimal modifiedTime : modifiedTimes) {
            if (zones.stream()
                    .allMatch(other -> other.subtract(modifiedTime).abs().compareTo(SAME_CLOCK_SECONDS) > 0)) {
                zones.add(modifiedTime);
            }
        }
        return zones;
    }

    /** Whether a database that does not tell its session's time may be further ahead than {@link #currentTimes}. */
    boolean presentIsUncertain() {
        return column.kind() == ValueType.TIMESTAMP
                && dialect.syntax().localTimeQuery().isEmpty();
    }

    private Optional<BigDecimal> sessionTime() throws TableException {
        List<BigDecimal> time = new ArrayList<>();
        Optional<String> sql = dialect.syntax().localTimeQuery();
        if (sql.isPresent()) {
            Query query = new Query(dialect.driver(), sql.get(), 0, 0, none -> {});
            connections.use(
                    table.subject(),
                    borrowed -> borrowed.run(
                            query,
                            row -> time.add(
                                    seconds(LocalDateTime.parse(row.getString(1).replace(' ', 'T'))
                                            .atOffset(ZoneOffset.UTC)))));
        }
        return time.stream().findFirst();
    }

    private static BigDecimal seconds(OffsetDateTime time) {
        return TimeValues.seconds(time.toInstant()).setScale(9);
    }

    BigDecimal earliest() {
        return BigDecimal.valueOf(columnHoldsTimes() ? EARLIEST.toEpochSecond(ZoneOffset.UTC) : Long.MIN_VALUE);
    }

    BigDecimal newest() throws TableException {
        return between(earliest(), true, latest(), 1, false).stream()
                .map(Write::modifiedTime)
                .findFirst()
                .orElse(earliest());
    }

    /** The writes since a modified time, newest first. A row whose key no stream can ask for has an empty list as its key. */
    List<Write> since(BigDecimal modifiedTime, boolean inclusive, int most) throws TableException {
        return between(modifiedTime, inclusive, latest(), most, hasSiblings());
    }

    /** As {@link #since}, for a column of times. */
    List<Write> between(BigDecimal first, BigDecimal last, int most) throws TableException {
        return between(first, true, last, most, hasSiblings());
    }

    private boolean hasSiblings() {
        return table.hasTextKey() && !table.unique();
    }

    private static BigDecimal latest() {
        return BigDecimal.valueOf(Instant.now().plus(MAX_ZONE_OFFSET).getEpochSecond());
    }

    /** {@code last} bounds only a column of times. */
    private List<Write> between(
            BigDecimal modifiedTime, boolean inclusive, BigDecimal last, int most, boolean withSiblings)
            throws TableException {
        Query query = new Query(dialect.driver(), sql(inclusive, withSiblings), most, 0, statement -> {
            dialect.types().bind(statement, 1, value(modifiedTime));
            if (columnHoldsTimes()) {
                dialect.types().bind(statement, 2, value(last));
            }
        });
        List<Write> writes = new ArrayList<>();
        connections.use(
                table.subject(),
                borrowed -> borrowed.run(query, row -> {
                    BigDecimal written = Objects.requireNonNullElse(
                            modifiedTime(KeyVariants.readable(dialect, row, 1, column)), modifiedTime);
                    return writes.add(new Write(
                            Objects.requireNonNullElse(KeyVariants.storedKey(table, row, 2), List.of()), written));
                }));
        return writes;
    }

    /**
     * With siblings, the query also finds rows whose keys are equal under the collation, because a new row 'ABC'
     * changes the answer that is cached for 'abc'.
     */
    private String sql(boolean inclusive, boolean withSiblings) {
        List<Column> keys = table.keys();
        String name = dialect.quote(column.name());
        String source = dialect.from(table.table());
        String recent = " FROM " + source + " WHERE " + name + (inclusive ? " >= " : " > ")
                + dialect.types().placeholder(column.type())
                + (columnHoldsTimes()
                        ? " AND " + name + " <= " + dialect.types().placeholder(column.type())
                        : "");
        String select = "SELECT " + dialect.select(column) + " AS " + MODIFIED_TIME;
        String storedKeys = SelectClauses.list(
                keys.size(), "", part -> ", " + dialect.select(keys.get(part)) + " AS mwjoin_stored" + part);
        if (!withSiblings) {
            return select + storedKeys + recent + " ORDER BY " + name + " DESC";
        }
        IntFunction<String> key = part -> dialect.quote(keys.get(part).name());
        return "SELECT " + MODIFIED_TIME + storedKeys + " FROM (" + select
                + SelectClauses.list(
                        keys.size(), "", part -> ", " + key.apply(part) + " AS " + SelectClauses.keyName(part))
                + recent + ") " + SelectClauses.KEYS + " JOIN " + source + " ON "
                + SelectClauses.list(
                        keys.size(), " AND ", part -> key.apply(part) + " = " + SelectClauses.keyName(part))
                + " ORDER BY " + MODIFIED_TIME + " DESC";
    }

    private static @Nullable BigDecimal modifiedTime(@Nullable Object value) {
        return switch (value) {
            case LocalDateTime time -> modifiedTime(time.atOffset(ZoneOffset.UTC));
            case OffsetDateTime time -> seconds(time);
            case null, default -> NumberValues.of(value);
        };
    }

    private Object value(BigDecimal modifiedTime) {
        if (!columnHoldsTimes()) {
            return modifiedTime;
        }
        OffsetDateTime time = Instant.ofEpochSecond(
                        modifiedTime.longValue(),
                        modifiedTime.remainder(BigDecimal.ONE).movePointRight(9).longValue())
                .atOffset(ZoneOffset.UTC);
        return column.kind() == ValueType.INSTANT ? time : time.toLocalDateTime();
    }
}
