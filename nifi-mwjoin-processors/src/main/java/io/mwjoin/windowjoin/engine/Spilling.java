package io.mwjoin.windowjoin.engine;

import io.mwjoin.disk.Segment;
import io.mwjoin.windowjoin.entry.ExpiryQueue;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.spill.Run;
import io.mwjoin.windowjoin.time.Disorder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Decides which records are worth their place on disk, and moves them there. */
final class Spilling<T> {
    /** Records that are kept only in case of disorder take about this many times the memory on disk, so that NiFi's default back pressure has room for them. */
    private static final int DISORDER_ALLOWANCE = 2;

    /** One wild time would keep its file for good, so unconfirmed records stay in the heap while they are less than this fraction. */
    private static final int UNCONFIRMED_DIVISOR = 4;

    private final Windows<T> windows;
    private final WindowJoinSettings settings;
    private final SpillTarget<T> disk;
    private final Pairing<T> pairing;
    private final Retention<T> retention;

    /** How far records have lately been behind their own side's time. */
    final Disorder disorder;

    Spilling(Windows<T> windows, Pairing<T> pairing, Retention<T> retention) {
        this.windows = windows;
        this.settings = windows.settings();
        this.disk = windows.disk();
        this.pairing = pairing;
        this.retention = retention;
        this.disorder = new Disorder(settings.idleTimeout(), windows.clock().getAsLong());
    }

    boolean hasFault() {
        return disk.hasFault();
    }

    /** Whether the slower side has yet to get past the record's window. */
    boolean isNeeded(Side side, long time) {
        return time >= neededFrom(side);
    }

    private long neededFrom(Side side) {
        return settings.keepsRecords()
                ? windows.time().slowerSide() - settings.lateness() - windows.of(side).span
                : Long.MIN_VALUE;
    }

    /** Whether it is needed, or records as much out of order as the latest ones could pair with it. The next may be worse, so twice that lateness is allowed for. */
    boolean isWanted(Side side, long time) {
        return isNeeded(side, time + 2 * disorder.lateness());
    }

    /**
     * Whether the disk is in use, and needed records take more than half of the heap. They should then make way, since the others
     * would be forgotten as soon as they are passed.
     */
    boolean isCrowded() {
        return !(windows.left().spilled.isEmpty() && windows.right().spilled.isEmpty())
                && neededBytes(windows.left()) + neededBytes(windows.right()) > settings.memoryBytes() / 2.0;
    }

    /** It takes the records to be spread evenly over their times. */
    private double neededBytes(Window<T> window) {
        WindowEntry<T> oldest = window.oldestOverdue();
        long newest = windows.time().newest(window.side);
        double share = oldest == null || oldest.time >= newest
                ? 1
                : (newest - (double) neededFrom(window.side)) / (newest - oldest.time);
        return (window.bytes() - window.spilled.heapBytes()) * Math.clamp(share, 0, 1);
    }

    /** The runs that no side needs, beyond the newest of those that the allowance has room for. */
    List<Run<T>> surplusRuns() {
        List<Run<T>> unneeded = Stream.of(windows.left(), windows.right())
                .flatMap(window -> window.spilled.runs().stream())
                .filter(run -> !isNeeded(run.side(), run.lastTime()))
                .sorted(Comparator.comparingLong(Run::lastTime))
                .toList();
        int surplus = unneeded.size();
        for (long bytes = 0; surplus > 0 && bytes / DISORDER_ALLOWANCE < settings.memoryBytes(); ) {
            bytes += unneeded.get(--surplus).segment().bytes();
        }
        return unneeded.subList(0, surplus);
    }

    /** Moves one group of records to disk, and returns whether it could. */
    boolean spill() {
        SpillTarget.Group<T> group = disk.nextGroup();
        if (group == null) {
            return false;
        }
        Window<T> window = windows.of(group.side());
        List<WindowEntry<T>> records =
                oneRunOf(window.records().filter(group.members()).toList(), group.maxBytes());
        Run<T> run = null;
        try {
            run = disk.write(records);
            window.spilled.addAll(List.of(run), records.getFirst().position(), retention.deadline(window));
        } catch (IOException e) {
            Stream.ofNullable(run).forEach(disk::delete);
            disk.failed(e);
            return false;
        }
        windows.state().spilled(run, records);
        pairing.spilled(records, run);
        window.removeSpilled(records);
        for (WindowEntry<T> record : records) {
            windows.state().flagged(record);
            windows.state().leaving(record);
            record.release();
        }
        return true;
    }

    private List<WindowEntry<T>> oneRunOf(List<WindowEntry<T>> group, long maxBytes) {
        List<WindowEntry<T>> sorted = new ArrayList<>(group);
        sorted.sort(ExpiryQueue.ORDER);
        int trusted = (int)
                sorted.stream().takeWhile(retention.isUnconfirmed.negate()).count();
        int end = sorted.size() - trusted < sorted.size() / UNCONFIRMED_DIVISOR ? trusted : sorted.size();
        int count = 0;
        for (long bytes = 0; count < end && bytes < Math.min(maxBytes, Segment.USUAL_MAX_BYTES); count++) {
            // A run stores no positions, so in a count window it must have no gap.
            if (settings.countBased()
                    && sorted.get(count).position() != sorted.getFirst().position() + count) {
                break;
            }
            bytes += sorted.get(count).bytes;
        }
        return sorted.subList(0, count);
    }
}
