package io.mwjoin.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.table.lookup.FetchMethod;
import io.mwjoin.table.lookup.Strategy;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class JoinEngineTest {
    @Test
    void aTableThatIsOpenedDuringTheStopLeavesNoThread() throws Exception {
        JoinEngine engine = new JoinEngine(
                EngineDriver.settings(Strategy.SEMI_CONCURRENT, FetchMethod.KEYS),
                1,
                System::nanoTime,
                Thread.ofPlatform().daemon().factory());
        engine.close();
        engine.open(0, FakeTable.of("r", 1).joined());

        assertThat(engine.awaitTermination(Duration.ofSeconds(10))).isTrue();
    }
}
