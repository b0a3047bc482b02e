package io.mwjoin.tablejoin.flow;

import io.mwjoin.nifi.StopSignal;
import io.mwjoin.table.lookup.EngineSettings;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * One trigger's permit to read large records. A record takes several times its size while it is parsed and written, and its size is known only once it
 * has been read. So a task that has read more than its share without reaching the end of a chunk waits until no other task is doing so. Owned by the trigger's thread.
 */
final class LargeRecordPermit {
    private static final long MIN_LARGE_BYTES = 1 << 20;

    /** How many times its size a record takes on its way. */
    private static final int AMPLIFICATION = 4;

    /** What all tasks of a processor share. */
    record Shared(Semaphore permit, long largeBytes) {
        Shared(EngineSettings settings, int tasks) {
            this(new Semaphore(1, true), Math.max(MIN_LARGE_BYTES, settings.pendingBytes() / tasks / AMPLIFICATION));
        }
    }

    private final Shared shared;
    private final StopSignal stopSignal;
    private final Watchdog watchdog;

    /** The FlowFiles that have had a large record. A reader's buffers stay large until it is closed. */
    private final Set<Object> holders = new HashSet<>();

    LargeRecordPermit(Shared shared, StopSignal stopSignal, Watchdog watchdog) {
        this.shared = shared;
        this.stopSignal = stopSignal;
        this.watchdog = watchdog;
    }

    /** Waits for the permit if one chunk of the holder's takes this many bytes, and that is large. */
    void need(Object holder, long bytes) {
        if (bytes <= shared.largeBytes()) {
            return;
        }
        if (holders.isEmpty()) {
            await();
        }
        holders.add(holder);
    }

    private void await() {
        watchdog.setWaitingFor(
                "another task to finish a FlowFile with large records. Raise Memory Budget to let them be joined side by side.");
        try {
            while (!shared.permit().tryAcquire(Watchdog.WAIT_SLICE.toNanos(), TimeUnit.NANOSECONDS)) {
                stopSignal.checkNotStopped();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StopSignal.Stopped();
        }
    }

    boolean isHeld() {
        return !holders.isEmpty();
    }

    /** Whether it is held, and another task waits for it. */
    boolean isAwaited() {
        return isHeld() && shared.permit().hasQueuedThreads();
    }

    void release(Object holder) {
        if (holders.remove(holder) && holders.isEmpty()) {
            shared.permit().release();
        }
    }
}
