package io.mwjoin.window;

import java.util.List;
import java.util.Set;

/** How far time has come. It advances with the slower side, less the allowed lateness, and never goes back. */
public final class StreamTime {
    /** Before every time, and far enough from the end of a long to subtract any span from. */
    public static final long BEGINNING = Long.MIN_VALUE / 2;

    /** What has to outlive a restart. Silence does not: nobody was listening. */
    public record Saved(long newestLeft, long newestRight, long watermark) {}

    private static final class Progress {
        long newest = BEGINNING;
        long heardAt;
        boolean observed;
        boolean silent;

        /** Whether the other side has had a record since this side's last. */
        boolean awaited;
    }

    private final Progress left = new Progress();
    private final Progress right = new Progress();
    private final long lateness;
    private final long idleTimeout;
    private long watermark = BEGINNING;

    /** The clock when both sides were last seen to be silent. */
    private long driftedAt;

    StreamTime(WindowSettings settings, long now) {
        this.lateness = settings.lateness();
        this.idleTimeout = settings.idleTimeout();
        left.heardAt = now;
        right.heardAt = now;
    }

    private Progress of(Side side) {
        return side == Side.LEFT ? left : right;
    }

    /** An earlier record is late. */
    long watermark() {
        return watermark;
    }

    long newest(Side side) {
        return of(side).newest;
    }

    /** Whether a record at this time is ahead of a side that still holds time back. */
    boolean isAheadOf(Side side, long time) {
        return !of(side).silent && time > of(side).newest;
    }

    void observe(Side side, long time) {
        of(side).newest = Math.max(of(side).newest, time);
        hear(side);
        advance();
    }

    /** A side's silence counts anew from when the other starts to wait for it, however long both were quiet before. */
    private void hear(Side side) {
        Progress own = of(side);
        Progress other = of(side.other());
        if (own.silent || !other.awaited) {
            other.awaited = true;
            other.observed = true;
            other.silent = false;
        }
        own.awaited = false;
        own.observed = true;
        own.silent = false;
    }

    void tick(long now, Set<Side> waiting) {
        waiting.forEach(this::hear);
        boolean wereSilent = left.silent && right.silent;
        for (Progress progress : List.of(left, right)) {
            progress.heardAt = progress.observed ? now : progress.heardAt;
            progress.silent = !progress.observed && now - progress.heardAt >= idleTimeout;
            progress.observed = false;
        }
        advance();
        if (left.silent && right.silent && Math.max(left.newest, right.newest) > BEGINNING) {
            watermark += now - (wereSilent ? driftedAt : Math.max(left.heardAt, right.heardAt) + idleTimeout);
        }
        driftedAt = now;
    }

    private void advance() {
        long slower = left.silent && right.silent
                ? Math.max(left.newest, right.newest)
                : left.silent ? right.newest : right.silent ? left.newest : Math.min(left.newest, right.newest);
        watermark = Math.max(watermark, slower - lateness);
    }

    Saved save() {
        return new Saved(left.newest, right.newest, watermark);
    }

    void restore(Saved saved) {
        left.newest = Math.max(left.newest, saved.newestLeft());
        right.newest = Math.max(right.newest, saved.newestRight());
        watermark = Math.max(watermark, saved.watermark());
    }
}
