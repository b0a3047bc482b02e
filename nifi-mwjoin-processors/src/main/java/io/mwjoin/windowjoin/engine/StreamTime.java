package io.mwjoin.windowjoin.engine;

import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.time.Disorder;
import io.mwjoin.windowjoin.time.DueQueue;
import io.mwjoin.windowjoin.time.IdleTimers;
import io.mwjoin.windowjoin.time.SavedTime;
import io.mwjoin.windowjoin.time.SideTime;
import java.util.List;
import java.util.stream.Stream;

/**
 * The join's two times.
 *
 * <p>The <em>watermark</em> is the slower side's event time less the allowed lateness. Where records are kept, it does
 * not move. The <em>reporting time</em> decides when a record's wait for a partner is over. Where records are kept,
 * its report trails that by the {@link Disorder}, and by the idle timeout on the clock.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>Only records move the watermark, never the clock. It never decreases, except at a flush.
 *   <li>Only the watermark makes a record late or lets a held one expire. So the pairs depend on the records alone.
 *   <li>The reporting time is never behind the watermark. It runs ahead while a side is silent or sparse, and falls
 *       back when records resume.
 *   <li>The reporting time is computed and never stored, so a restart cannot count downtime as silence.
 * </ul>
 */
public final class StreamTime {

    private final SideTime left;
    private final SideTime right;
    private final IdleTimers idle;
    private final Disorder disorder;
    private final boolean keepsRecords;
    private final long idleTimeout;
    private final long lateness;
    private final long jumpThreshold;
    private long watermark = SavedTime.MIN_TIME;

    StreamTime(WindowJoinSettings settings, IdleTimers idle, ResultListener<?> listener, long now) {
        this.disorder = new Disorder(settings.idleTimeout(), now);
        this.keepsRecords = settings.keepsRecords();
        this.idleTimeout = settings.idleTimeout();
        this.lateness = settings.lateness();
        this.jumpThreshold = settings.jumpThreshold();
        this.idle = idle;
        this.left = new SideTime(jumpThreshold, (time, usual) -> listener.wild(Side.LEFT, time, usual));
        this.right = new SideTime(jumpThreshold, (time, usual) -> listener.wild(Side.RIGHT, time, usual));
    }

    SideTime of(Side side) {
        return side == Side.LEFT ? left : right;
    }

    long newest(Side side) {
        return of(side).newest();
    }

    /** A record before the watermark is late. */
    long watermark() {
        return watermark;
    }

    /** Whether the time is a jump ahead of both its own side and the watermark. */
    boolean isUnconfirmed(Side side, long time) {
        return of(side).isJump(time) && time - watermark - lateness > jumpThreshold;
    }

    /** Whether the time is a jump ahead of the likely times of both sides. */
    boolean isFarAhead(long time) {
        return left.isJump(time) && right.isJump(time) && time - likelyNewest(left, right) > jumpThreshold;
    }

    void advanceSide(Side side, long time) {
        of(side).advanceSide(time);
        advance(side);
    }

    void observe(Side side, long time) {
        of(side).observe(time);
        advance(side);
    }

    private void advance(Side heard) {
        idle.hear(heard);
        advance();
    }

    /**
     * Calls {@link SideTime#confirmEarly} on the side that holds the watermark back, and returns whether that confirmed
     * a jump.
     */
    boolean confirmSlowerSideEarly() {
        boolean confirmed = (left.newest() <= right.newest() && left.confirmEarly())
                || (right.newest() <= left.newest() && right.confirmEarly());
        advance();
        return confirmed;
    }

    private void advance() {
        if (!keepsRecords) {
            watermark = Math.max(watermark, slowerSide() - lateness);
        }
    }

    long slowerSide() {
        return Math.min(left.newest(), right.newest());
    }

    /** The watermark that users are shown. */
    long trailingTime() {
        return keepsRecords ? Math.max(watermark, slowerSide() - lateness - disorder.lateness()) : watermark;
    }

    long disorder() {
        return disorder.lateness();
    }

    /** Learns from a record that has found a partner. Two wild times that meet at once say nothing about the feed. */
    void notePair(long recordTime, boolean cameAfterReport) {
        long behind = slowerSide() - recordTime;
        if (keepsRecords && behind > 0 && (cameAfterReport || behind <= jumpThreshold)) {
            disorder.note(behind, cameAfterReport);
        }
    }

    /**
     * How far reports may go at a tick. Where records are kept, none is made while input is waiting, since the partner
     * may be in it. When both sides are silent, the idle timeout has been waited for already.
     */
    DueQueue.Progress progress(long now, boolean inputWaits) {
        if (!keepsRecords) {
            return DueQueue.Progress.withoutDelay(reportingTime());
        }
        disorder.tick(now);
        long passedBy = idle.isSilent(Side.LEFT) && idle.isSilent(Side.RIGHT) ? now : now - idleTimeout;
        return new DueQueue.Progress(
                reportingTime() - disorder.lateness(), now, inputWaits ? Long.MIN_VALUE : passedBy);
    }

    /** The clock time at which reports reach this event time if no more records come. */
    long clockAt(long eventTime) {
        long ahead = eventTime + lateness - likelyNewest(left, right);
        return disorder.earliest(trailing -> idle.bothSilentAt() + Math.max(0, ahead + trailing));
    }

    /** Whether the side's latest records are past this time, though too few have come to confirm it. */
    boolean seemsPast(Side side, long time) {
        return (keepsRecords ? of(side).latest() : of(side).tentative()) >= time;
    }

    long reportingTime() {
        boolean leftSilent = idle.isSilent(Side.LEFT);
        boolean rightSilent = idle.isSilent(Side.RIGHT);
        SideTime active = leftSilent ? right : left;
        long time;
        if (!leftSilent && !rightSilent) {
            time = Math.min(plausibleNewest(left, right), plausibleNewest(right, left));
        } else if (leftSilent && rightSilent) {
            time = likelyNewest(left, right) + idle.bothSilentFor();
        } else if (active.newest() > SavedTime.MIN_TIME) {
            time = active.likely();
        } else {
            time = Math.min(likelyNewest(active), likelyNewest(left, right));
        }
        return Math.max(watermark, time - lateness);
    }

    /** A side's time for reports. An unconfirmed jump counts already where the other side's time agrees with it. */
    private static long plausibleNewest(SideTime side, SideTime other) {
        long tentative = side.tentative();
        return other.isJump(tentative) ? side.likely() : tentative;
    }

    /**
     * The newest likely time of these sides. It includes unconfirmed times as far as they follow on without a jump,
     * which gives a time also to a side that has had fewer than ten records.
     */
    private long likelyNewest(SideTime... sides) {
        List<Long> unconfirmed = Stream.of(sides)
                .flatMap(side -> side.unconfirmed().stream())
                .sorted()
                .toList();
        long newest = Stream.of(sides).mapToLong(SideTime::likely).max().orElseThrow();
        for (long time : unconfirmed) {
            if (newest == SavedTime.MIN_TIME || time - newest <= jumpThreshold) {
                newest = Math.max(newest, time);
            }
        }
        return newest;
    }

    void restore(SavedTime saved) {
        watermark = saved.watermark();
        disorder.note(keepsRecords ? saved.disorder() : 0, false);
        for (Side side : Side.values()) {
            of(side).restore(saved.of(side).newest(), saved.of(side).unconfirmed());
        }
    }

    void reset() {
        watermark = SavedTime.MIN_TIME;
        disorder.reset();
        left.reset();
        right.reset();
    }
}
