package io.mwjoin.testbed.databasetests;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Database;
import io.mwjoin.harness.JoinRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.EnumSource;

@EnumSource(names = {"MYSQL", "MARIADB"})
class LoadingZoneTest extends OnDatabases {
    @Test
    void nativeTimesWarnOfAPoolThatWouldShiftThemOnTheirWayBack() {
        JvmZone.set("GMT+05:30");
        database.sql(
                "CREATE TABLE t (id INT PRIMARY KEY, paid TIMESTAMP NULL, due DATETIME);\nINSERT INTO t (id) VALUES (1)");
        String properties = "t = /k\nTime Values = NATIVE";
        String zoned = database.url() + (database.url().contains("?") ? "&" : "?");
        String remedy = "forceConnectionTimeZoneToSession=true";
        try (JoinRunner join = new JoinRunner(
                new Database(kind, zoned + remedy.replace("true", "false"), database.user()), properties)) {
            assertThat(join.join("[{k: 1}]")).hasSize(1);
            assertThat(join.bulletins())
                    .singleElement()
                    .asString()
                    .contains("'paid'", remedy)
                    .doesNotContain("'due'");
            assertThat(join.verify().get("t: time zone")).startsWith("FAILED");
        }
        try (JoinRunner join = new JoinRunner(new Database(kind, zoned + remedy, database.user()), properties)) {
            assertThat(join.join("[{k: 1}]")).hasSize(1);
            assertThat(join.bulletins()).isEmpty();
        }
    }
}
