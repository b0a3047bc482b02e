package io.mwjoin.window;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * One side's event time: the newest of its records' times that can be believed.
 *
 * <p>A time that is further from it than the longest step is a jump. Ten jumps in a row in one direction move the time.
 * An ordinary record in between shows that they were wild. The first records are jumps too, from the beginning of time.
 */
final class SideTime {
    static final int RECORDS_TO_CONFIRM = 10;

    private final long longestStep;
    private final LongConsumer wildTimes;
    private final List<Long> ahead = new ArrayList<>();
    private final List<Long> behind = new ArrayList<>();
    private long newest = StreamTime.BEGINNING;
    private long accepted;

    SideTime(long longestStep, LongConsumer wildTimes) {
        this.longestStep = longestStep;
        this.wildTimes = wildTimes;
    }

    long newest() {
        return newest;
    }

    /** How many records have borne the time out. */
    long accepted() {
        return accepted;
    }

    /** The latest records' times, in order of arrival, where they are jumps ahead that may yet be confirmed. */
    List<Long> unconfirmed() {
        return List.copyOf(ahead);
    }

    /** As far as the last two records agree, where both are unconfirmed jumps. Otherwise the same as {@link #newest}. */
    long tentative() {
        return ahead.size() < 2 ? newest : Math.min(ahead.getLast(), ahead.get(ahead.size() - 2));
    }

    boolean isJump(long time) {
        return time - newest > longestStep;
    }

    /** For the side's next record. Unlike {@link #observe} it may be repeated. */
    void foresee(long time) {
        if (!isJump(time)) {
            newest = Math.max(newest, time);
        }
    }

    /** Once for each record. */
    void observe(long time) {
        if (isJump(time)) {
            ahead.add(time);
            if (ahead.size() == RECORDS_TO_CONFIRM) {
                jumpAhead();
            }
        } else if (newest - time > longestStep) {
            behind.add(time);
            if (behind.size() == RECORDS_TO_CONFIRM) {
                newest = Collections.max(behind);
                behind.clear();
            }
        } else {
            accept(time);
        }
    }

    /** Only as far as the earliest of the ten, because any of the others may be wild. */
    private void jumpAhead() {
        long earliest = Collections.min(ahead);
        List<Long> fromEarliest = ahead.subList(ahead.indexOf(earliest), ahead.size());
        List<Long> later = List.copyOf(fromEarliest.subList(1, fromEarliest.size()));
        fromEarliest.clear();
        accept(earliest);
        later.forEach(this::observe);
    }

    private void accept(long time) {
        newest = Math.max(newest, time);
        accepted++;
        if (!ahead.isEmpty() || !behind.isEmpty()) {
            ahead.stream().filter(this::isJump).forEach(wildTimes::accept);
            behind.forEach(wildTimes::accept);
            ahead.clear();
            behind.clear();
        }
    }

    void restore(long savedNewest, List<Long> unconfirmed) {
        reset();
        newest = savedNewest;
        unconfirmed.forEach(this::observe);
    }

    void reset() {
        newest = StreamTime.BEGINNING;
        ahead.clear();
        behind.clear();
    }
}
