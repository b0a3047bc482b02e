package io.mwjoin.window;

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
        Progress progress = of(side);
        progress.newest = Math.max(progress.newest, time);
        progress.observed = true;
        progress.silent = false;
        advance();
    }

    void tick(long now, Set<Side> waiting) {
        boolean wereSilent = left.silent && right.silent;
        for (Side side : Side.values()) {
            Progress progress = of(side);
            boolean heard = progress.observed || waiting.contains(side);
            progress.observed = false;
            progress.heardAt = heard ? now : progress.heardAt;
            progress.silent = !heard && now - progress.heardAt >= idleTimeout;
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
