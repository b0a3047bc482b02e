package io.mwjoin.tablejoin.flow;

import io.mwjoin.clock.TimeService;
import io.mwjoin.nifi.StopSignal;
import io.mwjoin.table.Table;
import io.mwjoin.table.lookup.TableException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;

/**
 * Follows one trigger's progress, and ends it if a table leaves it waiting. Queries are normally cancelled at their timeout; this is for drivers
 * that ignore that, and for the tenants that wait behind a slow one. Owned by the trigger's thread, but the runtime's monitor reads it.
 */
final class Watchdog {
    /** A trigger waits this long at a time, and then calls {@link #beforeWaiting} again. */
    static final Duration WAIT_SLICE = Duration.ofMillis(50);

    /** A look for other tenants can read the whole queue. */
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(250);

    private static final Duration SLACK = Duration.ofSeconds(5);

    private final TableJoinRuntime runtime;
    private final TenantTables tenant;
    private final StopSignal stopSignal;
    private IntPredicate othersCouldGo;
    private final TimeService time;
    private final long startedAt;
    private long lookedForOthersAt;
    private long stalledSince;
    private volatile boolean stalled;
    private volatile long progressedAt;
    private volatile String waitingFor = "";

    /** {@code othersCouldGo} says whether FlowFiles are queued that do not need the tenant's table of this join. */
    Watchdog(TableJoinRuntime runtime, TenantTables tenant, StopSignal stopSignal, IntPredicate othersCouldGo) {
        this.runtime = runtime;
        this.tenant = tenant;
        this.stopSignal = stopSignal;
        this.othersCouldGo = othersCouldGo;
        this.time = runtime.environment().time();
        this.startedAt = time.nanoTime();
        this.progressedAt = startedAt;
        this.lookedForOthersAt = startedAt;
    }

    /** Has the trigger also give way for this reason. */
    void giveWayIf(BooleanSupplier othersWait) {
        othersCouldGo = othersCouldGo.or(join -> othersWait.getAsBoolean());
    }

    void progressed() {
        stalled = false;
        progressedAt = time.nanoTime();
    }

    boolean waitsForDatabase() {
        return stalled;
    }

    /** {@code what} is worded to follow "The processor waits for". */
    void setWaitingFor(String what) {
        waitingFor = what;
    }

    /** What the trigger waits for, if it has made no progress for that long. */
    Optional<String> stalledFor(Duration duration) {
        return time.nanoTime() - progressedAt >= duration.toNanos() ? Optional.of(waitingFor) : Optional.empty();
    }

    /** Throws if the processor has been stopped, or if the table of this join has kept the trigger waiting for too long. */
    void beforeWaiting(int join, String what) throws TableException {
        stopSignal.checkNotStopped();
        waitingFor = what;
        if (!stalled) {
            stalled = true;
            stalledSince = time.nanoTime();
            return;
        }
        Table table = tenant.tables.get(join);
        // Borrowing a connection and running the query may each take the whole timeout.
        Duration maxStall =
                runtime.configuration().queryTimeout().multipliedBy(2).plus(SLACK);
        if (time.nanoTime() - stalledSince > maxStall.toNanos()) {
            TableException outage = TableException.outage(
                    "The database or service has not answered for " + maxStall.toSeconds()
                            + " s. Check it and the network, and set a socket timeout in the pool's URL.",
                    null);
            table.health().failed(outage);
            throw outage;
        }
        if (!tenant.identities.get(join).isFixed() && shouldGiveWay(table, join)) {
            table.health().markTooSlow(false);
            runtime.registry().retryAndCancel();
            tenant.bulletins.warn(
                    "The database is slow to answer, so other tenants go first. This tenant's FlowFiles stay queued, and are tried again. Look there for a lock or a slow query.");
            throw new TriggerRun.RollBack();
        }
    }

    /** Giving way undoes the trigger's work, so it waits at least as long as that work took. */
    private boolean shouldGiveWay(Table table, int join) {
        long now = time.nanoTime();
        if (now - lookedForOthersAt < LOOK_INTERVAL.toNanos()
                || now - stalledSince
                        < Math.max(runtime.registry().slowCallThresholdOf(table).toNanos(), stalledSince - startedAt)) {
            return false;
        }
        lookedForOthersAt = now;
        return othersCouldGo.test(join);
    }
}
