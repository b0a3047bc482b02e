package io.mwjoin.testbed.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.testbed.bench.Variant.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChartTest {
    private static final Pattern LEGEND_COLOUR = Pattern.compile("r='5' fill='(#\\w+)'");
    private static final Map<String, Samples> ONE_POINT = Map.of("1", new Samples(List.of(100.0)));

    private final Chart chart = new Chart("Tables", "Records/s", List.of("1"), true);

    @TempDir
    Path folder;

    @Test
    void theLegendLeavesOutAFlowThatDidNotRun() throws IOException {
        chart.add("Flink", Map.of());
        chart.add("mwjoin", ONE_POINT);

        assertThat(svg()).contains("mwjoin").doesNotContain("Flink");
    }

    @Test
    void eachFlowHasAColourOfItsOwn() throws IOException {
        for (Kind kind : Kind.values()) {
            chart.add(kind.label, ONE_POINT);
        }

        assertThat(LEGEND_COLOUR.matcher(svg()).results().map(match -> match.group(1)))
                .hasSize(Kind.values().length)
                .doesNotHaveDuplicates();
    }

    private String svg() throws IOException {
        Path file = folder.resolve("chart.svg");
        chart.write(file);
        return Files.readString(file);
    }
}
