package io.mwjoin.windowjoin.flow;

import io.mwjoin.clock.TimeService;
import io.mwjoin.record.BadContentException;
import io.mwjoin.record.ConfigurationException;
import io.mwjoin.windowjoin.batch.Batch;
import io.mwjoin.windowjoin.batch.WaitingBatches;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.engine.WindowJoin;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.exchange.ExchangeAttributes;
import io.mwjoin.windowjoin.exchange.LoopContents;
import io.mwjoin.windowjoin.exchange.WaitTimers;
import io.mwjoin.windowjoin.input.BatchInput;
import io.mwjoin.windowjoin.input.QueuePosition;
import io.mwjoin.windowjoin.input.QueuedInputs;
import io.mwjoin.windowjoin.output.BatchOutputs;
import io.mwjoin.windowjoin.output.WindowJoinOutputs;
import io.mwjoin.windowjoin.plan.Groups;
import io.mwjoin.windowjoin.plan.Partitioner;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.state.JoinState;
import io.mwjoin.windowjoin.state.RunFiles;
import io.mwjoin.windowjoin.state.StateLog;
import io.mwjoin.windowjoin.trigger.Loop;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.apache.nifi.controller.queue.QueueSize;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/**
 * Window Type BATCH. The FlowFiles wait in their queues until a batch is whole, and it is then joined within one commit, so nothing
 * has to be stored. The right side fills its window, on disk if need be, and the left side passes by in its own order.
 */
final class BatchIntake extends Intake {
    /** Small batches share a commit, up to these limits. */
    private static final int MAX_BATCHES = 1_000;

    private static final long MAX_BYTES = 16 << 20;

    /** While the queues' size stays the same, they are looked at only this often. */
    private static final Duration QUIET_LOOK = Duration.ofMillis(500);

    /** NiFi's default back pressure. */
    private static final QueueSize USUAL_THRESHOLD = new QueueSize(10_000, 1L << 30);

    private static final Duration BACK_PRESSURE_WARNING = Duration.ofMinutes(1);

    private final WaitingBatches batches;
    private final RunFiles files;
    private final WaitTimers<QueueSize> unchanged;
    private boolean hasMore;
    private long lookedAt;

    BatchIntake(JoinState state, WaitingBatches batches, RunFiles files, TimeService time) {
        super(state, time);
        this.batches = batches;
        this.files = files;
        this.unchanged = new WaitTimers<>(time);
    }

    @Override
    Summary join(WindowJoinTrigger trigger, QueuedInputs inputs, WindowJoinOutputs outputs) {
        QueueSize size = trigger.session().getQueueSize();
        boolean same = unchanged.track(List.of(size)).hasLasted(size, Duration.ofNanos(1));
        if (same && !hasMore && time.nanoTime() - lookedAt < QUIET_LOOK.toNanos()) {
            return Summary.without(Outcome.IDLE);
        }
        lookedAt = time.nanoTime();
        inputs.fill(QueuePosition.LAST);
        inputs.takeRefused(trigger.session(), (flowFile, error) -> fail(trigger, List.of(flowFile), error));
        warn(trigger, inputs, size);
        boolean routed = trigger.configuration().partitioner() != null && route(trigger, inputs);
        WaitingBatches.Decisions decisions = batches.look(inputs::all, trigger.loop() == Loop.FULL);
        List<Batch> ready = decisions.ready();
        Map<List<FlowFile>, String> failures = decisions.failures();
        inputs.take(failures.keySet().stream().flatMap(List::stream).toList(), trigger.session());
        failures.forEach((flowFiles, error) -> fail(trigger, flowFiles, error));
        Map<Side, Long> arrivals = new EnumMap<>(Side.class);
        List<Batch> chosen = firstOf(ready);
        inputs.take(chosen.stream().flatMap(batch -> batch.flowFiles().stream()).toList(), trigger.session());
        chosen.forEach(batch -> join(trigger, batch, outputs, arrivals));
        hasMore = routed || !ready.isEmpty() || !failures.isEmpty();
        return new Summary(hasMore ? Outcome.JOINED : Outcome.IDLE, List.of(), arrivals, null);
    }

    private static List<Batch> firstOf(List<Batch> ready) {
        int count = 0;
        for (long bytes = 0; count < Math.min(ready.size(), MAX_BATCHES); count++) {
            bytes += ready.get(count).flowFiles().stream()
                    .mapToLong(FlowFile::getSize)
                    .sum();
            if (count > 0 && bytes > MAX_BYTES) {
                break;
            }
        }
        return ready.subList(0, count);
    }

    private void warn(WindowJoinTrigger trigger, QueuedInputs inputs, QueueSize size) {
        if (!inputs.onLoop().stream().allMatch(LoopContents::isHead)) {
            trigger.bulletins()
                    .warn(
                            "The window queue holds records from before Window Type was Batch. Set it back and flush them, or empty that queue.");
        }
        boolean large = size.getObjectCount() >= USUAL_THRESHOLD.getObjectCount()
                || size.getByteCount() >= USUAL_THRESHOLD.getByteCount();
        if (large && batches.size() > 0 && unchanged.hasLasted(size, BACK_PRESSURE_WARNING)) {
            trigger.bulletins()
                    .warn(
                            "So much waits for the rest of its batch that back pressure may be holding that back. Give each side a connection of its own, with thresholds above the size of a whole batch.");
        }
    }

    /** Sends new input round the loop, to the node of its group. Returns whether there was any. */
    private static boolean route(WindowJoinTrigger trigger, QueuedInputs inputs) {
        if (trigger.loop() == Loop.TERMINATED) {
            throw new ConfigurationException(
                    "On a cluster, a batch meets through the relationship window, which is terminated. Connect it back to this processor. "
                            + WindowJoinRoutes.BALANCE_THE_LOOP);
        }
        Groups groups = trigger.configuration().groups();
        Map<FlowFile, String> astray = new LinkedHashMap<>();
        Stream.of(Side.values()).flatMap(side -> inputs.all(side).stream()).forEach(flowFile -> {
            String partition = ExchangeAttributes.balancedBy(
                    Partitioner.partitionOf(Groups.keyOf(groups.attributes(), groups.of(flowFile))));
            if (!partition.equals(flowFile.getAttribute(WindowJoinRoutes.PARTITION))) {
                astray.put(flowFile, partition);
            }
        });
        ProcessSession session = trigger.session();
        inputs.take(List.copyOf(astray.keySet()), session);
        astray.forEach((flowFile, partition) -> session.transfer(
                session.putAttribute(flowFile, WindowJoinRoutes.PARTITION, partition), WindowJoinRoutes.WINDOW));
        return !astray.isEmpty();
    }

    private void join(WindowJoinTrigger trigger, Batch batch, WindowJoinOutputs counts, Map<Side, Long> arrivals) {
        BatchOutputs outputs = new BatchOutputs(trigger, batch);
        StateLog log = state.newLog();
        state.sendResultsTo(outputs);
        try (BatchInput left = new BatchInput(trigger, batch, Side.LEFT);
                BatchInput right = new BatchInput(trigger, batch, Side.RIGHT)) {
            outputs.begin(left.schemas(), right.schemas());
            for (BatchInput input : List.of(right, left)) {
                long records = input.forEach(arrival -> {
                    requireRoom(trigger, arrival);
                    state.add(arrival, log);
                    outputs.throwIfFailed();
                });
                arrivals.merge(input.side, records, Long::sum);
            }
            state.flush();
            outputs.transfer(counts);
            trigger.session().remove(batch.flowFiles());
        } catch (BadContentException e) {
            outputs.discard();
            state.flush();
            fail(trigger, batch.flowFiles(), String.valueOf(e.getMessage()));
        } finally {
            outputs.release();
        }
        state.dropLog(log);
    }

    private void requireRoom(WindowJoinTrigger trigger, Arrival<HeldRecord> arrival) {
        if (state.join().makeRoom(arrival.side(), arrival.time(), arrival.bytes()) != WindowJoin.Room.ENOUGH) {
            if (files.hasFault()) {
                throw new ConfigurationException(
                        "A batch does not fit in Memory Budget, and the disk cannot be written.");
            }
            throw new BadContentException(
                    "The %s side does not fit in %s. Raise them, or make the smaller file the %1$s side."
                            .formatted(
                                    trigger.configuration().names().right(),
                                    trigger.configuration().describeBudgets()));
        }
    }

    /** A FlowFile that is sent again has to go round the loop again. */
    private static void fail(WindowJoinTrigger trigger, List<FlowFile> flowFiles, String error) {
        flowFiles.forEach(flowFile ->
                trigger.fail(trigger.session().removeAttribute(flowFile, WindowJoinRoutes.PARTITION), error));
    }

    @Override
    void store(ProcessSession session) {}

    @Override
    Map<String, String> figures() {
        return Map.of("batches.waiting", Integer.toString(batches.size()));
    }
}
