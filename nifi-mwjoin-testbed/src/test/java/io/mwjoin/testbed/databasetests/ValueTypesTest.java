package io.mwjoin.testbed.databasetests;

import static io.mwjoin.harness.Contents.json;
import static io.mwjoin.harness.JoinRunner.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.mwjoin.harness.Contents;
import io.mwjoin.harness.Database;
import io.mwjoin.harness.Format;
import io.mwjoin.harness.JoinRunner;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Every ordinary column type arrives exactly, through each writer, in any JVM time zone. */
class ValueTypesTest extends OnEveryDatabase {
    /** On each line: a type, a literal, and what has to arrive. */
    private static final String EVERYWHERE = """
            SMALLINT | -32768 | -32768
            INT | 0 | 0
            BIGINT | -9223372036854775808 | -9223372036854775808
            DECIMAL(38, 10) | 1234567890123456789012345678.0123456789 | 1234567890123456789012345678.0123456789
            DECIMAL(12, 10) | 0.00000001 | 0.0000000100
            DECIMAL(10, 0) | 42 | 42
            DOUBLE PRECISION | 0.30000000000000004 | 0.30000000000000004
            VARCHAR(20) | 'a,"b" ☃ 😀' | a,"b" ☃ 😀
            TEXT | 'long' | long
            DATE | '2024-02-29' | 2024-02-29
            DATE | '1000-01-01' | 1000-01-01
            DATE | '9999-12-31' | 9999-12-31
            TIME(6) | '23:59:58.123456' | 23:59:58.123456
            """;

    private static final String MYSQL_FAMILY = """
            TINYINT(1) | 7 | 7
            TINYINT UNSIGNED | 200 | 200
            SMALLINT UNSIGNED | 65535 | 65535
            MEDIUMINT UNSIGNED | 16777215 | 16777215
            FLOAT | 1.2345678 | 1.2345678
            BIT(1) | 1 | true
            BIT(64) | 18446744073709551615 | 18446744073709551615
            YEAR | 2155 | 2155
            TIME | '-838:59:59' | -838:59:59
            DATETIME(6) | '2024-03-10 02:30:00.123456' | 2024-03-10 02:30:00.123456
            DATETIME | '1000-01-01 00:00:00' | 1000-01-01 00:00:00
            TIMESTAMP(6) NULL | FROM_UNIXTIME(1730611800.000001) | 2024-11-03T05:30:00.000001+00:00
            ENUM('x', 'y') | 'y' | y
            SET('x', 'y') | 'y,x' | x,y
            JSON | '{"a": 1}' | {"a": 1}
            BLOB | X'00ff' | 0x00ff
            """;
    private static final String STANDARD = """
            BOOLEAN | FALSE | false
            REAL | 1.2345678 | 1.2345678
            UUID | '123e4567-e89b-12d3-a456-426614174000' | 123e4567-e89b-12d3-a456-426614174000
            TIMESTAMP | '2024-03-10 02:30:00.123456' | 2024-03-10 02:30:00.123456
            TIMESTAMP WITH TIME ZONE | '2024-11-03 05:30:00.000001+00' | 2024-11-03T05:30:00.000001+00:00
            """;
    private static final String POSTGRES = """
            NUMERIC | 0.12345678901234567890123 | 0.12345678901234567890123
            MONEY | 1234.5 | 1234.50
            BYTEA | '\\x00ff' | 0x00ff
            BIT(3) | B'101' | 101
            JSONB | '{"a": 1}' | {"a": 1}
            INT[] | '{1,NULL}' | {1,NULL}
            INTERVAL | '1 day' | 1 day
            INET | '::1' | ::1/128
            TIMETZ | '10:00:00+02' | 10:00:00+02
            TIMESTAMP | 'infinity' | infinity
            TIMESTAMPTZ | '-infinity' | -infinity
            """;
    private static final String H2 = """
            TINYINT | -128 | -128
            DECFLOAT | 1.5 | 1.5
            BLOB | X'00ff' | 0x00ff
            JSON | JSON '{"a": 1}' | {"a":1}
            """;

    private static final String DUCKDB = """
            UTINYINT | 200 | 200
            UINTEGER | 4294967295 | 4294967295
            UBIGINT | 18446744073709551615 | 18446744073709551615
            HUGEINT | 170141183460469231731687303715884105727 | 170141183460469231731687303715884105727
            BLOB | '\\x00\\xff' | 0x00ff
            ENUM('x', 'y') | 'y' | y
            JSON | '{"a": 1}' | {"a": 1}
            INT[] | [1, NULL] | [1, NULL]
            INTERVAL | '1 day' | 1 day
            """;

    /** Its times are text, and its decimals are floating-point numbers. */
    private static final String SQLITE = """
            INTEGER | 1700000000000 | 1700000000000
            BIGINT | -9223372036854775808 | -9223372036854775808
            DECIMAL(10, 2) | 1234.56 | 1234.56
            REAL | 0.30000000000000004 | 0.30000000000000004
            VARCHAR(20) | 'a,"b" ☃ 😀' | a,"b" ☃ 😀
            BOOLEAN | FALSE | false
            BLOB | X'00ff' | 0x00ff
            DATE | '1000-01-01' | 1000-01-01
            TIMESTAMP | '2024-03-10T02:30:00.120' | 2024-03-10T02:30:00.120
            UUID | '123e4567-e89b-12d3-a456-426614174000' | 123e4567-e89b-12d3-a456-426614174000
            """;

    private List<String[]> createEveryType() {
        String types =
                switch (kind) {
                    case SQLITE -> SQLITE;
                    case DUCKDB -> EVERYWHERE.replace("TIME(6)", "TIME") + STANDARD + DUCKDB;
                    default -> EVERYWHERE + pick(MYSQL_FAMILY, STANDARD + POSTGRES, STANDARD + H2);
                };
        List<String[]> cases = types.lines().map(line -> line.split(" \\| ")).toList();
        database.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, %s);\nINSERT INTO t VALUES (1, %s);\nINSERT INTO t (id) VALUES (2)"
                        .formatted(
                                IntStream.range(0, cases.size())
                                        .mapToObj(index -> "c" + index + " " + cases.get(index)[0])
                                        .collect(Collectors.joining(", ")),
                                cases.stream().map(each -> each[1]).collect(Collectors.joining(", "))));
        return cases;
    }

    @Test
    void everyTypeArrivesExactlyAndSoDoesNull() {
        List<String[]> cases = createEveryType();
        SoftAssertions softly = new SoftAssertions();
        for (String zoneId : List.of("UTC", "America/New_York", "Pacific/Kiritimati")) {
            JvmZone.set(zoneId);
            for (Format writer : Format.values()) {
                JoinRunner join = runner("t = /k\nCache Expiration = 0 secs").writer(writer);
                // A driver may change to binary transfer after a statement's first few runs.
                for (int run = 0; run < (zoneId.equals("UTC") ? 7 : 1); run++) {
                    JsonNode joined = join.join("[{k: 1}, {k: 2}]");
                    for (int index = 0; index < cases.size(); index++) {
                        String expected = cases.get(index)[2];
                        softly.assertThat(column(joined, (writer == Format.CSV ? "/t_c" : "/t/c") + index))
                                .as("%s through %s in %s", cases.get(index)[0], writer, zoneId)
                                .containsExactly(
                                        writer == Format.JSON && expected.equals("0x00ff") ? "[0,-1]" : expected,
                                        writer == Format.CSV ? "" : null);
                    }
                }
                softly.assertThat(join.bulletins()).isEmpty();
            }
        }
        softly.assertAll();
    }

    @Test
    void aQueryGivesEveryTypeAsItsTableDoes() {
        createEveryType();
        String keys = "[{k: 1}, {k: 2}]";
        assertThat(runner("t.on.id = /k\nt.query = SELECT t.* FROM t JOIN t o ON o.id = t.id")
                        .join(keys))
                .isEqualTo(runner("t = /k").join(keys));
    }

    @Test
    void aQueryMayGroup() {
        database.sql("CREATE TABLE t (k INT, v INT);\nINSERT INTO t VALUES (1, 2), (1, 3), (2, NULL)");
        JsonNode joined = runner(
                        "t.on.k = /k\nt.query = SELECT k, COUNT(*) AS n, SUM(v) AS total FROM t GROUP BY k ORDER BY k; ")
                .join("[{k: 1}, {k: 2}, {k: 3}]");
        assertThat(column(joined, "/t/n")).containsExactly("2", "1");
        assertThat(column(joined, "/t/total")).containsExactly("5", null);
    }

    @Test
    void aDirectFormatHoldsEveryTypeExactly() throws Exception {
        List<String[]> cases = createEveryType();
        JvmZone.set("America/New_York");
        SoftAssertions softly = new SoftAssertions();
        for (Format format : Format.values()) {
            JoinRunner join =
                    runner("t = /k\nResult Layout = FLAT\nTime Values = NATIVE").direct(format);
            JsonNode joined = (switch (format) {
                        case JSON -> join.send("[{\"k\": 1}, {\"k\": 2}]");
                        case CSV -> join.send("k\n1\n2\n");
                        case AVRO ->
                            join.send(Contents.toAvro(
                                    "{type: 'record', name: 'r', fields: [{name: 'k', type: 'int'}]}",
                                    "[{k: 1}, {k: 2}]"));
                    })
                    .records("success");
            for (int index = 0; index < cases.size(); index++) {
                softly.assertThat(column(joined, "/t_c" + index))
                        .as("%s as %s", cases.get(index)[0], format)
                        .containsExactly(directly(cases.get(index)[2], format), format == Format.CSV ? "" : null);
            }
            softly.assertThat(join.bulletins())
                    .filteredOn(bulletin -> !bulletin.contains("PutDatabaseRecord would shift them"))
                    .allMatch(bulletin -> format == Format.AVRO && bulletin.contains("infinity"))
                    .hasSize(format == Format.AVRO && kind == Database.Kind.POSTGRESQL ? 2 : 0);
        }
        softly.assertAll();
    }

    /** Avro has types of its own for timestamps, which have no infinity. */
    private static String directly(String expected, Format format) {
        if (format != Format.AVRO) {
            return format == Format.JSON && expected.equals("0x00ff") ? "[0,-1]" : expected;
        }
        return switch (expected) {
            case "infinity" -> "9999-12-31T00:00";
            case "-infinity" -> "0001-01-01T00:00:00Z";
            default ->
                expected.matches("[\\d-]{10} .*")
                        ? LocalDateTime.parse(expected.replace(' ', 'T')).toString()
                        : expected.replace("+00:00", "Z");
        };
    }

    @Test
    void namesThatAvroCannotCarryAreMapped() {
        database.sql("""
                CREATE TABLE t (id INT PRIMARY KEY, "unit price" INT, unit_price INT, "2nd" INT, "größe" INT);
                INSERT INTO t VALUES (1, 2, 3, 4, 5)""".replace('"', isMySqlFamily() ? '`' : '"'));
        assertThat(runner("t = /k").writer(Format.AVRO).join("[{k: 1}]"))
                .isEqualTo(json("[{k: 1, t: {id: 1, unit_price_2: 2, unit_price: 3, _2nd: 4, größe: 5}}]"));
    }

    @Test
    void oneUnreadableRowFailsOnlyTheFlowFilesThatNeedIt() {
        if (kind == Database.Kind.DUCKDB) {
            database.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, v DATE);\nINSERT INTO t VALUES (1, NULL), (2, '0044-03-15 (BC)'), (3, NULL)");
            assertOnlyKeyTwoFails("t");
            database.sql(
                    "CREATE VIEW casts AS SELECT id, CAST(CASE WHEN id = 2 THEN 'x' ELSE '1' END AS INT) AS v FROM t");
            assertOnlyKeyTwoFails("casts");
            return;
        }
        database.sql(pick(
                "SET sql_mode = 'ALLOW_INVALID_DATES';\nCREATE TABLE t (id INT PRIMARY KEY, v DATE);\nINSERT INTO t VALUES (1, NULL), (2, '2024-02-31'), (3, NULL)",
                "CREATE TABLE t (id INT PRIMARY KEY, v NUMERIC(5));\nINSERT INTO t VALUES (1, 1), (2, 'NaN'), (3, 1)",
                "CREATE TABLE t (id INT PRIMARY KEY, v DECFLOAT);\nINSERT INTO t VALUES (1, 1), (2, 'NaN'), (3, 1)"));
        assertOnlyKeyTwoFails("t");
        if (kind == Database.Kind.POSTGRESQL || kind == Database.Kind.H2) {
            database.sql("CREATE VIEW ratios AS SELECT id, 1 / (id - 2) AS v FROM t");
            assertOnlyKeyTwoFails("ratios");
        }
    }

    @Test
    void anUnreadableBoundFailsOnlyTheFlowFilesThatItsRowMayFit() {
        assumeTrue(kind != Database.Kind.DUCKDB);
        String numbers =
                "CREATE TABLE t (id INT, low %s, high %1$s);\nINSERT INTO t VALUES (1, 1, 9), (2, 100, 'Infinity'), (3, 50, 999)";
        database.sql(pick(
                "SET sql_mode = 'ALLOW_INVALID_DATES';\nCREATE TABLE t (id INT, low DATE, high DATE);\nINSERT INTO t VALUES (1, '2024-01-01', '2024-01-09'), (2, '2024-02-01', '2024-02-31'), (3, '2024-01-20', '2024-12-31')",
                numbers.formatted("NUMERIC"),
                numbers.formatted("DECFLOAT")));
        String inFirst = pick("{\"k\": \"2024-01-05\"}", "{\"k\": 5}", "{\"k\": 5}");
        String inSecond = pick("{\"k\": \"2024-02-05\"}", "{\"k\": 500}", "{\"k\": 500}");
        for (String search : List.of(
                "t.in.range = /k\nt.range = low, high", "t.as.of = /k\nt.valid.from = low\nt.valid.to = high")) {
            JoinRunner join = runner(search + "\nt.columns = id").send(inFirst, inSecond);
            assertThat(join.error()).contains("cannot be read");
            join.only("failure").assertContentEquals(inSecond);
            assertThat(join.only("success").getContent()).contains("{\"id\":1}");
        }
    }

    private void assertOnlyKeyTwoFails(String table) {
        for (String method : List.of("KEYS", "PAGE")) {
            JoinRunner join = runner("t.on.id = /k\nt.table = " + table + "\nFetch Method = " + method)
                    .send("{\"k\": 1}", "{\"k\": 2}", "{\"k\": 3}");
            assertThat(join.error()).contains("row for key 2");
            assertThat(join.flowFiles("success")).hasSize(2);
        }
    }
}
