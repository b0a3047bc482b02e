package io.mwjoin.windowjoin.input;

import io.mwjoin.format.Chunk;
import io.mwjoin.format.Content;
import io.mwjoin.format.PackedSchema;
import io.mwjoin.format.RecordInput;
import io.mwjoin.nifi.ContentFaults;
import io.mwjoin.record.BadContentException;
import io.mwjoin.value.HeapSize;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.state.ArrivalFactory;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** One reading of an input FlowFile. Its methods throw {@link BadContentException} for a fault that concerns only that FlowFile. */
final class ArrivalReader implements AutoCloseable {
    private static final int BUDGET_PER_CHUNK = 256;

    private final WindowJoinTrigger trigger;
    private final Side side;
    private final FlowFile flowFile;
    private final RecordInput<Content> input;
    private final Chunk.Cursor cursor = new Chunk.Cursor();
    private final Deque<Arrival<HeldRecord>> ofChunk = new ArrayDeque<>();
    private Map<String, String> group = Map.of();
    private boolean opened;
    private long position;
    private @Nullable ArrivalFactory arrivals;

    ArrivalReader(WindowJoinTrigger trigger, Side side, FlowFile flowFile) {
        this.trigger = trigger;
        this.side = side;
        this.flowFile = flowFile;
        this.input = trigger.read(flowFile, side);
    }

    /** Moves to this record, unless the reading has begun. Returns the nanoseconds that it took. */
    long openAt(long first) {
        if (opened) {
            return 0;
        }
        opened = true;
        long start = trigger.nanoTime();
        group = trigger.configuration().groups().of(flowFile);
        input.open();
        while (input.count() < first
                && input.next(Math.clamp(first - input.count(), 1, Chunk.MAX_RECORDS), Chunk.MAX_BYTES) != null) {
            trigger.stopSignal().checkNotStopped();
        }
        position = input.count();
        return trigger.nanoTime() - start;
    }

    /** Null at the end. */
    @Nullable
    Arrival<HeldRecord> next() {
        if (ofChunk.isEmpty()) {
            openAt(0);
            readChunk();
        }
        return ofChunk.poll();
    }

    /** The schema of its records. Call it before the first is taken. Null if there are neither records nor columns. */
    @Nullable
    PackedSchema schema() {
        openAt(0);
        if (arrivals == null) {
            readChunk();
        }
        if (arrivals != null) {
            return arrivals.schema();
        }
        RecordSchema columns = input.schema();
        return columns.getFieldCount() == 0
                ? null
                : ContentFaults.guard(() -> RecordInput.activityAfter(0), () -> trigger.state()
                        .schemas()
                        .use(input.open().definition(columns), group)
                        .orElseThrow()
                        .schema());
    }

    private void readChunk() {
        trigger.stopSignal().checkNotStopped();
        Chunk chunk = input.next(
                Chunk.MAX_RECORDS,
                Math.min(Chunk.MAX_BYTES, trigger.configuration().memory().budget() / BUDGET_PER_CHUNK));
        if (chunk != null) {
            ContentFaults.guardAction(() -> RecordInput.activityAfter(position), () -> {
                for (int index = 0; index < chunk.size(); index++) {
                    position++;
                    ofChunk.add(arrivalOf(cursor.moveTo(chunk, index)));
                }
            });
        } else if (arrivals != null) {
            arrivals.warn(trigger.bulletins()::warn);
            input.open().warnings().forEach(trigger.bulletins()::warn);
        }
    }

    private Arrival<HeldRecord> arrivalOf(Chunk.Cursor record) throws IOException, MalformedRecordException {
        if (arrivals == null) {
            arrivals = ArrivalFactory.of(
                    trigger.configuration(), side, trigger.state().schemas(), group, input.open(), record);
        }
        try {
            Arrival<HeldRecord> arrival = arrivals.ofNew(record, flowFile.getEntryDate() * 1000);
            checkCanBeHeld(arrival.bytes() + arrivals.schemaBytes());
            return arrival;
        } catch (BadContentException e) {
            throw new BadContentException("Record " + position + ": " + e.getMessage());
        }
    }

    private void checkCanBeHeld(long bytes) {
        long budget = trigger.configuration().memory().budget();
        if (bytes > budget / 2) {
            throw new BadContentException(
                    "It takes about %s of memory, and one record may take half of the Memory Budget of %s. Raise Memory Budget to %d MB, or take the large fields out before the join."
                            .formatted(
                                    HeapSize.describe(bytes),
                                    HeapSize.describe(budget),
                                    Math.ceilDiv(3 * bytes, 1 << 20)));
        }
    }

    @Override
    public void close() {
        input.close();
    }
}
