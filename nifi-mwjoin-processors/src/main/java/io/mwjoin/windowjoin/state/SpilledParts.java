package io.mwjoin.windowjoin.state;

import io.mwjoin.disk.DiskFolder;
import io.mwjoin.disk.SegmentSet;
import io.mwjoin.windowjoin.engine.SpillTarget;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.spill.Run;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a join's records on disk, and the runs that come of that into their logs. A run has one log's records, so that it can follow its partition. */
final class SpilledParts implements SpillTarget<HeldRecord> {
    /** Each is a FlowFile, and NiFi's back pressure starts at 10,000 by default. */
    private static final int MAX_RUNS = 8_000;

    /** A smaller group is not worth a file. On a cluster the largest has a sixty-fourth of the records at least. */
    private static final int MIN_GROUP_DIVISOR = 256;

    /** Less room than this fraction of the memory counts as none, or the runs would get ever smaller once the disk is full. */
    private static final int MIN_ROOM_DIVISOR = 4;

    final RunFiles files;
    private final List<StateLog> logs;
    private final SharedSchemas schemas;
    private final long memoryBytes;
    private final Map<Run<HeldRecord>, StateLog> logOfRun = new HashMap<>();
    private final Map<Run<HeldRecord>, SpilledPart> parts = new HashMap<>();
    private long heapBytes;
    private long entries;

    SpilledParts(RunFiles files, List<StateLog> logs, SharedSchemas schemas, long memoryBytes) {
        this.files = files;
        this.logs = logs;
        this.schemas = schemas;
        this.memoryBytes = memoryBytes;
    }

    @Override
    public DiskFolder folder() {
        return files.folder;
    }

    /** The runs' flags and schemas stay in the heap, and have to leave half of it for other records. */
    @Override
    public long freeBytes() {
        long free = files.folder.freeBytes() - entries * SegmentSet.RESERVE_BYTES_PER_ENTRY;
        boolean full = free < memoryBytes / MIN_ROOM_DIVISOR
                || (files.isPausing() && !files.hasFault())
                || parts.size() >= MAX_RUNS
                || heapBytes + schemas.heldBytes() > memoryBytes / 2;
        return full ? 0 : free;
    }

    @Override
    public boolean hasFault() {
        return files.hasFault();
    }

    @Override
    public @Nullable Group<HeldRecord> nextGroup() {
        long free = freeBytes();
        if (free == 0 || files.isPausing()) {
            return null;
        }
        Group<HeldRecord> largest = null;
        long bytes = memoryBytes / MIN_GROUP_DIVISOR;
        for (StateLog log : logs) {
            for (Side side : Side.values()) {
                if (log.heapBytes(side) > bytes) {
                    bytes = log.heapBytes(side);
                    largest = new Group<>(
                            side, record -> log.equals(Objects.requireNonNull(record.item().owner).log), free);
                }
            }
        }
        return largest;
    }

    @Override
    public Run<HeldRecord> write(List<WindowEntry<HeldRecord>> records) throws IOException {
        SpilledPart part = files.write(records);
        parts.put(part.run, part);
        return part.run;
    }

    /** Adds a run that has been written here to its log. */
    void enter(Run<HeldRecord> run, StateLog log) {
        enter(Objects.requireNonNull(parts.get(run)), log);
    }

    void enter(SpilledPart part, StateLog log) {
        parts.put(part.run, part);
        logOfRun.put(part.run, log);
        log.add(part);
        part.codec.schemas.forEach(schemas::hold);
        heapBytes += part.run.heapBytes();
        entries += part.run.segment().size();
    }

    void shortened(Run<HeldRecord> run) {
        Objects.requireNonNull(logOfRun.get(run)).headerChanged();
    }

    @Override
    public void failed(IOException cause) {
        files.failed(cause);
    }

    @Override
    public void delete(Run<HeldRecord> run) {
        SpilledPart part = Objects.requireNonNull(parts.remove(run));
        if (logOfRun.remove(run) != null) {
            part.codec.schemas.forEach(schemas::release);
            heapBytes -= run.heapBytes();
            entries -= run.segment().size();
            files.roomWasMade();
        }
        files.folder.delete(run.segment().name());
    }

    Stream<Run<HeldRecord>> runs() {
        return parts.keySet().stream();
    }
}
