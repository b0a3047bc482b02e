package io.mwjoin.windowjoin.state;

import io.mwjoin.disk.Segment;
import io.mwjoin.value.LazyList;
import io.mwjoin.windowjoin.engine.WindowJoin;
import io.mwjoin.windowjoin.engine.WindowJoinSettings;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.ExpiryQueue;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.spill.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/** The records that have been read from {@code window} FlowFiles, until a join has them. Those that are too many for the heap go into runs. */
final class RestoredRecords {
    /** Of Memory Budget, for the records that make one run. */
    private static final int RUN_DIVISOR = 4;

    private final RunFiles files;
    private final WindowJoinSettings settings;
    private final List<WindowJoin.Stored<HeldRecord>> inHeap = new ArrayList<>();

    /** By the sequence of their first records. */
    private final SortedMap<Long, SpilledPart> spilled = new TreeMap<>();

    private long bytesThatFoundNoRoom;

    RestoredRecords(RunFiles files, WindowJoinSettings settings) {
        this.files = files;
        this.settings = settings;
    }

    /** The records of one FlowFile. They count only once it has been read to its end. */
    final class Batch {
        private final boolean spills;
        private final List<WindowJoin.Stored<HeldRecord>> kept = new ArrayList<>();
        private final List<WindowJoin.Stored<HeldRecord>> pending = new ArrayList<>();
        private final SortedMap<Long, SpilledPart> runs = new TreeMap<>();
        private long pendingBytes;

        Batch(boolean spills) {
            this.spills = spills;
        }

        void add(WindowJoin.Stored<HeldRecord> record) {
            (spills ? pending : kept).add(record);
            pendingBytes += spills ? record.arrival().bytes() + WindowEntry.overheadBytes(false) : 0;
        }

        boolean isFull() {
            return pendingBytes > Math.min(Segment.USUAL_MAX_BYTES, settings.memoryBytes() / RUN_DIVISOR);
        }

        /** Call it only when every record up to the latest one has been added, so that the runs are in order. */
        void spill() {
            pending.sort(Comparator.comparingLong(WindowJoin.Stored::sequence));
            for (Side side : Side.values()) {
                List<WindowJoin.Stored<HeldRecord>> own = pending.stream()
                        .filter(record -> record.arrival().side() == side)
                        .toList();
                if (!own.isEmpty()) {
                    spill(own);
                }
            }
            pending.clear();
            pendingBytes = 0;
        }

        private void spill(List<WindowJoin.Stored<HeldRecord>> records) {
            List<WindowEntry<HeldRecord>> entries = new ArrayList<>();
            for (WindowJoin.Stored<HeldRecord> record : records) {
                entries.add(WindowEntry.of(record.arrival(), record.sequence()));
                entries.getLast().addFlags(record.flags());
            }
            if (!settings.countBased()) {
                entries.sort(ExpiryQueue.ORDER);
            }
            try {
                runs.put(records.getFirst().sequence(), files.write(entries));
            } catch (IOException e) {
                bytesThatFoundNoRoom +=
                        entries.stream().mapToLong(entry -> entry.bytes).sum();
                // Records in the heap count as later than those on disk, so a few must not stay behind among them.
                if (bytesThatFoundNoRoom > settings.memoryBytes() || !spilled.isEmpty() || !runs.isEmpty()) {
                    throw files.noRoomToRestore(e);
                }
                kept.addAll(records);
            }
        }

        void finish() {
            inHeap.addAll(kept);
            inHeap.addAll(pending);
            spilled.putAll(runs);
        }
    }

    void add(long sequence, SpilledPart part) {
        spilled.put(sequence, part);
    }

    /** Oldest first. */
    List<SpilledPart> spilled() {
        return List.copyOf(spilled.values());
    }

    /** Oldest first. */
    List<WindowJoin.Stored<HeldRecord>> inHeap() {
        inHeap.sort(Comparator.comparingLong(WindowJoin.Stored::sequence));
        return inHeap;
    }

    /** All of them, oldest first. Those on disk are read whenever they are asked for. */
    List<WindowJoin.Stored<HeldRecord>> all() {
        List<WindowJoin.Stored<HeldRecord>> newest = inHeap();
        NavigableMap<Integer, Run<HeldRecord>> byFirstIndex = new TreeMap<>();
        int count = 0;
        for (SpilledPart part : spilled.values()) {
            byFirstIndex.put(count, part.run);
            count = Math.addExact(count, part.run.size());
        }
        int onDisk = count;
        return LazyList.of(onDisk + newest.size(), index -> {
            if (index >= onDisk) {
                return newest.get(index - onDisk);
            }
            Map.Entry<Integer, Run<HeldRecord>> run = Objects.requireNonNull(byFirstIndex.floorEntry(index));
            WindowEntry<HeldRecord> record = run.getValue().entry(run.getValue().start() + index - run.getKey());
            return new WindowJoin.Stored<>(
                    index, new Arrival<>(record.side(), record.time, record.key, 0, record.item()), record.flags());
        });
    }
}
