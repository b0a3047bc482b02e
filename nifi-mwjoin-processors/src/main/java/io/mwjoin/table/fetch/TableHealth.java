package io.mwjoin.table.fetch;

import io.mwjoin.clock.Backoff;
import io.mwjoin.table.lookup.TableException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Whether one table can be read, and when to try again if it cannot. Its descriptions, queries and polls all report here. Thread-safe. */
public final class TableHealth {
    /** Long enough for most queries, and short enough for the tenants that wait behind one. */
    public static final Duration FIRST_SLOW_CALL_THRESHOLD = Duration.ofSeconds(2);

    private static final Duration MAX_SLOW_CALL_THRESHOLD = Duration.ofDays(1);

    /** Longer than the longest pause between two tries. */
    private static final Duration FAULT_MEMORY = Duration.ofSeconds(20);

    public enum State {
        /** Its first description has not ended. */
        DESCRIBING,
        READY,
        /** The database does not answer, or too slowly. */
        DOWN,
        /** The database answers, but somebody has to change the table or the join. */
        BROKEN
    }

    private final LongSupplier clock;
    private final Consumer<TableException> faults;
    private final Backoff backoff = new Backoff();
    private volatile State state = State.DESCRIBING;
    private volatile Duration slowCallThreshold = FIRST_SLOW_CALL_THRESHOLD;
    private @Nullable State lastFault;
    private long lastFaultAt;
    private boolean cancelled;
    private int calls;
    private long lastResponseAt;

    /** {@code faults} is told of each fault that keeps FlowFiles queued. */
    public TableHealth(LongSupplier clock, Consumer<TableException> faults) {
        this.clock = clock;
        this.faults = faults;
    }

    public State state() {
        return state;
    }

    public boolean hasFault() {
        return state == State.DOWN || state == State.BROKEN;
    }

    public void markReady() {
        state = State.READY;
    }

    /** Forgets that there was a fault, for a table that turns out not to exist. */
    public void reset() {
        state = State.DESCRIBING;
    }

    public void failed(TableException fault) {
        if (note(fault.isOutage() ? State.DOWN : State.BROKEN)) {
            faults.accept(fault);
        }
    }

    /** Returns whether the fault is news, and not the end of a call that was cancelled. */
    private synchronized boolean note(State fault) {
        state = fault;
        lastFault = fault;
        lastFaultAt = clock.getAsLong();
        backoff.failed(lastFaultAt);
        return !cancelled;
    }

    /** Notes that it is too slow for others to wait. It is waited for longer next time, so that a slow table gets through too. */
    public synchronized void markTooSlow(boolean isCancelled) {
        note(State.DOWN);
        cancelled |= isCancelled;
        slowCallThreshold = Collections.min(List.of(MAX_SLOW_CALL_THRESHOLD, slowCallThreshold.multipliedBy(2)));
    }

    /** Notes a failure that no record waits for, such as a poll's. It only spaces out the next tries. */
    public void backgroundFailed() {
        backoff.failed(clock.getAsLong());
    }

    public synchronized void backgroundSucceeded() {
        if (lastFault == null) {
            backoff.succeeded();
        }
    }

    /** Notes a query that was answered in this time. */
    synchronized void querySucceeded(long nanos) {
        backoff.succeeded();
        state = state == State.DOWN ? State.READY : state;
        slowCallThreshold = Duration.ofNanos(
                Math.clamp(4 * nanos, FIRST_SLOW_CALL_THRESHOLD.toNanos(), slowCallThreshold.toNanos()));
    }

    /** Notes that FlowFiles have been joined to it. */
    public synchronized void flowFilesJoined() {
        if (lastFault != null) {
            backoff.succeeded();
            lastFault = null;
        }
    }

    /** Whether it has been failing for so long that it should be left alone for now. */
    public boolean isPausing() {
        return backoff.isPausing(clock.getAsLong());
    }

    /** The fault that it has, or that has kept FlowFiles queued lately. */
    public synchronized @Nullable State recentFault() {
        return hasFault() ? state : clock.getAsLong() - lastFaultAt <= FAULT_MEMORY.toNanos() ? lastFault : null;
    }

    /** How long other tenants wait for it. */
    public Duration slowCallThreshold() {
        return slowCallThreshold;
    }

    /** Every call of the source lies between this and {@link #callEnded}. */
    public synchronized void callBegan() {
        if (calls++ == 0) {
            lastResponseAt = clock.getAsLong();
            cancelled = false;
        }
    }

    public synchronized void callEnded() {
        calls--;
        lastResponseAt = clock.getAsLong();
    }

    /** Whether a call is running that has not been cancelled. */
    public synchronized boolean isBusy() {
        return calls > 0 && !cancelled;
    }

    public synchronized int calls() {
        return calls;
    }

    /** Whether a call has been running for longer than the threshold for a slow call. */
    public synchronized boolean hangs() {
        return isBusy() && clock.getAsLong() - lastResponseAt > slowCallThreshold.toNanos();
    }
}
