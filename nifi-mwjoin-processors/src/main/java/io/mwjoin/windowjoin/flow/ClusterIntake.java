package io.mwjoin.windowjoin.flow;

import io.mwjoin.clock.TimeService;
import io.mwjoin.nifi.Queues;
import io.mwjoin.record.ConfigurationException;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.exchange.ClusterState;
import io.mwjoin.windowjoin.exchange.Coordinator;
import io.mwjoin.windowjoin.exchange.ExchangeWarnings;
import io.mwjoin.windowjoin.exchange.Inbox;
import io.mwjoin.windowjoin.exchange.LoopContents;
import io.mwjoin.windowjoin.exchange.Outbox;
import io.mwjoin.windowjoin.exchange.OwnedPartitions;
import io.mwjoin.windowjoin.exchange.Partition;
import io.mwjoin.windowjoin.exchange.QueuedPartition;
import io.mwjoin.windowjoin.exchange.SendThrottle;
import io.mwjoin.windowjoin.exchange.WaitTimers;
import io.mwjoin.windowjoin.input.QueuedInputs;
import io.mwjoin.windowjoin.output.WindowJoinOutputs;
import io.mwjoin.windowjoin.plan.Partitioner;
import io.mwjoin.windowjoin.state.JoinState;
import io.mwjoin.windowjoin.state.StateLog;
import io.mwjoin.windowjoin.trigger.Loop;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/** Sends this node's input to the partitions of its keys, and joins the pieces that have come for this node's partitions. */
final class ClusterIntake extends Intake {
    /** While a partition is arriving, the others wait this long for it. They could fill the memory, and make its records late. */
    private static final Duration ARRIVAL = Duration.ofSeconds(5);

    /** The other nodes must not take this one for silent while it reads windows. */
    private static final Duration MAX_RESTORING = Duration.ofSeconds(2);

    /** What one trigger holds of the loop, in a session whose rollback puts back what was not used. */
    private record Taken(ProcessSession holder, LoopContents contents, ClusterState cluster) {}

    private final Coordinator coordinator;
    private final Partitioner partitioner;
    private final InputSender sender;
    private final OwnedPartitions owned;
    private final Inbox inbox;
    private final ExchangeWarnings warnings;

    /** The partitions of which this node has FlowFiles, but not the windows. */
    private final WaitTimers<Integer> stranded;

    /** The epoch whose heads this node has committed, and which it offers to the cluster. */
    private @Nullable String offered;

    private @Nullable String epoch;
    private Set<Side> saturated = Set.of();
    private @Nullable Side heldBack;
    private @Nullable Taken taken;

    ClusterIntake(
            JoinState state,
            Coordinator coordinator,
            Partitioner partitioner,
            ExchangeWarnings warnings,
            TimeService time) {
        super(state, time);
        this.coordinator = coordinator;
        this.partitioner = partitioner;
        this.warnings = warnings;
        this.sender = new InputSender(coordinator, new Outbox(partitioner), time);
        this.owned = new OwnedPartitions(warnings, time);
        this.inbox = new Inbox(owned, time);
        this.stranded = new WaitTimers<>(time);
    }

    @Override
    Summary join(WindowJoinTrigger trigger, QueuedInputs inputs, WindowJoinOutputs outputs) throws IOException {
        if (trigger.loop() == Loop.TERMINATED) {
            throw new ConfigurationException(
                    "On a cluster, records reach their partners through the relationship window, which is terminated. Connect it back to this processor. "
                            + WindowJoinRoutes.BALANCE_THE_LOOP);
        }
        warnings.checkConnection(coordinator);
        ClusterState cluster = synchronize(trigger);
        if (cluster == null) {
            state.join().pauseTimers();
            return Summary.without(Outcome.IDLE);
        }
        sender.fill(trigger, inputs, cluster);
        inputs.onLoop().forEach(StateRecovery::checkFormat);
        LoopContents contents = LoopContents.of(inputs.onLoop(), cluster.epoch());
        boolean intact = owned.areIntact(contents);
        boolean sent = sender.send(trigger, inputs, outputs, cluster, contents, haveAllCome(contents.foreignParts()));

        Summary summary = Summary.without(sent ? Outcome.JOINED : Outcome.IDLE);
        ProcessSession holder = intact ? takePartitions(trigger, contents, cluster) : null;
        Set<Integer> others = new HashSet<>(contents.partitions().keySet());
        others.removeAll(owned.numbers());
        stranded.track(others);
        if (holder != null && others.stream().allMatch(number -> stranded.hasLasted(number, ARRIVAL))) {
            inbox.refill(contents, cluster);
            summary = joinPieces(trigger, holder, outputs, cluster, summary.outcome());
        } else {
            state.join().pauseTimers();
        }
        warnings.checkPartitions(coordinator, cluster, others, inbox);
        return summary;
    }

    /** Reads the cluster's state, and adds what the last trigger has committed. Null while there is none to go by. */
    private @Nullable ClusterState synchronize(WindowJoinTrigger trigger) throws IOException {
        ClusterState cluster = coordinator.read();
        if (cluster == null) {
            if (offered != null) {
                coordinator.establish(offered);
            } else if (coordinator.isConnected()) {
                // The heads come first, so that no crash can leave an epoch without them. Those of an offer that loses
                // are removed.
                offered = UUID.randomUUID().toString();
                Partition.createHeads(trigger.session(), offered, partitioner.count());
            }
            return null;
        }
        if (epoch != null && !epoch.equals(cluster.epoch())) {
            throw new OwnedPartitions.Moved();
        }
        offered = null;
        epoch = cluster.epoch();
        return sender.report(cluster, owned, saturated, heldBack, trigger.loop() == Loop.FULL);
    }

    /** Takes the heads and the pieces, and restores the partitions that have arrived. Null if nothing may be joined in this trigger. */
    private @Nullable ProcessSession takePartitions(
            WindowJoinTrigger trigger, LoopContents contents, ClusterState cluster) throws IOException {
        List<QueuedPartition> arrived = owned.arrived(contents, cluster);
        List<FlowFile> needed = Stream.of(
                        OwnedPartitions.flowFilesOf(owned.queued(contents)),
                        OwnedPartitions.flowFilesOf(arrived),
                        arrived.stream().flatMap(queued -> queued.listedParts().stream()))
                .flatMap(Function.identity())
                .toList();
        ProcessSession holder = trigger.sessions().createSession();
        taken = new Taken(holder, contents, cluster);
        if (Queues.take(holder, needed).size() < needed.size()) {
            release();
            return null;
        }
        long start = time.nanoTime();
        for (QueuedPartition queued : arrived) {
            if (time.nanoTime() - start < MAX_RESTORING.toNanos()) {
                StateLog log = owned.adopt(queued, holder, state);
                new StateRecovery(trigger)
                        .readLog(handOver(queued.listedParts(), holder, trigger))
                        .restore(log, state.join()::restorePartition);
            }
        }
        trigger.session().remove(handOver(owned.leftovers(contents), holder, trigger));
        // The cluster has to know of the new heads before any result comes of them. Otherwise a node could go on from a
        // copy of an old one.
        return arrived.isEmpty() ? holder : null;
    }

    static List<FlowFile> handOver(List<FlowFile> flowFiles, ProcessSession holder, WindowJoinTrigger trigger) {
        if (!flowFiles.isEmpty()) {
            holder.migrate(trigger.session(), flowFiles);
        }
        return flowFiles;
    }

    private Summary joinPieces(
            WindowJoinTrigger trigger,
            ProcessSession holder,
            WindowJoinOutputs outputs,
            ClusterState cluster,
            Outcome ofSending) {
        List<FlowFile> joined = new ArrayList<>();
        PieceFeed.Source source = new PieceFeed.Source(trigger, holder, inbox, owned, outputs, joined::add);
        source.restoreHeldRecords();
        PieceFeed left = new PieceFeed(Side.LEFT, source);
        PieceFeed right = new PieceFeed(Side.RIGHT, source);
        boolean sealed = cluster.flush() != null && cluster.flush().sealed();
        List<ClusterState.Status> nodes = coordinator.statuses(cluster);

        FeedMerger batch = new FeedMerger(
                trigger,
                left,
                right,
                (side, until) -> !inbox.unfinishedSides().contains(side)
                        && (sealed || SendThrottle.hasPassed(side, until, nodes, sender.endsInFlush(cluster))));
        batch.run(waiting -> tick(waiting, nodes));
        boolean anyLeft = Stream.of(left.finish(), right.finish()).anyMatch(Boolean.TRUE::equals);
        saturated = inbox.sidesBeyond(trigger.configuration().memory().queuedPieces());
        heldBack = batch.heldBack();
        if (batch.isAwaitingRecords()) {
            tick(Set.of(), nodes);
        }

        boolean flushes = sealed
                && owned.flushed() <= cluster.batch()
                && batch.isExhausted()
                && inbox.unfinishedSides().isEmpty();
        if (flushes) {
            state.flush();
            owned.startBatch(cluster.batch() + 1);
        }
        Outcome outcome = flushes || !batch.arrivals().isEmpty()
                ? Outcome.JOINED
                : anyLeft && ofSending == Outcome.IDLE ? Outcome.BLOCKED : ofSending;
        return new Summary(outcome, joined, batch.arrivals(), batch.heldBack());
    }

    /** A side also counts as waiting while its records are delayed on their way, or queued on any node. */
    private void tick(Set<Side> here, List<ClusterState.Status> nodes) {
        Set<Side> waiting = new HashSet<>(here);
        waiting.addAll(inbox.delayedSides());
        for (ClusterState.Status node : nodes) {
            waiting.addAll(node.backlog().keySet());
            waiting.addAll(node.saturated());
        }
        tick(waiting, nodes.stream().anyMatch(ClusterState.Status::blocked));
    }

    @Override
    void store(ProcessSession session) {
        if (taken != null) {
            owned.store(state, session, taken.holder, taken.contents, taken.cluster);
        }
    }

    @Override
    void release() {
        if (taken != null) {
            taken.holder.rollback();
            taken = null;
        }
    }

    @Override
    Map<String, String> figures() {
        return Map.of(
                Coordinator.NODE_ID,
                coordinator.nodeId(),
                "partitions",
                owned.numbers().isEmpty() ? "none" : StringUtils.join(owned.numbers(), ", "));
    }
}
