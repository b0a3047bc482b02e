package io.mwjoin.testbed.databasetests;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Contents;
import io.mwjoin.harness.Database;
import io.mwjoin.harness.Eventually;
import io.mwjoin.harness.JoinRunner;
import io.mwjoin.harness.ManualTime;
import io.mwjoin.harness.Markdown;
import io.mwjoin.testbed.system.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's recipe for a file, as it stands there. */
class DuckDbRecipeTest {
    @Test
    void givesWhatItShowsFromItsCopy(@TempDir Path folder) throws Exception {
        String section = Stream.of(Files.readString(Project.root().resolve("docs/lookup-services.md"))
                        .split("\n## "))
                .filter(each -> each.startsWith("Join to a file through DuckDB"))
                .findFirst()
                .orElseThrow();
        Path file = Files.writeString(
                folder.resolve("prices.csv"), Markdown.blocks(section, "csv").getFirst());
        List<String> records = Markdown.blocks(section, "json");
        ManualTime time = new ManualTime();
        try (JoinRunner join = new JoinRunner(
                        new Database(Database.Kind.DUCKDB, "jdbc:duckdb:", ""),
                        Markdown.blocks(section, "text").getFirst().replace("/data/prices.csv", file.toString()),
                        time)
                .withoutServices()) {
            join.trigger(1);
            Eventually.holds(() -> {
                time.pass(Duration.ofSeconds(1));
                assertThat(join.figure("price.copy.rows"))
                        .as("%s", join.bulletins())
                        .isEqualTo(2);
            });

            assertThat(join.join(records.getFirst())).isEqualTo(Contents.json(records.getLast()));
            assertThat(join.stopAndGetState()).containsEntry("price.copy.hits", "1");
        }
    }
}
