package io.mwjoin.windowjoin.state;

import io.mwjoin.disk.Segment;
import io.mwjoin.nifi.StopSignal;
import io.mwjoin.stored.StoredStatePart;
import io.mwjoin.windowjoin.batch.Batch;
import io.mwjoin.windowjoin.config.WindowJoinConfiguration;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.engine.WindowJoin;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Interval;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.spill.Run;
import io.mwjoin.windowjoin.spill.RunFlags;
import io.mwjoin.windowjoin.time.SavedTime;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/** Reads the parts of one {@link StateLog}, or one piece, and restores their records into a join. */
public final class PartReader {
    /** Records are decoded many at a time, because creating a decoder is expensive. */
    private static final int DECODED_BYTES = 256 << 10;

    /** One of the join's ways to restore records. */
    @FunctionalInterface
    public interface Restoring {
        void restore(WindowJoin.StoredWindows<HeldRecord> stored) throws IOException;
    }

    private final JoinState state;
    private final WindowJoinConfiguration configuration;
    private final StoredRecordDecoder decoder;
    private final StopSignal stopSignal;
    private final Map<Long, Integer> newerFlags = new HashMap<>();
    private final RunFiles files;
    private final RestoredRecords records;

    /** By the number of a spilled part. */
    private final Map<Long, RunFlags> spilledFlags = new HashMap<>();

    private StoredStatePart.@Nullable Header newest;

    public PartReader(
            JoinState state,
            WindowJoinConfiguration configuration,
            StoredRecordDecoder decoder,
            StopSignal stopSignal) {
        this.state = state;
        this.configuration = configuration;
        this.decoder = decoder;
        this.stopSignal = stopSignal;
        this.files = state.spilled.files;
        this.records = new RestoredRecords(files, configuration.engineSettings());
    }

    /**
     * Reads one part or piece. Parts have to come newest first, because a header says what has become of the records in older
     * parts. One that fails adds no record.
     *
     * @param mayBeHuge whether it can have more records than the heap holds
     */
    public void read(StoredStatePart.Reader part, boolean mayBeHuge) throws IOException {
        StoredStatePart.Header own = part.header();
        StoredStatePart.Header header = Objects.requireNonNullElse(newest, own);
        RestoredRecords.Batch batch = records.new Batch(mayBeHuge);
        decodeAll(part, batch, entry -> {
            int flags = entry.flags() | newerFlags.getOrDefault(entry.sequence(), 0);
            return (flags & WindowEntry.GONE) != 0
                            || entry.position() < header.expiryCutoffs().get(entry.side())
                    ? null
                    : entry.with(entry.sequence(), flags);
        });
        part.forEachBlock(block -> spilledFlags
                .computeIfAbsent(block.part(), unused -> new RunFlags())
                .restore(block.block(), block.flags()));
        for (int side = 0; side < 2; side++) {
            restoreLatestSchema(side, own);
        }
        own.flags().forEach((sequence, flags) -> newerFlags.merge(sequence, flags, (one, other) -> one | other));
        batch.finish();
        newest = header;
    }

    /** Reads a spilled part, unless this node has its file. Returns whether it has. The FlowFile is then the reader's. */
    public boolean readSpilled(StoredStatePart.Reader part, FlowFile flowFile, long number) throws IOException {
        StoredStatePart.Header own = part.header();
        newest = Objects.requireNonNullElse(newest, own);
        int start = Objects.requireNonNullElse(newest.spilledStarts(), Map.<Long, Integer>of())
                .getOrDefault(number, 0);
        RunFlags flags = Objects.requireNonNullElseGet(spilledFlags.remove(number), RunFlags::new);
        // Before all records in the heap, and in the order of the parts.
        long firstSequence = Long.MIN_VALUE + (number << Integer.SIZE);
        List<SharedSchemas.Use> schemas = new ArrayList<>();
        for (int kind = 0; kind < own.kindCount(); kind++) {
            state.schemas()
                    .use(
                            own.schemas().get(own.kind(kind).schema()),
                            own.kind(kind).group())
                    .ifPresent(schemas::add);
        }
        Optional<Segment> file = schemas.size() < own.kindCount() ? Optional.empty() : files.open(flowFile);
        if (file.isPresent()) {
            Side side = side(Objects.requireNonNull(part.next()).side());
            RunCodec codec = new RunCodec(configuration, side, schemas);
            records.add(
                    firstSequence,
                    new SpilledPart(
                            String.valueOf(flowFile.getAttribute(WindowJoinRoutes.RUN)),
                            new Run<>(side, file.get(), codec, flags, start),
                            codec,
                            flowFile));
            return true;
        }
        files.rebuilding(flowFile);
        RestoredRecords.Batch batch = records.new Batch(true);
        decodeAll(
                part,
                batch,
                entry -> entry.sequence() < start
                        ? null
                        : entry.with(firstSequence + entry.sequence(), flags.get((int) entry.sequence())));
        batch.spill();
        batch.finish();
        return false;
    }

    /** {@code current} gives a record as it is now, or null if it has left. */
    private void decodeAll(
            StoredStatePart.Reader part,
            RestoredRecords.Batch target,
            Function<StoredStatePart.Entry, StoredStatePart.@Nullable Entry> current)
            throws IOException {
        Map<Integer, List<StoredStatePart.Entry>> bySchemaAndSide = new HashMap<>();
        long bytes = 0;
        for (StoredStatePart.Entry stored = part.next(); stored != null; stored = part.next()) {
            stopSignal.checkNotStopped();
            StoredStatePart.Entry entry = current.apply(stored);
            if (entry != null) {
                bySchemaAndSide
                        .computeIfAbsent(2 * entry.schema() + entry.side(), unused -> new ArrayList<>())
                        .add(entry);
                bytes += entry.bytes().length + 1;
            }
            if (bytes > DECODED_BYTES) {
                decode(bySchemaAndSide, part.header(), target);
                bytes = 0;
            }
        }
        decode(bySchemaAndSide, part.header(), target);
    }

    private void decode(
            Map<Integer, List<StoredStatePart.Entry>> bySchemaAndSide,
            StoredStatePart.Header header,
            RestoredRecords.Batch target)
            throws IOException {
        // Format 1 does not say which times were confirmed.
        int unconfirmed = header.unconfirmedTimes() == null ? WindowEntry.UNCONFIRMED : 0;
        for (List<StoredStatePart.Entry> alike : bySchemaAndSide.values()) {
            StoredStatePart.Entry first = alike.getFirst();
            StoredStatePart.Kind kind = header.kind(first.schema());
            List<Arrival<HeldRecord>> arrivals =
                    decoder.decode(side(first.side()), header.schemas().get(kind.schema()), kind.group(), alike);
            for (int index = 0; index < alike.size(); index++) {
                StoredStatePart.Entry entry = alike.get(index);
                target.add(new WindowJoin.Stored<>(entry.sequence(), arrivals.get(index), entry.flags() | unconfirmed));
            }
        }
        bySchemaAndSide.clear();
        if (target.isFull()) {
            target.spill();
        }
    }

    private void restoreLatestSchema(int side, StoredStatePart.Header header) throws IOException {
        int schema = header.latestSchemas().get(side);
        if (schema >= 0) {
            state.schemas()
                    .use(header.schemas().get(schema), Map.of())
                    .ifPresent(use -> state.restoreLatestSchema(side(side), use.schema()));
        }
    }

    /** The records of all parts that were read, oldest first, where they are not to be restored. {@link #discard} has to follow if any part could spill. */
    public List<WindowJoin.Stored<HeldRecord>> records() {
        return records.all();
    }

    /** Removes the files and the FlowFiles that the reader has kept. */
    public void discard(ProcessSession session) {
        for (SpilledPart part : records.spilled()) {
            files.folder.delete(part.run.segment().name());
            Stream.ofNullable(part.inherited).forEach(session::remove);
        }
    }

    /** The time of the join that wrote the parts. */
    public SavedTime time() {
        return newest == null
                ? SavedTime.NONE
                : new SavedTime(
                        newest.watermark(),
                        Objects.requireNonNullElse(newest.disorder(), 0L),
                        timeOf(newest, 0),
                        timeOf(newest, 1));
    }

    /** Puts the records of all parts that were read into the log, by one of the join's ways to restore them. */
    public void restore(StateLog log, Restoring restoring) {
        if (newest != null) {
            SavedTime time = time();
            Queue<WindowJoin.Stored<HeldRecord>> stored = new ArrayDeque<>(records.inHeap());
            records.inHeap().clear();
            // Converted records have no stored schema that could stand for their side.
            stored.forEach(record -> state.restoreLatestSchema(
                    record.arrival().side(), record.arrival().item().schema()));
            state.enterInto(log);
            records.spilled().forEach(part -> state.spilled.enter(part, log));
            try {
                restoring.restore(new WindowJoin.StoredWindows<>(
                        records.spilled().stream().map(part -> part.run).toList(), stored, time));
            } catch (IOException e) {
                throw files.noRoomToRestore(e);
            }
            Objects.requireNonNullElse(newest.offsets(), Map.<String, Long>of()).forEach(state::noteOffset);
        }
    }

    private SavedTime.OfSide timeOf(StoredStatePart.Header header, int side) {
        List<List<Long>> unconfirmed = header.unconfirmedTimes();
        List<List<Long>> forgotten = header.forgottenTimes();
        if (unconfirmed == null || forgotten == null) {
            return timeOfFormatOne(header, side);
        }
        List<Long> ends = forgotten.get(side);
        return new SavedTime.OfSide(
                header.newestTimes().get(side),
                unconfirmed.get(side),
                IntStream.range(0, ends.size() / 2)
                        .mapToObj(run -> new Interval(ends.get(2 * run), ends.get(2 * run + 1)))
                        .toList());
    }

    /** Format 1 believed every time, so a side's newest one may be wild. The held records have to confirm it. */
    private SavedTime.OfSide timeOfFormatOne(StoredStatePart.Header header, int side) {
        long certain = Math.min(
                header.newestTimes().get(side),
                header.watermark() + configuration.engineSettings().lateness());
        return SavedTime.OfSide.confirmedBy(
                certain,
                records.inHeap().stream()
                        .map(WindowJoin.Stored::arrival)
                        .filter(arrival -> arrival.side() == side(side))
                        .map(Arrival::time)
                        .toList());
    }

    private static Side side(int stored) {
        return stored == 0 ? Side.LEFT : Side.RIGHT;
    }
}
