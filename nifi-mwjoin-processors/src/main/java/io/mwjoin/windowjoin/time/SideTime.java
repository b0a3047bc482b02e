package io.mwjoin.windowjoin.time;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * One side's event time: the newest of its records' times that can be believed.
 *
 * <p>A time that differs from it by more than the jump threshold is a <em>jump</em>. Ten jumps in a row in one
 * direction confirm each other, and move the time. An ordinary record in between shows that they were <em>wild</em>.
 * The first records are jumps too, because the time starts at {@link SavedTime#MIN_TIME}.
 *
 * <p>Invariant: {@code ahead} and {@code behind} hold the jumps since the last ordinary record, fewer than ten each.
 */
public final class SideTime {
    public static final int RECORDS_TO_CONFIRM = 10;

    @FunctionalInterface
    public interface WildTimes {
        void found(long time, long usualTime);
    }

    private final long jumpThreshold;
    private final WildTimes wildTimes;
    private final List<Long> ahead = new ArrayList<>();
    private final List<Long> behind = new ArrayList<>();
    private long newest = SavedTime.MIN_TIME;
    private long accepted;

    /** Whether records are so far apart that each is a jump. The time then trails nine records behind. */
    private boolean sparse;

    public SideTime(long jumpThreshold, WildTimes wildTimes) {
        this.jumpThreshold = jumpThreshold;
        this.wildTimes = wildTimes;
    }

    public long newest() {
        return newest;
    }

    /** How many records have agreed with the side's time. */
    long accepted() {
        return accepted;
    }

    /** The latest records' times, in order of arrival, where they are jumps ahead that may yet be confirmed. */
    public List<Long> unconfirmed() {
        return List.copyOf(ahead);
    }

    /**
     * The time that the last two records have both reached, if they are unconfirmed jumps. Otherwise {@link #newest}.
     */
    public long tentative() {
        return ahead.size() < 2 ? newest : Math.min(ahead.getLast(), ahead.get(ahead.size() - 2));
    }

    /** The last record's time, if it is an unconfirmed jump. Otherwise {@link #newest}. */
    public long latest() {
        return ahead.isEmpty() ? newest : ahead.getLast();
    }

    /** The best guess at the side's time, which reports of partnerless records go by. */
    public long likely() {
        return sparse ? tentative() : newest;
    }

    public boolean isJump(long time) {
        return time - newest > jumpThreshold;
    }

    /**
     * Moves the time to that of the side's next record, unless that is a jump. Unlike {@link #observe}, it may be
     * called again for the same record.
     */
    public void advanceSide(long time) {
        if (!isJump(time)) {
            newest = Math.max(newest, time);
        }
    }

    /** Takes a record's time into account. Call it once for each record. */
    public void observe(long time) {
        if (isJump(time)) {
            ahead.add(time);
            if (ahead.size() == RECORDS_TO_CONFIRM) {
                jumpAhead();
            }
        } else if (newest - time > jumpThreshold) {
            behind.add(time);
            if (behind.size() == RECORDS_TO_CONFIRM) {
                newest = Collections.max(behind);
                behind.clear();
            }
        } else {
            accept(time);
        }
    }

    /** Confirms a jump. The time moves only to the earliest of the jumps, because any of the others may be wild. */
    private void jumpAhead() {
        long earliest = Collections.min(ahead);
        int index = ahead.indexOf(earliest);
        if (index > 0 && isWildBehind(earliest, ahead.get(index - 1))) {
            wildTimes.found(ahead.remove(index), ahead.get(index - 1));
            return;
        }
        List<Long> fromEarliest = ahead.subList(index, ahead.size());
        List<Long> later = List.copyOf(fromEarliest.subList(1, fromEarliest.size()));
        fromEarliest.clear();
        accept(earliest);
        later.forEach(this::observe);
        sparse = ahead.size() > RECORDS_TO_CONFIRM / 2;
    }

    /** Of two neighbours that are a jump out of order, the wild one is further from the median. */
    private boolean isWildBehind(long time, long previous) {
        long median = ahead.stream().sorted().toList().get((ahead.size() - 1) / 2);
        return previous - time > jumpThreshold && median - time > Math.abs(previous - median);
    }

    /** Lets two records confirm a jump, for when ten do not fit in memory. Returns whether there were two. */
    public boolean confirmEarly() {
        boolean enough = ahead.size() >= 2;
        if (enough) {
            jumpAhead();
        }
        return enough;
    }

    private void accept(long time) {
        newest = Math.max(newest, time);
        accepted++;
        sparse = false;
        if (!ahead.isEmpty() || !behind.isEmpty()) {
            Stream.concat(ahead.stream().filter(this::isJump), behind.stream())
                    .forEach(wild -> wildTimes.found(wild, newest));
            ahead.clear();
            behind.clear();
        }
    }

    public void restore(long savedNewest, List<Long> unconfirmed) {
        reset();
        newest = savedNewest;
        unconfirmed.forEach(this::observe);
    }

    public void reset() {
        newest = SavedTime.MIN_TIME;
        sparse = false;
        ahead.clear();
        behind.clear();
    }
}
