package io.mwjoin.windowjoin.state;

import io.mwjoin.clock.TimeService;
import io.mwjoin.format.ContentFormat;
import io.mwjoin.format.PackedSchema;
import io.mwjoin.nifi.Queues;
import io.mwjoin.windowjoin.config.WindowJoinConfiguration;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.engine.ResultListener;
import io.mwjoin.windowjoin.engine.StateListener;
import io.mwjoin.windowjoin.engine.WindowJoin;
import io.mwjoin.windowjoin.engine.WindowJoinSettings;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.spill.Run;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/**
 * The join and its windows in memory and on disk, which equal the FlowFiles on the {@code window} loop after every commit. After a
 * rollback they are thrown away, and restored from the loop. Owned by whichever thread has the trigger.
 */
public final class JoinState implements AutoCloseable {
    /** The offsets of partly joined inputs are bounded, because that of an input which a user deletes is never removed. */
    private static final int MAX_OFFSETS = 100;

    private final ResultRelay<HeldRecord> results = new ResultRelay<>();
    /** One on a single node, and one for each partition on a cluster. */
    private final List<StateLog> logs = new ArrayList<>();

    private final SharedSchemas schemas;
    final SpilledParts spilled;
    private final WindowJoin<HeldRecord> join;
    /** Each side's latest schema gives its fields to the missing half of an outer join's result. */
    private final Map<Side, PackedSchema> latestSchemas = new EnumMap<>(Side.class);

    /** By UUID, how many records have been joined of the inputs that were held between commits. */
    private final SequencedMap<String, Long> offsets = new LinkedHashMap<>();

    /** The log for the records that are entering the windows. */
    private @Nullable StateLog entering;

    public JoinState(
            WindowJoinConfiguration configuration,
            ContentFormat format,
            @Nullable BiPredicate<HeldRecord, HeldRecord> condition,
            RunFiles files,
            TimeService time) {
        WindowJoinSettings settings = configuration.engineSettings();
        // A batch is one group, and is joined alone.
        this.schemas = new SharedSchemas(
                format,
                configuration.isBatch() ? List.of() : configuration.groups().attributes(),
                settings.memoryBytes());
        this.spilled = new SpilledParts(files, logs, schemas, settings.memoryBytes());
        this.join = new WindowJoin<>(
                settings, condition, results, new Bookkeeping(), spilled, () -> time.nanoTime() / 1000);
    }

    /** The join may give results only while they have somewhere to go. */
    public void sendResultsTo(@Nullable ResultListener<HeldRecord> listener) {
        results.target = listener;
    }

    /** Records have to be added through {@link #add}, and the windows flushed through {@link #flush}. */
    public WindowJoin<HeldRecord> join() {
        return join;
    }

    public StateLog newLog() {
        logs.add(new StateLog());
        return logs.getLast();
    }

    /** Forgets a log whose records have all left, and that is not to be stored. */
    public void dropLog(StateLog log) {
        logs.remove(log);
    }

    public void add(Arrival<HeldRecord> arrival, StateLog log) {
        latestSchemas.put(arrival.side(), arrival.item().schema());
        enterInto(log);
        join.add(arrival);
    }

    void enterInto(StateLog log) {
        entering = log;
    }

    public void flush() {
        join.flush();
        logs.forEach(StateLog::headerChanged);
    }

    /** Zero for an input that has none here. */
    public long offsetOf(String uuid) {
        return offsets.getOrDefault(uuid, 0L);
    }

    /** Zero removes the input's offset. */
    public void noteOffset(String uuid, long offset) {
        if (offset != offsetOf(uuid)) {
            offsets.remove(uuid);
            if (offset > 0) {
                offsets.put(uuid, offset);
            }
            if (offsets.size() > MAX_OFFSETS) {
                offsets.pollFirstEntry();
            }
            logs.forEach(StateLog::headerChanged);
        }
    }

    public SharedSchemas schemas() {
        return schemas;
    }

    /** Null for a side that has had no record yet. */
    public @Nullable PackedSchema latestSchema(Side side) {
        return latestSchemas.get(side);
    }

    /** A stored schema is older than that of any record which has come since. */
    void restoreLatestSchema(Side side, PackedSchema schema) {
        if (latestSchemas.putIfAbsent(side, schema) == null) {
            logs.forEach(StateLog::headerChanged);
        }
    }

    /** Whether this is a {@code window} FlowFile of another log, from before a stop or from another node. */
    public boolean isForeign(FlowFile flowFile) {
        return flowFile.getAttribute(WindowJoinRoutes.FORMAT) != null
                && logs.stream().noneMatch(log -> log.owns(flowFile));
    }

    /** Brings the loop up to date, as part of the session's commit. */
    public void store(ProcessSession session) {
        boolean replacedAny = false;
        for (StateLog log : logs) {
            replacedAny |= log.isChanged()
                    && log.write(
                            session,
                            new PartWriter(
                                    join.time(),
                                    Stream.of(Side.values())
                                            .map(join::expiryCutoff)
                                            .toList(),
                                    latestSchemas,
                                    offsets));
        }
        if (replacedAny) {
            session.remove(
                    Queues.takeAll(session, flowFile -> logs.stream().anyMatch(log -> log.hasReplaced(flowFile))));
        }
    }

    public int storedFlowFiles() {
        return logs.stream().mapToInt(StateLog::flowFiles).sum();
    }

    Stream<Run<HeldRecord>> runs() {
        return spilled.runs();
    }

    @Override
    public void close() {
        join.close();
    }

    private final class Bookkeeping implements StateListener<HeldRecord> {
        @Override
        public long sharedBytes() {
            return schemas.heldBytes();
        }

        @Override
        public void entered(WindowEntry<HeldRecord> entry) {
            schemas.hold(entry.item().schemaUse());
            Objects.requireNonNull(entering).entered(entry);
        }

        @Override
        public void flagged(WindowEntry<HeldRecord> entry) {
            // A run notes its own flags.
            if (!entry.isSpilled()) {
                logOf(entry).flagged(entry);
            }
        }

        @Override
        public void spilled(Run<HeldRecord> run, List<WindowEntry<HeldRecord>> records) {
            spilled.enter(run, logOf(records.getFirst()));
        }

        @Override
        public void shortened(Run<HeldRecord> run) {
            spilled.shortened(run);
        }

        @Override
        public void leaving(WindowEntry<HeldRecord> entry) {
            schemas.release(entry.item().schemaUse());
            logOf(entry).leaving(entry);
        }

        private static StateLog logOf(WindowEntry<HeldRecord> entry) {
            return Objects.requireNonNull(entry.item().owner).log;
        }
    }
}
