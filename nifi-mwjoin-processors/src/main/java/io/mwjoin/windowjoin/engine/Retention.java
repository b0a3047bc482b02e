package io.mwjoin.windowjoin.engine;

import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.spill.Run;
import io.mwjoin.windowjoin.time.DueQueue;
import io.mwjoin.windowjoin.time.SavedTime;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Decides when records are reported as partnerless, and when they leave their windows. A record leaves when the
 * watermark has passed its time plus the window's span, when its time has proved wild, at a flush, or for lack of
 * memory. In each case, a record that was never in a pair has been reported or shed exactly once by then.
 */
final class Retention<T> {

    private final Windows<T> windows;
    private final WindowJoinSettings settings;
    private final Pairing<T> pairing;
    private final ResultListener<T> results;
    private final StateListener<T> state;
    private final StreamTime time;
    private final LongSupplier clock;
    private final Window<T> left;
    private final Window<T> right;
    private final SpillTarget<T> disk;
    final Predicate<WindowEntry<T>> isUnconfirmed;

    Retention(Windows<T> windows, Pairing<T> pairing) {
        this.windows = windows;
        this.settings = windows.settings();
        this.pairing = pairing;
        this.results = windows.results();
        this.state = windows.state();
        this.disk = windows.disk();
        this.time = windows.time();
        this.clock = windows.clock();
        this.left = windows.left();
        this.right = windows.right();
        this.isUnconfirmed = record -> time.isUnconfirmed(record.side(), record.time);
    }

    void admitNew(WindowEntry<T> record) {
        boolean unconfirmed = isUnconfirmed.test(record);
        record.addFlags(unconfirmed ? WindowEntry.UNCONFIRMED : 0);
        admit(record, unconfirmed);
    }

    /** A stored record's time counts as confirmed if its side had come within a jump of it. */
    void admitRestored(WindowEntry<T> record, SavedTime saved) {
        if (record.time - saved.of(record.side()).newest() <= settings.jumpThreshold()) {
            record.confirm();
        }
        admit(record, isUnconfirmed.test(record));
    }

    private void admit(WindowEntry<T> record, boolean isUnconfirmed) {
        Window<T> window = windows.of(record.side());
        if (isUnconfirmed) {
            window.unconfirmed.add(record, deadline(window));
        }
        window.insert(record);
        state.entered(record);
    }

    /**
     * Takes a side's newest records as unconfirmed after its time has fallen back, because the watermark may never reach
     * them. They get a deadline for their report, but stay held, since the older times may be the wrong ones.
     */
    void unconfirmNewest(Side side) {
        windows.of(side).unconfirmNewest(isUnconfirmed, deadline(windows.of(side)));
    }

    /** The clock time at which a record that comes now would be reported, if both streams fell silent. */
    long deadline(Window<T> window) {
        return clock.getAsLong()
                + settings.idleTimeout()
                + settings.lateness()
                + time.disorder()
                + Math.max(0, window.span);
    }

    /** The position below which every record of the window has expired. */
    long expiryCutoff(Window<T> window) {
        return (settings.countBased() ? window.recordsSeen() : time.watermark()) - window.span;
    }

    /** Follows the time. Where records are kept, this reports nothing: that is left to {@link #release}. */
    void expireAndReport() {
        long reportingTime = settings.countBased() ? SavedTime.MIN_TIME : time.reportingTime();
        if (!settings.keepsRecords()) {
            pairing.reachDue(reportingTime);
        }
        pairing.choices.advance(time.watermark());
        expire(left);
        expire(right);
        if (reportingTime > time.watermark()) {
            markOverdue(reportingTime, left);
            markOverdue(reportingTime, right);
        }
        if (!settings.keepsRecords()) {
            release(DueQueue.Progress.withoutDelay(reportingTime));
        }
    }

    /** Writes the chosen pairs and makes the reports that are due. */
    void release(DueQueue.Progress progress) {
        pairing.reachDue(progress.time());
        pairing.choices.release(progress);
        left.reports.release(progress, this::reportAndKeep);
        right.reports.release(progress, this::reportAndKeep);
        releaseSpilled(left, progress);
        releaseSpilled(right, progress);
    }

    private void releaseSpilled(Window<T> window, DueQueue.Progress progress) {
        if (!window.spilled.isEmpty() && !settings.countBased()) {
            window.spilled.release(progress.time() - window.span - 1, progress, this::reportAndKeep);
        }
    }

    private void expire(Window<T> window) {
        long expiryCutoff = expiryCutoff(window);
        for (WindowEntry<T> oldest = window.oldest();
                oldest != null && oldest.position() < expiryCutoff;
                oldest = window.oldest()) {
            pairing.expiring(oldest);
            report(oldest);
            remove(oldest);
        }
    }

    private void markOverdue(long reportingTime, Window<T> window) {
        for (WindowEntry<T> oldest = window.oldestPending();
                oldest != null && oldest.time < reportingTime - window.span;
                oldest = window.oldestPending()) {
            window.markOverdue(oldest);
        }
    }

    /**
     * Reports the unconfirmed records that are past their deadline, and drops the wild ones unless records are kept. One that may
     * be the start of a real jump is not reported while the other side has records {@code waiting}, since its partner
     * may be among them.
     */
    void settleUnconfirmed(long now, Set<Side> waiting) {
        boolean keeps = settings.keepsRecords();
        for (Window<T> window : keeps && !waiting.isEmpty() ? List.<Window<T>>of() : List.of(left, right)) {
            if (!window.spilled.isEmpty() && !settings.countBased()) {
                window.spilled.markOverdue(time.reportingTime() - window.span);
                window.spilled.releaseUnconfirmed(
                        now, recordTime -> time.isUnconfirmed(window.side, recordTime), this::reportAndKeep);
            }
            for (WindowEntry<T> record : window.unconfirmed.due(now, isUnconfirmed)) {
                if (!keeps && window.unconfirmed.isWild(record)) {
                    drop(record);
                    continue;
                }
                boolean stays = keeps || !record.is(WindowEntry.UNCONFIRMED);
                if (stays || !waiting.contains(window.side.other())) {
                    if (!record.is(WindowEntry.OVERDUE)) {
                        window.markOverdue(record);
                    }
                    reportAndKeep(record);
                }
                if (stays) {
                    window.unconfirmed.remove(record);
                }
                if (keeps) {
                    window.formerlyUnconfirmed.add(record);
                }
            }
        }
    }

    void flush() {
        for (Window<T> window : List.of(left, right)) {
            for (WindowEntry<T> oldest = window.oldest(); oldest != null; oldest = window.oldest()) {
                drop(oldest);
            }
            window.forgotten.clear();
            window.formerlyUnconfirmed.clear();
        }
        pairing.reset();
    }

    void shed(WindowEntry<T> record) {
        if (!record.is(WindowEntry.SHED)) {
            windows.of(record.side()).account(record, WindowEntry.SHED);
            results.shed(record.side(), record.item());
        }
    }

    /** Reports the record as partnerless, unless it is matched, shed or reported already. Returns whether it did. */
    private boolean report(WindowEntry<T> record) {
        boolean unaccounted = !record.is(WindowEntry.ACCOUNTED);
        if (unaccounted) {
            windows.of(record.side()).account(record, WindowEntry.REPORTED);
            results.partnerless(record.side(), record.item());
        }
        return unaccounted;
    }

    private void reportAndKeep(WindowEntry<T> record) {
        pairing.settle(record);
        if (report(record)) {
            state.flagged(record);
        }
    }

    /**
     * Removes a record before it has expired. The stored state has to be told, since the expiry cutoff does not cover
     * it.
     */
    void drop(WindowEntry<T> record) {
        pairing.settle(record);
        pairing.closeChoicesOf(record, leftTime -> {});
        report(record);
        record.addFlags(WindowEntry.GONE);
        state.flagged(record);
        remove(record);
    }

    private void remove(WindowEntry<T> record) {
        if (record.isSpilled()) {
            Run<T> run = windows.of(record.side()).spilled.remove(record);
            state.shortened(run);
            if (run.size() == 0) {
                disk.delete(run);
            }
            return;
        }
        windows.of(record.side()).remove(record);
        pairing.choices.leaving(record);
        record.addFlags(WindowEntry.GONE);
        state.leaving(record);
        record.release();
    }
}
