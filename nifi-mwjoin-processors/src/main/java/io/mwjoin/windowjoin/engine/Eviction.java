package io.mwjoin.windowjoin.engine;

import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.ExpiryQueue;
import io.mwjoin.windowjoin.entry.Interval;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.spill.Run;
import io.mwjoin.windowjoin.time.Lateness;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Frees memory, in this order: it forgets the records that no side is likely to need, spills others to disk, forgets the overdue
 * ones although a side may need them, and at last sheds. What is forgotten is noted, so that no pair is lost in silence.
 */
final class Eviction<T> {
    /** Records that time never reaches are never the oldest, so they may be only this fraction of a full window. */
    private static final int WILD_SHARE_DIVISOR = 4;

    private final Windows<T> windows;
    private final WindowJoinSettings settings;
    private final Pairing<T> pairing;
    private final Retention<T> retention;
    private final Spilling<T> spilling;
    private final ResultListener<T> results;
    private final StateListener<T> state;
    private final StreamTime time;
    private final Window<T> left;
    private final Window<T> right;

    Eviction(Windows<T> windows, Pairing<T> pairing, Retention<T> retention, Spilling<T> spilling) {
        this.windows = windows;
        this.settings = windows.settings();
        this.pairing = pairing;
        this.retention = retention;
        this.spilling = spilling;
        this.results = windows.results();
        this.state = windows.state();
        this.time = windows.time();
        this.left = windows.left();
        this.right = windows.right();
    }

    long bytes() {
        return left.bytes() + right.bytes() + state.sharedBytes() + pairing.bytes();
    }

    /** The memory of the records that are not overdue, with their part of the shared memory. */
    long pendingBytes() {
        double share = (double) (left.pendingRecords() + right.pendingRecords())
                / Math.max(1, left.heapRecords() + right.heapRecords());
        return left.pendingBytes() + right.pendingBytes() + (long) (share * (state.sharedBytes() + pairing.bytes()));
    }

    /**
     * Frees memory until the windows fit the limit, and returns whether they do. Overdue records are forgotten oldest
     * first. Wild ones go before them, but where records are kept, only as a last resort or once they are many.
     */
    boolean shrinkTo(long limit) {
        if (forgetOverdueBeyond(limit)) {
            return true;
        }
        left.unconfirmed.wild(retention.isUnconfirmed).forEach(this::forget);
        right.unconfirmed.wild(retention.isUnconfirmed).forEach(this::forget);
        return bytes() <= limit;
    }

    /** The same, without the last resort. */
    boolean forgetOverdueBeyond(long limit) {
        if (bytes() <= limit) {
            return true;
        }
        thinOutWild(left);
        thinOutWild(right);
        while (bytes() > limit) {
            if (!freeSome()) {
                return false;
            }
        }
        return true;
    }

    private boolean freeSome() {
        WindowEntry<T> oldest = ExpiryQueue.older(left.oldestOverdue(), right.oldestOverdue());
        if (oldest != null && !spilling.isWanted(oldest.side(), oldest.time) && !spilling.isCrowded()) {
            Run<T> run = older(left.spilled.oldestRun(), right.spilled.oldestRun());
            if (run != null && run.lastTime() <= oldest.time && !spilling.isWanted(run.side(), run.lastTime())) {
                run.entries().forEach(this::forget);
            } else {
                forget(oldest);
            }
        } else if (spilling.spill()) {
            spilling.surplusRuns().forEach(run -> run.entries().forEach(this::forget));
        } else {
            // A fault of the disk may cost time, but no pair.
            return !(spilling.hasFault() && (oldest == null || spilling.isNeeded(oldest.side(), oldest.time)))
                    && forgetOldest(oldest);
        }
        return true;
    }

    /** A run goes whole, since only that makes room on disk. It frees next to no memory, so it stays while the disk cannot be written. */
    private boolean forgetOldest(@Nullable WindowEntry<T> inHeap) {
        Run<T> run = settings.countBased() || spilling.hasFault() ? null : older(overdueRun(left), overdueRun(right));
        if (run != null && (inHeap == null || run.lastTime() <= inHeap.time || time.isFarAhead(run.lastTime()))) {
            run.entries().forEach(this::forget);
        } else if (inHeap != null) {
            forget(inHeap);
        }
        return run != null || inHeap != null;
    }

    private @Nullable Run<T> overdueRun(Window<T> window) {
        return window.spilled.isEmpty() ? null : window.spilled.overdueRun(time.reportingTime() - window.span);
    }

    private static <T> @Nullable Run<T> older(@Nullable Run<T> one, @Nullable Run<T> other) {
        return one == null || (other != null && other.lastTime() < one.lastTime()) ? other : one;
    }

    private void thinOutWild(Window<T> window) {
        if (!settings.keepsRecords()) {
            window.unconfirmed.wild(retention.isUnconfirmed).forEach(retention::drop);
        }
        while (window.formerlyUnconfirmed.size() > window.heapRecords() / WILD_SHARE_DIVISOR) {
            WindowEntry<T> record = window.formerlyUnconfirmed.remove();
            if (!record.is(WindowEntry.GONE) && time.isFarAhead(record.time)) {
                forget(record);
            }
        }
    }

    /**
     * Notes the record's time, so that its partners will be late. A time that is far ahead would make correct records
     * late when the streams get there, so such a record goes to late itself.
     */
    private void forget(WindowEntry<T> record) {
        results.forgotten(record.side());
        pairing.settle(record);
        if (record.key != null && time.isFarAhead(record.time)) {
            results.late(
                    new Arrival<>(record.side(), record.time, record.key, 0, record.item()),
                    new Lateness(0, Lateness.Cause.FAR_AHEAD, 0));
        } else if (record.key != null) {
            pairing.closeChoicesOf(record, leftTime -> left.forgotten.add(new Interval(leftTime, leftTime)));
            windows.of(record.side()).forgotten.add(new Interval(record.time, record.time));
        }
        retention.drop(record);
    }

    /**
     * Sheds records until the windows fit the budget. A held record yields pairs at the other side's rate, so the side
     * that yields fewer pairs for each byte loses its oldest.
     */
    void shedToFit(double leftShare) {
        while (!shrinkTo(settings.memoryBytes())) {
            double leftYield = (1 - leftShare) * left.heapRecords() / Math.max(1, left.bytes());
            double rightYield = leftShare * right.heapRecords() / Math.max(1, right.bytes());
            Window<T> window = right.size() == 0 || (left.size() > 0 && leftYield < rightYield) ? left : right;
            if (spilling.hasFault() && window.heapRecords() == 0) {
                window = windows.of(window.side.other());
            }
            Run<T> run = spilling.hasFault() && window.heapRecords() > 0 ? null : window.spilled.oldestRun();
            if (window.size() == 0) {
                return;
            }
            if (run != null) {
                run.entries().forEach(this::shed);
            } else {
                shed(Objects.requireNonNull(window.oldestInHeap()));
            }
        }
    }

    private void shed(WindowEntry<T> record) {
        retention.shed(record);
        retention.drop(record);
    }
}
