package io.mwjoin.windowjoin.time;

import io.mwjoin.windowjoin.entry.Side;
import java.util.List;
import java.util.Set;

/** Which sides are silent. The timers are not saved, because downtime is not idleness. */
public final class IdleTimers {
    private static final class Timer {
        long lastRecordAt;

        /** Whether the timer restarts at the next tick. Deferring that saves reading the clock for each record. */
        boolean restarted;

        boolean silent;

        /** Whether the other side has had a record since this side's last. */
        boolean awaited;
    }

    private final Timer left = new Timer();
    private final Timer right = new Timer();
    private final long timeout;
    private long tickedAt;

    public IdleTimers(long timeout, long now) {
        this.timeout = timeout;
        left.lastRecordAt = now;
        right.lastRecordAt = now;
    }

    private Timer of(Side side) {
        return side == Side.LEFT ? left : right;
    }

    public boolean isSilent(Side side) {
        return of(side).silent;
    }

    /** How long both sides had been past the timeout at the last tick. */
    public long bothSilentFor() {
        return Math.max(0, tickedAt - bothSilentAt());
    }

    /** The clock time from which both sides are silent, if no record comes. */
    public long bothSilentAt() {
        return (left.restarted || right.restarted ? tickedAt : Math.max(left.lastRecordAt, right.lastRecordAt))
                + timeout;
    }

    /**
     * Notes a record of this side. The other side's timer restarts too when it begins to be waited for, however long
     * both were quiet before.
     */
    public void hear(Side side) {
        Timer own = of(side);
        Timer other = of(side.other());
        if (own.silent || !other.awaited) {
            other.awaited = true;
            other.restarted = true;
            other.silent = false;
        }
        own.awaited = false;
        own.restarted = true;
        own.silent = false;
    }

    /** Treats the side as silent until the next tick. */
    public void silence(Side side) {
        of(side).silent = true;
    }

    public void tick(long now, Set<Side> waiting) {
        waiting.forEach(this::hear);
        for (Timer timer : List.of(left, right)) {
            timer.lastRecordAt = timer.restarted ? now : timer.lastRecordAt;
            timer.silent = !timer.restarted && now - timer.lastRecordAt >= timeout;
            timer.restarted = false;
        }
        tickedAt = now;
    }
}
