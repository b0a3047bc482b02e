package io.mwjoin.windowjoin.exchange;

import io.mwjoin.format.PackedSchema;
import io.mwjoin.value.LazyList;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.engine.WindowJoin;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.plan.Partitioner;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.state.PartReader;
import io.mwjoin.windowjoin.state.PartWriter;
import io.mwjoin.windowjoin.time.SavedTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/** Cuts records into {@link Piece}s, and puts those on the loop. Throw it away if a commit fails, since its numbers are then wrong. */
public final class Outbox {
    private final String sender = UUID.randomUUID().toString();
    private final Partitioner partitioner;

    /** For each channel and partition, the end of the latest piece. */
    private final Map<String, List<Long>> ends = new HashMap<>();

    public Outbox(Partitioner partitioner) {
        this.partitioner = partitioner;
    }

    /** Sends one round of a side's input, and returns its pieces. */
    public List<FlowFile> sendInput(
            ProcessSession session, ClusterState cluster, Side side, List<Arrival<HeldRecord>> records) {
        return send(
                session,
                cluster,
                Piece.channelOf(sender, side),
                records.stream()
                        .map(record -> new WindowJoin.Stored<>(0, record, 0))
                        .toList(),
                SavedTime.NONE);
    }

    /** Sends records that have been joined with each other, as one round. */
    public void sendHeld(ProcessSession session, ClusterState cluster, PartReader log) {
        SavedTime time = log.time();
        send(session, cluster, Piece.channelOf(sender, null), log.records(), time);
        log.discard(session);
    }

    private List<FlowFile> send(
            ProcessSession session,
            ClusterState cluster,
            String channel,
            List<WindowJoin.Stored<HeldRecord>> records,
            SavedTime time) {
        List<Long> before = ends.getOrDefault(channel, Collections.nCopies(partitioner.count(), 0L));
        long first = Collections.max(before);
        long earliest = Long.MAX_VALUE;
        Set<Integer> pieces = new TreeSet<>();
        Map<Side, PackedSchema> schemas = new EnumMap<>(Side.class);
        // The records may be on disk, so only their partitions are kept.
        byte[] partitions = new byte[records.size()];
        for (int index = 0; index < partitions.length; index++) {
            Arrival<HeldRecord> record = records.get(index).arrival();
            partitions[index] = (byte) partitioner.partitionOf(record);
            pieces.add((int) partitions[index]);
            earliest = record.time() == Arrival.NO_TIME ? earliest : Math.min(earliest, record.time());
            schemas.put(record.side(), record.item().schema());
        }
        if (ends.containsKey(channel) || records.isEmpty()) {
            schemas.clear();
        } else {
            // An outer join gives the missing side its fields, also on a node that gets none of its records.
            IntStream.range(0, before.size()).forEach(pieces::add);
        }
        long end = first + records.size();
        List<Long> after = IntStream.range(0, before.size())
                .mapToObj(partition -> pieces.contains(partition) ? end : before.get(partition))
                .toList();
        ends.put(channel, after);

        Map<String, String> ofRound = Map.of(
                ExchangeAttributes.CHANNEL,
                channel,
                ExchangeAttributes.END,
                Long.toString(end),
                ExchangeAttributes.ENDS,
                StringUtils.join(after, ','),
                ExchangeAttributes.BATCH,
                Long.toString(cluster.batch()),
                ExchangeAttributes.TIME,
                Long.toString(earliest));
        List<FlowFile> sent = new ArrayList<>();
        pieces.forEach(partition -> {
            int[] indexes = IntStream.range(0, partitions.length)
                    .filter(index -> partitions[index] == partition)
                    .toArray();
            List<WindowJoin.Stored<HeldRecord>> own = LazyList.of(indexes.length, place -> {
                WindowJoin.Stored<HeldRecord> record = records.get(indexes[place]);
                return new WindowJoin.Stored<>(first + indexes[place], record.arrival(), record.flags());
            });
            Map<String, String> attributes = ExchangeAttributes.of(cluster.epoch(), partition);
            attributes.putAll(ofRound);
            attributes.put(ExchangeAttributes.AFTER, before.get(partition).toString());
            FlowFile piece = session.write(session.create(), out -> PartWriter.writePiece(out, own, time, schemas));
            sent.add(session.putAllAttributes(piece, attributes));
        });
        session.transfer(sent, WindowJoinRoutes.WINDOW);
        return sent;
    }

    /** For each channel and partition, the end of the latest piece. */
    public Map<String, List<Long>> ends() {
        return Map.copyOf(ends);
    }
}
