package io.mwjoin.windowjoin.flow;

import io.mwjoin.clock.TimeService;
import io.mwjoin.nifi.Queues;
import io.mwjoin.record.ConfigurationException;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.exchange.LoopContents;
import io.mwjoin.windowjoin.input.Feed;
import io.mwjoin.windowjoin.input.FlushMarker;
import io.mwjoin.windowjoin.input.QueuePosition;
import io.mwjoin.windowjoin.input.QueuedInputs;
import io.mwjoin.windowjoin.input.SideFeed;
import io.mwjoin.windowjoin.output.WindowJoinOutputs;
import io.mwjoin.windowjoin.state.JoinState;
import io.mwjoin.windowjoin.state.StateLog;
import io.mwjoin.windowjoin.trigger.Loop;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;

/** Joins the input of this node alone. */
final class LocalIntake extends Intake {
    private static final int MAX_TAKEN_OVER = 16;
    private static final Duration TAKEOVER_WARNING = Duration.ofSeconds(20);

    private final StateLog log;

    /** The ids of the latest logs that have been restored: one at each start, and one for each offloaded node. */
    private final SequencedSet<String> takenOver = new LinkedHashSet<>();

    /** The next record of each side that had to wait. It spares the next trigger reading the FlowFile to see whether it still has to. */
    private final Map<Side, Feed.NextRecord> stalled = new EnumMap<>(Side.class);

    private boolean restored;
    private long joinedAt;

    LocalIntake(JoinState state, TimeService time) {
        super(state, time);
        this.log = state.newLog();
    }

    @Override
    Summary join(WindowJoinTrigger trigger, QueuedInputs inputs, WindowJoinOutputs outputs) {
        inputs.fill(QueuePosition.LAST);
        inputs.takeRefused(trigger.session(), trigger::fail);
        List<FlowFile> parts =
                inputs.onLoop().stream().filter(this::isForeignPart).toList();
        boolean first = !restored;
        if (haveAllCome(parts) || first) {
            restore(trigger, outputs);
        } else if (!parts.isEmpty()) {
            // More parts may be coming. Input waits for them, because its partners may be in them.
            state.join().pauseTimers();
            if (time.nanoTime() - joinedAt > TAKEOVER_WARNING.toNanos()) {
                trigger.bulletins()
                        .warn(
                                "Input waits, because window FlowFiles keep coming from other nodes. Under Cluster Routing None, do not balance the window connection.");
            }
            return Summary.without(Outcome.IDLE);
        }
        joinedAt = time.nanoTime();
        return joinInput(trigger, inputs, first);
    }

    private boolean isForeignPart(FlowFile flowFile) {
        return state.isForeign(flowFile) && !LoopContents.isHead(flowFile);
    }

    private void restore(WindowJoinTrigger trigger, WindowJoinOutputs outputs) {
        restored = true;
        List<FlowFile> parts = Queues.takeAll(trigger.session(), this::isForeignPart);
        if (parts.stream().anyMatch(LoopContents::isOfExchange)) {
            throw new ConfigurationException(
                    "The window queue holds records that a cluster has partitioned by key. Run the processor on that cluster with Cluster Routing set to By key, and flush it before you change that.");
        }
        parts.forEach(part -> takenOver.addAll(List.of(StringUtils.split(
                Objects.requireNonNullElse(part.getAttribute(WindowJoinRoutes.TAKEN_OVER), ""), ','))));
        new StateRecovery(trigger)
                .readLogs(parts, takenOver::add, outputs, reader -> reader.restore(log, state.join()::restore));
        while (takenOver.size() > MAX_TAKEN_OVER) {
            takenOver.removeFirst();
        }
        log.label(takenOver.isEmpty() ? Map.of() : Map.of(WindowJoinRoutes.TAKEN_OVER, String.join(",", takenOver)));
    }

    private Summary joinInput(WindowJoinTrigger trigger, QueuedInputs inputs, boolean first) {
        // The queues may be too long to put a partly joined input back in its place.
        boolean holds = trigger.loop() != Loop.TERMINATED && inputs.queuesAreLong();
        FlushMarker marker = new FlushMarker(trigger, inputs);
        List<FlowFile> joined = new ArrayList<>();
        List<SideFeed> feeds = Stream.of(Side.values())
                .map(side -> new SideFeed(
                        side,
                        trigger,
                        inputs,
                        marker,
                        stalled.remove(side),
                        joined::add,
                        arrival -> state.add(arrival, log)))
                .toList();
        FeedMerger batch =
                new FeedMerger(trigger, feeds.getFirst(), feeds.getLast(), (side, until) -> inputs.hasMarker());
        try {
            batch.run(waiting -> tick(waiting, trigger.loop() == Loop.FULL));
            feeds.forEach(feed -> stalled.compute(feed.side(), (side, none) -> feed.finish(holds)));
        } finally {
            feeds.forEach(SideFeed::release);
        }
        boolean flushes = batch.isExhausted() && marker.take();
        if (flushes) {
            state.flush();
        } else {
            marker.postpone(holds ? WindowJoinRoutes.WINDOW : Relationship.SELF);
        }
        Outcome outcome = flushes || !batch.arrivals().isEmpty()
                ? Outcome.JOINED
                : first || stalled.isEmpty() ? Outcome.IDLE : Outcome.BLOCKED;
        return new Summary(outcome, joined, batch.arrivals(), batch.heldBack());
    }

    @Override
    void store(ProcessSession session) {
        state.store(session);
    }
}
