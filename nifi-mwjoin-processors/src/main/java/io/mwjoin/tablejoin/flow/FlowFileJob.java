package io.mwjoin.tablejoin.flow;

import io.mwjoin.format.Chunk;
import io.mwjoin.format.Content;
import io.mwjoin.format.FieldSelection;
import io.mwjoin.format.RecordInput;
import io.mwjoin.format.records.RecordsFormat;
import io.mwjoin.nifi.ContentFaults;
import io.mwjoin.record.BadContentException;
import io.mwjoin.record.Schemas;
import io.mwjoin.table.KeySource;
import io.mwjoin.table.PendingChunk;
import io.mwjoin.table.Table;
import io.mwjoin.table.fetch.KeyColumn;
import io.mwjoin.table.lookup.ReadOptions;
import io.mwjoin.tablejoin.config.TableJoinConfiguration;
import io.mwjoin.tablejoin.definition.ValueSource;
import io.mwjoin.tablejoin.plan.Enricher;
import io.mwjoin.tablejoin.plan.FlowFileContext;
import io.mwjoin.tablejoin.plan.JoinPlan;
import io.mwjoin.tablejoin.plan.KeyExtractor;
import io.mwjoin.tablejoin.plan.PlanCache;
import io.mwjoin.tablejoin.plan.RecordWarnings;
import io.mwjoin.types.Notation;
import io.mwjoin.types.NumberStyle;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** One FlowFile on its way through the engine. The first fault in its content ends its reading and writing, and touches no other FlowFile. Owned by the trigger's thread. */
final class FlowFileJob {
    private static final String WRITING = "The Record Writer cannot write the result";

    /** One of a job's chunks, as the engine sees it. */
    record JobChunk(FlowFileJob job, Chunk records) implements KeySource {
        @Override
        public int size() {
            return records.size();
        }

        @Override
        public long heapBytes() {
            return records.heapBytes();
        }

        @Override
        public ReadOptions options() {
            return job.options;
        }

        @Override
        public boolean failsOnBadRow() {
            return !job.trigger.configuration().rejectsRowFaults();
        }

        @Override
        public boolean hasOneKeyEach(int join) {
            return job.open == null || job.open.plan().hasOneKeyEach(join);
        }

        @Override
        public void findKeys(PendingChunk<?> pending, int join, KeyColumn column) {
            job.attempt(() -> "A key cannot be read", open -> open.keys().findKeys(records, pending, join, column));
        }

        @Override
        public void tooManyKeys(int join, int limit) {
            job.fail(
                    "Join '%s': a record has more than %,d different keys, which is one for each kilobyte of Memory Budget. Split the record before the join, or raise Memory Budget."
                            .formatted(
                                    job.trigger
                                            .configuration()
                                            .joins()
                                            .get(join)
                                            .definition()
                                            .name(),
                                    limit));
        }

        @Override
        public void awaitRoomFor(long bytes) {
            job.needPermit(bytes);
        }
    }

    /** What the job has from its first read until a fault. */
    private record Open(JoinPlan plan, KeyExtractor keys, JobOutputs outputs) {}

    @FunctionalInterface
    private interface Step {
        void run(Open open) throws IOException, SchemaNotFoundException;
    }

    private final SessionContext trigger;
    private final TenantTables tenant;
    private final PlanCache plans;
    private final LargeRecordPermit largeRecords;
    private final FlowFile asQueued;
    private final long queuedAt;
    private FlowFile flowFile;
    private LateRowWait lateRowWait;
    private ReadOptions options;
    private RecordInput<?> input;
    private @Nullable Open open;
    private @Nullable String error;

    /** The table whose outage the FlowFile has to wait out. */
    private @Nullable Table downTable;

    private boolean read;
    private long recordsRead;
    private long recordsDone;

    FlowFileJob(
            SessionContext trigger,
            TenantTables tenant,
            PlanCache plans,
            LargeRecordPermit largeRecords,
            FlowFile flowFile,
            long queuedAt) {
        this.trigger = trigger;
        this.tenant = tenant;
        this.plans = plans;
        this.largeRecords = largeRecords;
        this.asQueued = flowFile;
        this.queuedAt = queuedAt;
        take(flowFile);
    }

    private void take(FlowFile taken) {
        flowFile = taken;
        lateRowWait = new LateRowWait(taken, trigger.configuration().lateRowWait(), trigger.time());
        options = new ReadOptions(queuedAt, lateRowWait.hasWaited(), !lateRowWait.mayWait());
        input = trigger.runtime().needsNoContent()
                ? trigger.leaveUnread(taken)
                : trigger.read(taken, lateRowWait, plans.fields(), this::needPermit);
    }

    private void needPermit(long chunkBytes) {
        largeRecords.need(this, chunkBytes);
    }

    ProcessSession session() {
        return trigger.session();
    }

    /** Null at the end of the FlowFile, and after a fault. */
    @Nullable
    JobChunk nextChunk(int maxRecords, long maxBytes) {
        try {
            if (open == null) {
                open = ContentFaults.guard(() -> WRITING, this::open);
            }
            Chunk chunk = input.next(maxRecords, maxBytes);
            if (chunk != null) {
                recordsRead += chunk.size();
                return new JobChunk(this, chunk);
            }
        } catch (BadContentException e) {
            fail(e);
        }
        closeInput();
        return null;
    }

    private Open open() throws IOException, SchemaNotFoundException {
        if (lateRowWait.isStored()
                && (trigger.runtime().needsNoContent() || !(trigger.runtime().format() instanceof RecordsFormat))) {
            // Content Format or the joins were changed while the FlowFile waited.
            take(StoredWaitConverter.convert(trigger, flowFile, lateRowWait, lateRowWait.ownFormatAttributes()));
        }
        Content content = input.open() instanceof Content records ? records : null;
        RecordSchema schema = input.schema();
        PlanCache.Plans plan = plans.of(schema, path -> content != null && content.mayHoldRecord(path));
        RecordWarnings warnings = new RecordWarnings();
        FlowFileContext context = new FlowFileContext(
                evaluateAttributes(warnings),
                new Notation(
                        trigger.configuration().zone(), content == null ? NumberStyle.NOT_CSV : content.numberStyle()),
                warnings,
                trigger.configuration().rejectsRowFaults());
        return new Open(
                plan.join(),
                new KeyExtractor(plan.join(), context),
                content == null
                        ? new AttributeOutputs(trigger, flowFile, lateRowWait, plan.join(), context)
                        : new TableJoinOutputs(
                                trigger, flowFile, lateRowWait, content, schema, plan, context, this::realFields));
    }

    private Map<ValueSource.Attribute, String> evaluateAttributes(RecordWarnings warnings) {
        Map<ValueSource.Attribute, String> values = new HashMap<>();
        for (TableJoinConfiguration.Join join : trigger.configuration().joins()) {
            for (ValueSource.Attribute attribute : join.attributes()) {
                String value = trigger.configuration()
                        .expressions()
                        .evaluate(attribute.text(), lateRowWait.originalAttributes());
                if (value.isEmpty()) {
                    warnings.emptyAttribute(join.definition().name(), attribute);
                } else {
                    values.put(attribute, value);
                }
            }
        }
        return values;
    }

    /** All the fields of the first record, for advice on a path that finds nothing. The join decodes only the fields that it reads, so the record is read again. */
    private RecordSchema realFields() {
        try (RecordInput<Content> again =
                trigger.read(flowFile, lateRowWait, FieldSelection.everything(), this::needPermit)) {
            Chunk first = again.next(1, Long.MAX_VALUE);
            return first == null ? again.schema() : first.record(0).getSchema();
        } catch (BadContentException e) {
            return Schemas.EMPTY;
        }
    }

    void write(PendingChunk<JobChunk> pending) {
        Chunk chunk = pending.source().records();
        long recordsBefore = recordsDone;
        attempt(() -> WRITING + " for record " + recordsDone, open -> {
            long bytes = pending.bytesPerRecord();
            for (int record = pending.from(); record < pending.to(); record++) {
                boolean lacksRow = lateRowWait.mayWait() && open.keys().lacksRow(chunk, record, pending);
                recordsDone++;
                open.outputs().write(chunk, record, pending, bytes, lacksRow);
            }
        });
        recordsDone = recordsBefore + pending.size();
    }

    /** Does nothing after a fault. */
    private void attempt(Supplier<String> activity, Step step) {
        Open current = open;
        try {
            if (current != null) {
                ContentFaults.guardAction(activity, () -> step.run(current));
            }
        } catch (BadContentException e) {
            fail(e);
        }
    }

    /** Whether it has no further chunk. */
    boolean isRead() {
        return read;
    }

    boolean isAbandoned() {
        return error != null || downTable != null;
    }

    /** Notes records that will not be written, because the FlowFile has failed. */
    void dropped(int records) {
        recordsDone += records;
    }

    boolean isComplete() {
        return read && recordsDone == recordsRead;
    }

    /** Whether its next chunk, or {@link #finish}, would wait for the writer's thread. */
    boolean waitsForWriter() {
        return open != null && open.outputs().isBehind(isComplete());
    }

    void finish() {
        attempt(() -> WRITING, current -> current.outputs().transfer());
        if (downTable != null) {
            putBack(downTable);
        } else if (error != null) {
            Failures.send(trigger, flowFile, error);
        }
        largeRecords.release(this);
    }

    private void putBack(Table table) {
        trigger.runtime().parked().park(asQueued, table);
        if (flowFile.getId() != asQueued.getId()) {
            // It was converted, and NiFi puts no new FlowFile in the input queue. The next trigger passes over it.
            throw new TriggerRun.RollBack();
        }
        trigger.session().transfer(flowFile);
    }

    private void fail(BadContentException fault) {
        if (fault.getCause() instanceof Enricher.RowUnavailableException unavailable) {
            downTable = tenant.tables.get(unavailable.join());
            abandon();
        } else {
            trigger.log().debug("The cause of a failure", fault);
            fail(String.valueOf(fault.getMessage()));
        }
    }

    private void fail(String message) {
        error = message;
        abandon();
    }

    private void abandon() {
        Open partial = open;
        open = null;
        closeInput();
        if (partial != null) {
            partial.outputs().discard();
        }
    }

    /** Closes the streams ahead of a rollback. */
    void release() {
        largeRecords.release(this);
        closeInput();
        if (open != null) {
            open.outputs().release();
        }
    }

    private void closeInput() {
        read = true;
        input.close();
    }
}
