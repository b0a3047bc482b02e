package io.mwjoin.windowjoin.flow;

import io.mwjoin.clock.TimeService;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.exchange.WaitTimers;
import io.mwjoin.windowjoin.input.QueuedInputs;
import io.mwjoin.windowjoin.output.WindowJoinOutputs;
import io.mwjoin.windowjoin.state.JoinState;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/** How records get from the queues into one {@link JoinState}, and its windows onto the loop. It is thrown away with that state. */
abstract sealed class Intake permits LocalIntake, ClusterIntake, BatchIntake {
    /** While no record waits, idle reports are made only this often, so that they do not come in many tiny FlowFiles. */
    private static final Duration IDLE_TICK = Duration.ofMillis(500);

    /** Another node's {@code window} FlowFiles arrive one by one, and make sense only together. */
    private static final Duration QUIET_PERIOD = Duration.ofSeconds(5);

    enum Outcome {
        JOINED,
        IDLE,
        /** Input waits but cannot be joined, so trying again at once would only repeat the work. */
        BLOCKED
    }

    /**
     * What a trigger did.
     *
     * @param joined the FlowFiles that had a part in the join
     * @param arrivals how many records were added, for each side that had any
     * @param heldBack the side that has to wait for the other to catch up, if one has
     */
    record Summary(
            Outcome outcome,
            List<FlowFile> joined,
            Map<Side, Long> arrivals,
            @Nullable Side heldBack) {
        static Summary without(Outcome outcome) {
            return new Summary(outcome, List.of(), Map.of(), null);
        }
    }

    final JoinState state;
    final TimeService time;
    private final WaitTimers<Set<Long>> foreignParts;
    private long tickedAt;

    Intake(JoinState state, TimeService time) {
        this.state = state;
        this.time = time;
        this.foreignParts = new WaitTimers<>(time);
        this.tickedAt = time.nanoTime();
    }

    /** Does one trigger's work, all but the commit. If this throws, the session has to be rolled back. */
    abstract Summary join(WindowJoinTrigger trigger, QueuedInputs inputs, WindowJoinOutputs outputs) throws IOException;

    /** Brings the loop up to date, as part of the session's commit. */
    abstract void store(ProcessSession session);

    /** Ends a trigger, after its commit or its rollback. */
    void release() {}

    /** What View State shows of it. */
    Map<String, String> figures() {
        return Map.of();
    }

    /** Given the queued parts of other logs: whether there are any, and none has come for a while. */
    final boolean haveAllCome(List<FlowFile> parts) {
        Set<Long> ids = parts.stream().map(FlowFile::getId).collect(Collectors.toSet());
        return foreignParts.track(List.of(ids)).hasLasted(ids, QUIET_PERIOD) && !ids.isEmpty();
    }

    /** {@code hidden} says that records may be waiting that the join cannot see. */
    final void tick(Set<Side> waiting, boolean hidden) {
        if (hidden) {
            state.join().pauseTimers();
        } else if (!waiting.isEmpty()) {
            state.join().tick(waiting);
        } else if (time.nanoTime() - tickedAt >= IDLE_TICK.toNanos()) {
            tickedAt = time.nanoTime();
            state.join().tick(waiting);
        }
    }
}
