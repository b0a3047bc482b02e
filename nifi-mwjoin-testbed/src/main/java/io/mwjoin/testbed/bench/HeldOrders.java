package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.nifi.Bundle;
import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.processors.SerializedFlowFile;
import io.mwjoin.testbed.system.Machine;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A window join that holds its orders for a day. */
final class HeldOrders implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(20);

    private final NifiServer nifi;
    final MeasuredFlow flow;
    final FlowProcessor join;

    HeldOrders(NifiServer nifi, Map<String, String> properties) throws Exception {
        this.nifi = nifi;
        this.flow = new MeasuredFlow(nifi.client(), "held");
        this.join = flow.appendWindowJoin(Bundle.CURRENT, Map.of("Left Window", "24 hours"))
                .set(properties);
        flow.start();
    }

    void queue(List<SerializedFlowFile> input) throws Exception {
        flow.run(input, 0, Duration.ZERO);
    }

    void joinAll() throws Exception {
        join.start();
        Machine.await("the input to be joined", TIMEOUT, Duration.ofMillis(100), () -> flow.queuedInput() == 0);
    }

    void stop() throws Exception {
        join.stop();
    }

    /** Returns the heap that the stop has freed. */
    long stopAndMeasureHeap() throws Exception {
        long before = nifi.liveHeap().bytes();
        stop();
        return before - nifi.liveHeap().bytes();
    }

    /** Waits until View State shows that so many orders have come. */
    void awaitOrders(int arrived) throws Exception {
        Machine.await("View State", TIMEOUT, Duration.ofMillis(200), () -> Integer.toString(arrived)
                .equals(join.localState().get("left.records")));
    }

    @Override
    public void close() throws IOException {
        try {
            flow.remove();
        } catch (Exception e) {
            throw new IOException("A flow could not be removed", e);
        }
    }
}
