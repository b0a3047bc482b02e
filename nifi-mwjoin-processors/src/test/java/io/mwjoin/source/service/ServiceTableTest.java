package io.mwjoin.source.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mwjoin.harness.ScriptedLookup;
import io.mwjoin.source.TableRequest;
import io.mwjoin.table.lookup.Source;
import io.mwjoin.table.lookup.TableException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ServiceTableTest {
    @Test
    void aQuickServiceWithLargeAnswersStopsAtTheByteLimit() throws Exception {
        String large = "x".repeat(100_000);
        ScriptedLookup service = new ScriptedLookup(keys -> large);
        TableRequest request = new TableRequest(
                "c",
                TableRequest.Name.parse("c"),
                List.of(),
                false,
                List.of(),
                null,
                TableRequest.RowsPerKey.ONE,
                List.of(),
                List.of(),
                null,
                null,
                ZoneOffset.UTC);
        // The clock stands still, so no number of calls takes too long.
        ServiceConnector connector = new ServiceConnector(
                request,
                service,
                List.of(),
                Map.of(),
                new ServiceConnector.Settings(Duration.ofMinutes(1), 1, 1 << 20, () -> 0, Thread::new),
                warning -> {});
        List<Object> keys =
                IntStream.range(0, 100).<Object>mapToObj(Integer::toString).toList();
        try (Source beforeAnyAnswer = connector.open(connector.describe())) {
            assertThatThrownBy(() -> beforeAnyAnswer.fetch(keys.subList(0, 1), 1))
                    .isInstanceOf(TableException.class);
        }

        try (Source source = connector.open(connector.describe())) {
            assertThat(source.fetch(keys, 250_000).results()).hasSizeBetween(2, 3);
        }
    }
}
