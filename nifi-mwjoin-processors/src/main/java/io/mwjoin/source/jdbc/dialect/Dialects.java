package io.mwjoin.source.jdbc.dialect;

import static io.mwjoin.source.jdbc.dialect.TypeRule.all;
import static io.mwjoin.source.jdbc.dialect.TypeRule.named;
import static io.mwjoin.source.jdbc.dialect.TypeRule.where;
import static io.mwjoin.types.ValueType.DATE;
import static io.mwjoin.types.ValueType.DECIMAL;
import static io.mwjoin.types.ValueType.INSTANT;
import static io.mwjoin.types.ValueType.INT;
import static io.mwjoin.types.ValueType.LONG;
import static io.mwjoin.types.ValueType.TEXT;
import static io.mwjoin.types.ValueType.TIME;
import static io.mwjoin.types.ValueType.TIMESTAMP;
import static io.mwjoin.types.ValueType.UNSIGNED_LONG;
import static io.mwjoin.types.ValueType.UUID;

import io.mwjoin.source.jdbc.catalog.Catalog.Trust;
import io.mwjoin.source.jdbc.connection.DriverBehavior.ErrorKind;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/** Picks a database's dialect by the product's name. Most are standard SQL with a few rules. */
public final class Dialects {
    /** Through PostgreSQL's driver, Redshift calls itself PostgreSQL 8, and lacks most of what that dialect uses. */
    private static final int FIRST_KNOWN_POSTGRES = 9;

    private static final int DIGITS_THAT_FIT_A_LONG = 18;

    /** A bare parameter would get the column's own type, and a key that does not fit it would raise an error. */
    private static final TypeRule WIDE_INTEGERS = all(INT, LONG, UNSIGNED_LONG).boundAs("CAST(? AS BIGINT)");

    private static final Dialect SQL_SERVER = new StandardDialect(Trust.ENFORCED)
            .types(
                    Transport.JAVA_TIME,
                    // The server raises an error for text that is no UUID, which has to be a plain miss.
                    named("uniqueidentifier").is(UUID),
                    named("datetimeoffset").is(INSTANT),
                    // The driver sends text as Unicode, for which the server converts a narrow column and cannot use
                    // its index.
                    // The database's code page may lack any character but ASCII.
                    named("varchar|char")
                            .keysBoundAs(
                                    "CAST(? AS VARCHAR(8000))",
                                    key -> isText(key, 8000) && StringUtils.isAsciiPrintable(key.toString())),
                    // The driver sends a datetime2, in which .003 is not the column's .00333.
                    named("datetime")
                            .boundAs("CAST(? AS DATETIME)")
                            .keysBoundAs("CAST(? AS DATETIME)", Dialects::isSqlServerDatetime))
            // The driver does not say that an index is filtered. Editions 6 and 11 are warehouses, which enforce no
            // key.
            .uniqueIndexes("""
                    SELECT i.name, c.name FROM sys.indexes i
                    JOIN sys.index_columns ic ON ic.object_id = i.object_id AND ic.index_id = i.index_id
                    JOIN sys.columns c ON c.object_id = ic.object_id AND c.column_id = ic.column_id
                    WHERE i.object_id = OBJECT_ID(?) AND i.is_unique = 1 AND i.has_filter = 0 AND i.is_disabled = 0
                    AND ic.key_ordinal > 0 AND CAST(SERVERPROPERTY('EngineEdition') AS INT) NOT IN (6, 11)""")
            // A lock that was waited for too long.
            .errors(ErrorKind.TRANSIENT, 1222)
            .build();

    private static final Dialect ORACLE = new StandardDialect(Trust.ENFORCED)
            .types(
                    Transport.JAVA_TIME,
                    named("TIMESTAMP WITH (LOCAL )?TIME ZONE").is(INSTANT),
                    // It has seconds. Beside a TIMESTAMP the column would be converted, and its index not used.
                    named("DATE").is(TIMESTAMP, 0).boundAs("CAST(? AS DATE)"),
                    // Oracle ignores padding only where both sides are of fixed width, and the driver binds a VARCHAR2.
                    named("CHAR").keysBoundAs("CAST(? AS CHAR(2000))", key -> true),
                    named("NCHAR").keysBoundAs("CAST(TO_NCHAR(?) AS NCHAR(1000))", key -> true))
            // "Invalid number" has the SQLState of a syntax error.
            .errors(ErrorKind.BAD_DATA, 1722)
            .build();

    /** Also Derby, whose driver lacks the {@code java.time} classes. Db2's throws for a null in them. */
    private static final Dialect DB2 = new StandardDialect(Trust.ENFORCED)
            .types(
                    Transport.CALENDAR,
                    WIDE_INTEGERS,
                    all(TEXT).keysBoundAs("CAST(? AS VARCHAR(32672))", key -> isText(key, 32_672 / 3)))
            .build();

    /** Its driver would move a date from before 1582. */
    private static final Dialect HSQL = new StandardDialect(Trust.ENFORCED)
            .types(
                    Transport.LOCAL_TEXT_IN,
                    WIDE_INTEGERS,
                    all(DATE).boundAs("CAST(CAST(? AS VARCHAR(40)) AS DATE)"),
                    all(TIMESTAMP).boundAs("CAST(CAST(? AS VARCHAR(40)) AS TIMESTAMP(9))"))
            .build();

    /** Its driver has no {@code java.time} classes, and prints times in the session's formats. 'AUTO' recognises ISO text in any session. */
    private static final Dialect SNOWFLAKE = new StandardDialect(Trust.NO_INDEXES)
            .types(
                    Transport.TEXT,
                    named("TIMESTAMPL?TZ").is(INSTANT),
                    // The driver calls every number without a fraction a BIGINT.
                    where(type -> type.kind().isInteger()
                                    && type.name().equals("NUMBER")
                                    && type.precision() > DIGITS_THAT_FIT_A_LONG)
                            .is(DECIMAL),
                    all(DATE).selectedAs("TO_VARCHAR(%s, 'YYYY-MM-DD')").boundAs("TO_DATE(?, 'AUTO')"),
                    all(TIME).selectedAs("TO_VARCHAR(%s, 'HH24:MI:SS.FF')"),
                    all(TIMESTAMP)
                            .selectedAs("TO_VARCHAR(%s, 'YYYY-MM-DD HH24:MI:SS.FF9')")
                            .boundAs("TO_TIMESTAMP_NTZ(?, 'AUTO')"),
                    all(INSTANT)
                            .selectedAs("TO_VARCHAR(%s, 'YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM')")
                            .boundAs("TO_TIMESTAMP_TZ(?, 'AUTO')"))
            .build();

    /** Its driver lacks most {@code java.time} classes, and gives every timestamp the scale 0. */
    private static final Dialect TRINO = new StandardDialect(Trust.NO_INDEXES)
            .types(
                    Transport.TEXT,
                    named("uuid").is(UUID).boundAs("CAST(? AS UUID)"),
                    all(TIMESTAMP, INSTANT)
                            .corrected(type -> type.as(
                                    type.kind(),
                                    NumberUtils.toInt(StringUtils.substringBetween(type.name(), "(", ")"), 6))),
                    all(DATE, TIMESTAMP, INSTANT).selectedAs("to_iso8601(%s)"),
                    all(DATE).boundAs("CAST(? AS DATE)"),
                    all(TIMESTAMP).boundAs("CAST(? AS TIMESTAMP(9))"),
                    all(INSTANT).boundAs("from_iso8601_timestamp_nanos(?)"))
            .build();

    private static final Dialect CLICKHOUSE = new StandardDialect(Trust.NO_INDEXES)
            .quoting(identifier -> '`' + identifier.replace("\\", "\\\\").replace("`", "\\`") + '`')
            .types(
                    Transport.JAVA_TIME,
                    named(inClickHouseWrappers("UUID")).is(UUID),
                    // These hold instants. As local times, the driver would read them in the column's zone and bind
                    // them in the JVM's.
                    named(inClickHouseWrappers("DateTime64\\(.*\\)")).is(INSTANT),
                    // Beside the driver's nanoseconds, the column's index would not be used.
                    named(inClickHouseWrappers("DateTime(32)?(\\(.*\\))?"))
                            .is(INSTANT)
                            .boundAs("toDateTime(?)")
                            .keysBoundAs("toDateTime(?)", Dialects::isClickHouseDateTime))
            // An ORDER BY straight after a union would sort only its last branch.
            .sortableUnion("SELECT * FROM (%s)")
            // Half of max_query_size, because the driver writes the values into the text.
            .maxStatementBytes(128 << 10)
            // Every error has the SQLState of bad data. These are timeouts, limits, quotas and lost replicas.
            .errors(
                    ErrorKind.TRANSIENT,
                    159,
                    160,
                    173,
                    201,
                    202,
                    203,
                    209,
                    210,
                    241,
                    279,
                    369,
                    373,
                    394,
                    425,
                    439,
                    473,
                    999)
            // Unknown names and missing rights.
            .errors(ErrorKind.CONFIGURATION, 16, 46, 47, 48, 60, 81, 192, 193, 194, 195, 291, 497, 516)
            .build();

    private static final Dialect REDSHIFT = new StandardDialect(Trust.NO_INDEXES)
            .types(new PostgresTypes.OfRedshift())
            .driver(new PostgresDialect.StreamingInTransaction())
            .build();

    /** A table has changed if its dialect is another instance. */
    private static final Map<String, Dialect> MADE = new ConcurrentHashMap<>();

    private Dialects() {}

    public static Dialect of(DatabaseMetaData metadata) throws SQLException {
        String product = metadata.getDatabaseProductName().toLowerCase(Locale.ROOT);
        // Db2 adds its platform, as in DB2/LINUXX8664.
        return switch (StringUtils.substringBefore(product, '/')) {
            case "mysql", "mariadb" -> {
                boolean server = metadata.getDatabaseProductVersion().contains("MariaDB");
                boolean driver = metadata.getDriverName().contains("MariaDB");
                yield MADE.computeIfAbsent("mysql " + server + " " + driver, unused -> MySqlDialect.of(server, driver));
            }
            case "postgresql" ->
                metadata.getDatabaseMajorVersion() >= FIRST_KNOWN_POSTGRES ? PostgresDialect.INSTANCE : REDSHIFT;
            case "redshift" -> REDSHIFT;
            case "h2" -> H2Dialect.INSTANCE;
            case "sqlite" -> SqliteDialect.INSTANCE;
            case "duckdb" -> DuckDbDialect.INSTANCE;
            case "microsoft sql server" -> SQL_SERVER;
            case "oracle" -> ORACLE;
            case "db2", "db2 udb for as", "apache derby" -> DB2;
            case "hsql database engine" -> HSQL;
            case "snowflake" -> SNOWFLAKE;
            case "trino" -> TRINO;
            case "clickhouse" -> CLICKHOUSE;
            default ->
                MADE.computeIfAbsent(
                        metadata.getIdentifierQuoteString().strip(), mark -> new StandardDialect(Trust.UNPROVEN)
                                .quoting(identifier -> SqlSyntax.quoted(identifier, mark))
                                .build());
        };
    }

    private static boolean isText(Object key, int maxLength) {
        return key instanceof String text && text.length() <= maxLength;
    }

    /** It starts in 1753, and has steps of 1/300 of a second. A cast would round any other time to a neighbour, or raise an error. */
    private static boolean isSqlServerDatetime(Object key) {
        return key instanceof LocalDateTime time
                && time.getYear() >= 1753
                && Set.of(0, 3, 7).contains(time.get(ChronoField.MILLI_OF_SECOND) % 10);
    }

    /** It counts seconds in 32 bits, and a conversion would wrap any other time round. */
    private static boolean isClickHouseDateTime(Object key) {
        return key instanceof OffsetDateTime time && time.toEpochSecond() >>> Integer.SIZE == 0;
    }

    private static String inClickHouseWrappers(String name) {
        return "(LowCardinality\\(|Nullable\\()*" + name + "\\)*";
    }
}
