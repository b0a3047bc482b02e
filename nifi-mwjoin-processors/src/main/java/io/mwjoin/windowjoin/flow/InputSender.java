package io.mwjoin.windowjoin.flow;

import io.mwjoin.clock.TimeService;
import io.mwjoin.nifi.Queues;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.engine.WindowJoin;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.exchange.ClusterState;
import io.mwjoin.windowjoin.exchange.Coordinator;
import io.mwjoin.windowjoin.exchange.LoopContents;
import io.mwjoin.windowjoin.exchange.Outbox;
import io.mwjoin.windowjoin.exchange.OwnedPartitions;
import io.mwjoin.windowjoin.exchange.Piece;
import io.mwjoin.windowjoin.exchange.SendThrottle;
import io.mwjoin.windowjoin.input.FlushMarker;
import io.mwjoin.windowjoin.input.QueuedInputs;
import io.mwjoin.windowjoin.input.SideFeed;
import io.mwjoin.windowjoin.output.WindowJoinOutputs;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.state.PartReader;
import io.mwjoin.windowjoin.trigger.Loop;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

/** A node's part as a sender: its input, and the records of foreign {@code window} FlowFiles. */
final class InputSender {
    private static final int ROUNDS_PER_TRIGGER = 2;
    private static final int WORK_PER_SKIP_FACTOR = 2;
    private static final int MAX_FOREIGN_PIECES = 64;

    private final Coordinator coordinator;
    private final Outbox outbox;
    private final SendThrottle throttle = new SendThrottle();
    private final TimeService time;
    private final ClusterFlush flush;

    /** The logs that were partitioned again, and that the cluster has not been told of. */
    private final Set<String> takenOver = new HashSet<>();

    private boolean hasForeignRecords;

    InputSender(Coordinator coordinator, Outbox outbox, TimeService time) {
        this.coordinator = coordinator;
        this.outbox = outbox;
        this.time = time;
        this.flush = new ClusterFlush(coordinator, time);
    }

    /** Tells the cluster what has been committed. Null if that fails. */
    @Nullable
    ClusterState report(
            ClusterState known, OwnedPartitions owned, Set<Side> saturated, @Nullable Side heldBack, boolean loopIsFull)
            throws IOException {
        ClusterState cluster =
                takenOver.isEmpty() ? known : coordinator.update(known, state -> state.withTakenOver(takenOver));
        if (cluster == null) {
            return null;
        }
        takenOver.clear();
        ClusterState.Status status = new ClusterState.Status(
                Set.copyOf(owned.numbers()),
                owned.flushed(),
                flush.ended(cluster),
                flush.marker(),
                saturated,
                heldBack,
                throttle.backlog(),
                loopIsFull || hasForeignRecords);
        return coordinator.report(cluster, flush.clearUntil(), status, owned.generations(), outbox.ends());
    }

    /** Looks at the queues, and takes the input that may be sent. */
    void fill(WindowJoinTrigger trigger, QueuedInputs inputs, ClusterState cluster) {
        flush.fill(trigger, inputs, cluster);
    }

    /** Whether the input that may be sent is the last of its batch. */
    boolean endsInFlush(ClusterState cluster) {
        return flush.isDue(cluster);
    }

    /** Returns whether anything was sent. */
    boolean send(
            WindowJoinTrigger trigger,
            QueuedInputs inputs,
            WindowJoinOutputs outputs,
            ClusterState cluster,
            LoopContents contents,
            boolean foreignPartsHaveCome)
            throws IOException {
        hasForeignRecords = contents.hasForeignRecords();
        // A full loop hides the input, which says nothing about whether there is any.
        if (trigger.loop() == Loop.OPEN) {
            Stream.of(Side.values()).forEach(side -> throttle.note(side, List.of(), inputs.peek(side) != null));
            flush.noteProgress(cluster, throttle.backlog().isEmpty() && !hasForeignRecords);
        }
        flush.advance(trigger, inputs, cluster);
        if (!cluster.loopWorks() || flush.hasEnded(cluster)) {
            return false;
        }
        boolean sent = sendForeign(trigger, outputs, cluster, contents, foreignPartsHaveCome);
        FlushMarker markers = new FlushMarker(trigger, inputs);
        for (Side side : Side.values()) {
            if (inputs.peek(side) != null && throttle.allows(side, coordinator.statuses(cluster))) {
                sent |= sendSide(trigger, inputs, markers, cluster, side);
            }
        }
        markers.postpone(Relationship.SELF);
        return sent;
    }

    private boolean sendSide(
            WindowJoinTrigger trigger, QueuedInputs inputs, FlushMarker markers, ClusterState cluster, Side side) {
        List<FlowFile> read = new ArrayList<>();
        List<FlowFile> pieces = new ArrayList<>();
        List<Arrival<HeldRecord>> round = new ArrayList<>();
        SideFeed feed = new SideFeed(side, trigger, inputs, markers, null, read::add, round::add);
        long start = time.nanoTime();
        // A long queue would swap a partly sent input out behind later ones, so there each is sent whole.
        boolean wholeInputs = inputs.queuesAreLong();
        try {
            for (int rounds = 0; feed.head() != null; rounds++) {
                boolean enough = rounds >= ROUNDS_PER_TRIGGER && !isWorthGoingOn(trigger, feed, start);
                if (enough && !(wholeInputs && feed.isWithinInput())) {
                    break;
                }
                long room = trigger.configuration().memory().round();
                while (room > 0 && feed.head() != null && (!enough || feed.isWithinInput()) && feed.passOn()) {
                    room -= round.getLast().bytes() + WindowEntry.overheadBytes(false);
                }
                pieces.addAll(outbox.sendInput(trigger.session(), cluster, side, round));
                round.clear();
            }
            throttle.note(side, pieces, feed.finish(wholeInputs) != null || feed.isCutShort());
        } finally {
            feed.release();
        }
        pieces.forEach(piece -> trigger.session().getProvenanceReporter().join(read, piece));
        return !pieces.isEmpty();
    }

    /** A large FlowFile is read from its start in each trigger, so each has to get on in proportion. */
    private boolean isWorthGoingOn(WindowJoinTrigger trigger, SideFeed feed, long start) {
        return trigger.stopSignal().isScheduled()
                && time.nanoTime() - start < WORK_PER_SKIP_FACTOR * feed.nanosSkipping();
    }

    /** Partitions the records from before the present epoch again. */
    private boolean sendForeign(
            WindowJoinTrigger trigger,
            WindowJoinOutputs outputs,
            ClusterState cluster,
            LoopContents contents,
            boolean partsHaveCome) {
        ProcessSession session = trigger.session();
        StateRecovery recovery = new StateRecovery(trigger);
        session.remove(Queues.take(session, contents.foreignHeads()));

        List<FlowFile> parts = Queues.take(session, partsHaveCome ? contents.foreignParts() : List.of());
        recovery.readLogs(
                parts,
                log -> !cluster.takenOver().contains(log) && takenOver.add(log),
                outputs,
                reader -> outbox.sendHeld(session, cluster, reader));

        List<Piece> pieces = contents.foreignPieces().stream()
                .sorted(Comparator.comparingLong(Piece::time))
                .limit(MAX_FOREIGN_PIECES)
                .toList();
        Set<Long> taken = Queues.take(
                        session, pieces.stream().map(Piece::flowFile).toList())
                .stream()
                .map(FlowFile::getId)
                .collect(Collectors.toSet());
        for (Piece piece : pieces) {
            PartReader reader = taken.contains(piece.flowFile().getId()) ? recovery.readOrFail(piece) : null;
            if (reader != null) {
                forward(session, cluster, piece, reader);
            }
        }
        return !parts.isEmpty() || !taken.isEmpty();
    }

    private void forward(ProcessSession session, ClusterState cluster, Piece piece, PartReader reader) {
        Side side = piece.side();
        long position = NumberUtils.toLong(piece.flowFile().getAttribute(WindowJoinRoutes.OFFSET));
        if (side == null) {
            outbox.sendHeld(session, cluster, reader);
        } else {
            outbox.sendInput(
                    session,
                    cluster,
                    side,
                    reader.records().stream()
                            .filter(record -> record.sequence() >= position)
                            .map(WindowJoin.Stored::arrival)
                            .toList());
        }
        session.remove(piece.flowFile());
    }
}
