package io.mwjoin.tablejoin.flow;

import io.mwjoin.format.Chunk;
import io.mwjoin.table.PendingChunk;
import io.mwjoin.table.PendingChunks;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.tablejoin.plan.PlanCache;
import io.mwjoin.tablejoin.statistics.TaskMetrics;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.apache.nifi.flowfile.FlowFile;
import org.jspecify.annotations.Nullable;

/**
 * The reading and writing of one trigger. It streams the chunks of a batch of FlowFiles through the engine, until none is pending. Later chunks are read while earlier ones
 * still wait for rows, so queries overlap with reading and writing, and small FlowFiles share them. Owned by the trigger's thread.
 */
final class TableJoinBatch {
    /** Reading and writing alternate after a chunk's worth of records, or after this many small FlowFiles. */
    private static final int MAX_STEPS = 256;

    private static final String READER =
            "a FlowFile to be read. Check the content repository, and any schema registry that the Record Reader uses.";
    private static final String WRITER =
            "a FlowFile to be written. Check the content repository, and any schema registry that the Record Writer uses.";

    private final SessionContext trigger;
    private final TenantTables tenant;
    private final Watchdog watchdog;
    private final FlowFileSupply supply;
    private final LargeRecordPermit largeRecords;

    /** The FlowFiles that are not finished, oldest first. Only the last can still be being read. */
    private final Deque<FlowFileJob> jobs = new ArrayDeque<>();

    TableJoinBatch(SessionContext trigger, TenantTables tenant, FlowFileSupply supply, Watchdog watchdog) {
        this.trigger = trigger;
        this.tenant = tenant;
        this.supply = supply;
        this.watchdog = watchdog;
        this.largeRecords = new LargeRecordPermit(trigger.runtime().largeRecords(), trigger.stopSignal(), watchdog);
        watchdog.giveWayIf(largeRecords::isAwaited);
    }

    /** Returns whether there was any FlowFile. */
    boolean run() throws TableException, InterruptedException {
        TenantTables.View view = tenant.open(watchdog);
        try (PendingChunks<FlowFileJob.JobChunk> pending =
                trigger.runtime().engine().newPendingChunks(view.stages())) {
            TaskMetrics metrics = trigger.runtime().metrics();
            long time = trigger.time().nanoTime();
            while (true) {
                watchdog.setWaitingFor(READER);
                boolean moved = read(pending, view.plans());
                time = metrics.charge(TaskMetrics.Activity.READING, time);
                watchdog.setWaitingFor(WRITER);
                moved |= write(pending, moved);
                time = metrics.charge(TaskMetrics.Activity.WRITING, time);
                if (moved) {
                    watchdog.progressed();
                    trigger.stopSignal().checkNotStopped();
                } else if (pending.isEmpty()) {
                    return supply.tookAny();
                } else {
                    await(pending);
                    time = metrics.charge(TaskMetrics.Activity.DATABASE, time);
                }
            }
        } finally {
            jobs.forEach(FlowFileJob::release);
        }
    }

    private void await(PendingChunks<FlowFileJob.JobChunk> pending) throws TableException, InterruptedException {
        int join = pending.awaitedJoin();
        watchdog.beforeWaiting(
                join,
                "the rows of join '"
                        + trigger.configuration().joins().get(join).definition().name()
                        + "'. Look in the database for a lock or a slow query, and check that the pool has a free connection.");
        supply.lookAtQueue();
        if (pending.await(Watchdog.WAIT_SLICE)) {
            watchdog.progressed();
        }
    }

    /** Returns whether it met any record, or the end of a FlowFile. */
    private boolean read(PendingChunks<FlowFileJob.JobChunk> pending, PlanCache plans) {
        int steps = 0;
        for (int records = 0; steps < MAX_STEPS && records < Chunk.MAX_RECORDS && pending.room() > 0; steps++) {
            FlowFileJob job = jobs.isEmpty() || jobs.getLast().isRead() ? nextJob(plans) : jobs.getLast();
            if (job == null) {
                break;
            }
            FlowFileJob.JobChunk chunk = job.nextChunk(
                    Math.min(Chunk.MAX_RECORDS, pending.room()), Math.min(Chunk.MAX_BYTES, pending.maxChunkBytes()));
            if (chunk != null) {
                pending.add(chunk);
                records += chunk.size();
                supply.wasRead(chunk.size());
            }
        }
        return steps > 0;
    }

    /** A FlowFile with large records is finished first, so that its buffers are let go and other tasks get the permit. */
    private @Nullable FlowFileJob nextJob(PlanCache plans) {
        Map.Entry<FlowFile, Long> next = largeRecords.isHeld() ? null : supply.next();
        if (next == null) {
            return null;
        }
        jobs.addLast(new FlowFileJob(supply.trigger(), tenant, plans, largeRecords, next.getKey(), next.getValue()));
        return jobs.getLast();
    }

    /** Writes the chunks that are joined, and returns whether anything moved. If the task {@code canRead}, it returns rather than wait for the writer's thread. */
    private boolean write(PendingChunks<FlowFileJob.JobChunk> pending, boolean canRead) throws TableException {
        pending.advance();
        boolean finishedAny = false;
        int written = 0;
        while (!jobs.isEmpty() && !(canRead && jobs.getFirst().waitsForWriter())) {
            FlowFileJob oldest = jobs.getFirst();
            if (oldest.isAbandoned()) {
                oldest.dropped(pending.dropWhile(chunk -> chunk.job() == oldest));
            }
            // Only one FlowFile's outputs are open at a time.
            if (oldest.isComplete()) {
                oldest.finish();
                jobs.removeFirst();
                supply.commitAheadOf(jobs.peekFirst());
                finishedAny = true;
                continue;
            }
            PendingChunk<FlowFileJob.JobChunk> joined = written < 2 * Chunk.MAX_RECORDS ? pending.poll() : null;
            if (joined == null) {
                break;
            }
            joined.source().job().write(joined);
            written += joined.size();
        }
        trigger.runtime().metrics().addRecords(written);
        return finishedAny || written > 0;
    }
}
