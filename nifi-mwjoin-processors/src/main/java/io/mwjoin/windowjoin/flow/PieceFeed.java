package io.mwjoin.windowjoin.flow;

import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.exchange.Inbox;
import io.mwjoin.windowjoin.exchange.OwnedPartitions;
import io.mwjoin.windowjoin.exchange.Partition;
import io.mwjoin.windowjoin.exchange.Piece;
import io.mwjoin.windowjoin.input.Feed;
import io.mwjoin.windowjoin.output.WindowJoinOutputs;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.state.PartReader;
import io.mwjoin.windowjoin.state.StateLog;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/** One side's records for this node's partitions, round after round. */
final class PieceFeed implements Feed {
    private static final String AFTER_FLUSH =
            "These records reached their partition after their batch had been flushed, because the node that read them was away. Their partners have left the windows.";

    /** What both sides' feeds share. {@code holder} has the pieces, and {@code joined} is given each that is opened. */
    record Source(
            WindowJoinTrigger trigger,
            ProcessSession holder,
            Inbox inbox,
            OwnedPartitions owned,
            WindowJoinOutputs outputs,
            Consumer<FlowFile> joined) {
        /** Puts the records that come from another node's windows into this one's. */
        void restoreHeldRecords() {
            for (List<Piece> round = inbox.take(null); !round.isEmpty(); round = inbox.take(null)) {
                for (Piece piece : round) {
                    PartReader reader = open(piece);
                    if (reader != null) {
                        reader.restore(
                                owned.get(piece.partition()).log(),
                                trigger.state().join()::restore);
                        retire(piece);
                    }
                }
            }
        }

        /** Null if the piece cannot be joined. It has been dealt with then. */
        private @Nullable PartReader open(Piece piece) {
            Partition partition = owned.get(piece.partition());
            ClusterIntake.handOver(List.of(piece.flowFile()), holder, trigger);
            joined.accept(piece.flowFile());
            PartReader reader = new StateRecovery(trigger).readOrFail(piece);
            if (reader == null) {
                partition.advance(piece.channel(), piece.end());
            } else if (piece.batch() < partition.batch()) {
                StateRecovery.refuse(trigger, reader, outputs, AFTER_FLUSH);
                retire(piece);
                return null;
            }
            return reader;
        }

        private void retire(Piece piece) {
            owned.get(piece.partition()).advance(piece.channel(), piece.end());
            trigger.session().remove(piece.flowFile());
        }
    }

    private record Routed(long number, Arrival<HeldRecord> arrival, Piece piece, StateLog log) {}

    private final Side side;
    private final Source source;
    private final List<Piece> open = new ArrayList<>();
    private final Deque<Routed> records = new ArrayDeque<>();

    PieceFeed(Side side, Source source) {
        this.side = side;
        this.source = source;
    }

    @Override
    public Side side() {
        return side;
    }

    @Override
    public @Nullable NextRecord head() {
        while (records.isEmpty()) {
            finish();
            List<Piece> round = source.inbox.take(side);
            if (round.isEmpty()) {
                return null;
            }
            read(round);
        }
        Routed next = records.element();
        return new NextRecord(next.piece.flowFile().getId(), next.arrival.time(), next.arrival.bytes());
    }

    private void read(List<Piece> round) {
        List<Routed> all = new ArrayList<>();
        for (Piece piece : round) {
            Partition partition = source.owned.get(piece.partition());
            long position = partition.position(piece.channel());
            PartReader reader = source.open(piece);
            if (reader != null) {
                open.add(piece);
                reader.records().stream()
                        .filter(record -> record.sequence() >= position)
                        .forEach(record ->
                                all.add(new Routed(record.sequence(), record.arrival(), piece, partition.log())));
            }
        }
        all.sort(Comparator.comparingLong(Routed::number));
        records.addAll(all);
    }

    @Override
    public boolean passOn() {
        Routed next = records.remove();
        source.trigger.state().add(next.arrival, next.log);
        return true;
    }

    @Override
    public boolean isCutShort() {
        return source.inbox.expects(side);
    }

    /** Removes the pieces that are joined, and queues the others again. Returns whether there are any such. */
    boolean finish() {
        Map<Integer, Long> positions = new HashMap<>();
        records.forEach(record -> positions.putIfAbsent(record.piece.partition(), record.number));
        ProcessSession session = source.trigger.session();
        for (Piece piece : open) {
            Long position = positions.get(piece.partition());
            if (position == null) {
                source.retire(piece);
            } else {
                source.owned.get(piece.partition()).advance(piece.channel(), position);
                // The attribute outlasts the head, which goes when the state is cleared.
                session.transfer(
                        session.putAttribute(piece.flowFile(), WindowJoinRoutes.OFFSET, position.toString()),
                        WindowJoinRoutes.WINDOW);
            }
        }
        open.clear();
        records.clear();
        return !positions.isEmpty();
    }
}
