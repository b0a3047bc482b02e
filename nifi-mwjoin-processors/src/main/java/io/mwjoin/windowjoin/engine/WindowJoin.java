package io.mwjoin.windowjoin.engine;

import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Interval;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.index.IndexStructure;
import io.mwjoin.windowjoin.spill.Run;
import io.mwjoin.windowjoin.time.IdleTimers;
import io.mwjoin.windowjoin.time.Lateness;
import io.mwjoin.windowjoin.time.SavedTime;
import io.mwjoin.windowjoin.time.SideTime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins two streams over sliding windows.  */
public final class WindowJoin<T> implements AutoCloseable {
    private static final int ARRIVALS_BETWEEN_CHOICES = 256;

    /** Rates are averaged over several windows' worth of records, so that bursts of one side do not sway them. */
    private static final int MIN_ARRIVALS_AVERAGED = 50_000;

    /**
     * Full windows cannot expire until a jump is confirmed, so the jump's records may exceed the budget by this
     * fraction.
     */
    private static final int JUMP_RESERVE_DIVISOR = 16;

    /** Kept records leave this fraction of the memory free. Without it, input is read twice and outputs are small. */
    private static final int BUFFER_RESERVE_DIVISOR = 10;

    /** Whether a record can be added now. */
    public enum Room {
        ENOUGH,
        /** The rest of the memory is kept for the side that lags. */
        RESERVED_FOR_OTHER_SIDE,
        NONE
    }

    /** A record from stored windows, with the {@link WindowEntry#sequence} and the {@link WindowEntry#flags} that it had there. */
    public record Stored<T>(long sequence, Arrival<T> arrival, int flags) {}

    /** Stored windows, each part oldest first. Restoring empties the queue, so that no record takes memory twice. */
    public record StoredWindows<T>(List<Run<T>> runs, Queue<Stored<T>> inHeap, SavedTime time) {}

    /** {@code unreported} counts the records that have had no partner and no report yet. */
    public record Statistics(
            long records,
            long unreported,
            long bytes,
            long recordsOnDisk,
            long bytesOnDisk,
            IndexStructure structure,
            int switches) {}

    private final Windows<T> windows;
    private final WindowJoinSettings settings;
    private final ResultListener<T> results;
    private final StateListener<T> state;
    private final LongSupplier clock;
    private final IdleTimers idle;
    private final StreamTime time;
    private final Window<T> left;
    private final Window<T> right;
    private final SpillTarget<T> disk;
    private final Retention<T> retention;
    private final Spilling<T> spilling;
    private final Eviction<T> eviction;
    private final @Nullable ProbeRateLimiter probes;
    private final Pairing<T> pairing;

    private long sequence;
    private int recentLeftArrivals;
    private double leftShare = 0.5;

    /** {@code condition} is given a left and a right item whose keys and times fit; null lets all pass. {@code clock} gives microseconds. */
    public WindowJoin(
            WindowJoinSettings settings,
            @Nullable BiPredicate<T, T> condition,
            ResultListener<T> results,
            StateListener<T> state,
            SpillTarget<T> disk,
            LongSupplier clock) {
        this.disk = disk;

        this.settings = settings;
        this.results = results;
        this.state = state;
        this.clock = clock;
        this.idle = new IdleTimers(settings.idleTimeout(), clock.getAsLong());
        this.time = new StreamTime(settings, idle, results, clock.getAsLong());
        this.left = new Window<>(Side.LEFT, settings, time.of(Side.LEFT), disk.folder());
        this.right = new Window<>(Side.RIGHT, settings, time.of(Side.RIGHT), disk.folder());
        this.windows = new Windows<>(settings, results, state, disk, time, clock, left, right);
        this.pairing = new Pairing<>(windows, condition);
        this.retention = new Retention<>(windows, pairing);
        this.spilling = new Spilling<>(windows, pairing, retention);
        this.eviction = new Eviction<>(windows, pairing, retention, spilling);
        this.probes =
                settings.limitsProbes() ? new ProbeRateLimiter(settings.probesPerSecond(), clock.getAsLong()) : null;
    }

    /**
     * Reads the clock, and reports the records whose wait is over. A side that has records {@code waiting} is not
     * silent.
     */
    public void tick(Set<Side> waiting) {
        long now = clock.getAsLong();
        idle.tick(now, waiting);
        spilling.disorder.tick(now);
        retention.expireAndReport();
        if (!settings.countBased()) {
            retention.release(time.progress(now, !waiting.isEmpty()));
        }
        retention.settleUnconfirmed(now, waiting);
    }

    /**
     * Keeps both sides from falling silent. Call it in place of {@link #tick} while records may be waiting that the
     * caller cannot see or take.
     */
    public void pauseTimers() {
        idle.tick(clock.getAsLong(), Set.of(Side.values()));
    }

    /** The side is silent until the next tick, because the caller knows that it has no more records. */
    public void stopWaitingFor(Side side) {
        idle.silence(side);
    }

    /**
     * Orders the two sides' next records: the one of lesser rank goes first. That feeds the slower side, and never
     * leaves a side stuck behind a wild time.
     */
    public long rank(Side side, long recordTime) {
        return settings.countBased() ? recordTime : Math.min(recordTime, time.newest(side));
    }

    /**
     * Frees memory for a side's next record, and says whether it can be added now. Its time may already let other
     * records expire.
     */
    public Room makeRoom(Side side, long recordTime, long recordBytes) {
        if (recordTime == Arrival.NO_TIME) {
            return Room.ENOUGH;
        }
        boolean leads = rank(side, recordTime) > time.newest(side.other());
        time.advanceSide(side, recordTime);
        retention.expireAndReport();
        long budget = settings.memoryBytes();
        long needed = WindowEntry.overheadBytes(settings.needsPositions()) + recordBytes;
        if (settings.sheds() || isBehindWatermark(recordTime)) {
            return Room.ENOUGH;
        }
        if (settings.countBased()) {
            // Once a window is full, each record pushes one out.
            WindowEntry<T> pushedOut = windows.of(side).size() < windows.of(side).span
                    ? null
                    : windows.of(side).oldest();
            return eviction.shrinkTo(budget - needed + (pushedOut == null ? 0 : pushedOut.bytes))
                    ? Room.ENOUGH
                    : Room.NONE;
        }
        // The disk is tried before the memory is full, so that a fault leaves some for the other side.
        if (leads
                && (disk.hasFault() || disk.freeBytes() > 0)
                && !eviction.forgetOverdueBeyond(budget - budget / BUFFER_RESERVE_DIVISOR - needed)
                && disk.hasFault()) {
            return Room.RESERVED_FOR_OTHER_SIDE;
        }
        long beyondHalf =
                eviction.pendingBytes() + needed - (budget - left.spilled.heapBytes() - right.spilled.heapBytes()) / 2;
        if (leads && !idle.isSilent(side.other()) && beyondHalf > 0 && beyondHalf > disk.freeBytes()) {
            if (!time.seemsPast(side.other(), recordTime)) {
                return Room.RESERVED_FOR_OTHER_SIDE;
            }
            stopWaitingFor(side.other());
            retention.expireAndReport();
        }
        long reserve = time.of(side).isJump(recordTime) ? budget / JUMP_RESERVE_DIVISOR : 0;
        while (!eviction.shrinkTo(budget - needed) && eviction.bytes() + needed - reserve > budget) {
            if (!time.confirmSlowerSideEarly()) {
                return Room.NONE;
            }
            retention.expireAndReport();
        }
        return Room.ENOUGH;
    }

    private boolean isBehindWatermark(long recordTime) {
        return !settings.countBased() && recordTime < time.watermark();
    }

    /**
     * Inserts the record in its own window, and probes the other with it. Unless the join sheds, {@link #makeRoom} has
     * to allow it first.
     */
    public void add(Arrival<T> arrival) {
        Side side = arrival.side();
        if (arrival.time() == Arrival.NO_TIME) {
            results.partnerless(side, arrival.item());
            return;
        }
        long formerTime = time.newest(side);
        time.observe(side, arrival.time());
        if (time.newest(side) < formerTime) {
            retention.unconfirmNewest(side);
        }
        spilling.disorder.note(formerTime - arrival.time(), false);
        Lateness lateness = latenessOf(arrival);
        if (lateness != null) {
            results.late(arrival, lateness);
            return;
        }
        WindowEntry<T> record = newEntry(arrival);

        // A probe finds more the larger the other window is, so the limiter prefers that side's probes.
        boolean mayProbe = probes == null
                || record.key == null
                || probes.take(
                        windows.of(side.other()).size() >= windows.of(side).size(), clock.getAsLong());
        retention.admitNew(record);
        if (mayProbe) {
            pairing.join(record);
        } else {
            retention.shed(record);
        }
        enforceRetention();
        trackRates(side);
    }

    private void enforceRetention() {
        retention.expireAndReport();
        if (settings.keepsRecords()) {
            eviction.forgetOverdueBeyond(settings.memoryBytes() - settings.memoryBytes() / BUFFER_RESERVE_DIVISOR);
        }
        if (settings.sheds()) {
            eviction.shedToFit(leftShare);
        }
    }

    private @Nullable Lateness latenessOf(Arrival<T> arrival) {
        if (isBehindWatermark(arrival.time())) {
            return new Lateness(time.watermark() - arrival.time(), Lateness.Cause.WATERMARK, 0);
        }
        Interval partners = settings.partnersOf(arrival.side(), arrival.time());
        Interval forgotten = windows.of(arrival.side().other()).forgotten.overlapping(partners);
        if (forgotten == null || arrival.key() == null) {
            return null;
        }
        // The records since the forgotten ones take what is held now, and earlier ones would take as much for their
        // time.
        double missing = forgotten.to() - Math.max(forgotten.from(), partners.from()) + 1.0;
        double held = Math.max(time.newest(Side.LEFT), time.newest(Side.RIGHT)) - (double) forgotten.to();
        long needed = (long) (eviction.bytes() * (held > 0 ? 1 + missing / held : 2));
        return new Lateness(forgotten.to() - partners.from() + 1, Lateness.Cause.MEMORY, needed);
    }

    private WindowEntry<T> newEntry(Arrival<T> arrival) {
        long number = windows.of(arrival.side()).nextRecordNumber();
        long position = settings.countBased() ? number : arrival.time();
        return settings.needsPositions()
                ? WindowEntry.positioned(arrival, sequence++, position, settings.sliceOf(position))
                : WindowEntry.of(arrival, sequence++);
    }

    /** The {@link WindowEntry#position} below which every record of this side has expired. */
    public long expiryCutoff(Side side) {
        return retention.expiryCutoff(windows.of(side));
    }

    private void trackRates(Side side) {
        recentLeftArrivals += side == Side.LEFT ? 1 : 0;
        if (sequence % ARRIVALS_BETWEEN_CHOICES == 0) {
            double averaged =
                    (double) Math.min(sequence, Math.max(MIN_ARRIVALS_AVERAGED, 4L * (left.size() + right.size())));
            leftShare += (recentLeftArrivals - leftShare * ARRIVALS_BETWEEN_CHOICES) / averaged;
            leftShare = Math.clamp(leftShare, 0, 1);
            left.reconsider(leftShare, recentLeftArrivals, ARRIVALS_BETWEEN_CHOICES);
            right.reconsider(1 - leftShare, ARRIVALS_BETWEEN_CHOICES - recentLeftArrivals, ARRIVALS_BETWEEN_CHOICES);
            recentLeftArrivals = 0;
        }
    }

    /** Reports every record that has no partner, empties the windows, and starts time afresh. */
    public void flush() {
        retention.flush();
        spilling.disorder.reset();
        time.reset();
    }

    /**
     * Adds stored records: the join's own after a restart, or those of another join. They have been joined with each other already, and
     * are joined only with the records that are here. If this throws, the join must not be used any more.
     */
    public void restore(StoredWindows<T> stored) throws IOException {
        if (sequence == 0 && left.size() + right.size() == 0) {
            time.restore(stored.time());
        }
        admitRestored(stored, left.size() + right.size() > 0);
    }

    /** The same for a partition's records, whose keys no record here has. The partition that was stored last has the right time. */
    public void restorePartition(StoredWindows<T> stored) throws IOException {
        if (Stream.of(Side.values()).allMatch(side -> stored.time().of(side).newest() >= time.newest(side))) {
            time.restore(stored.time());
        }
        admitRestored(stored, false);
    }

    private void admitRestored(StoredWindows<T> stored, boolean mayPairWithOthers) throws IOException {
        long firstInHeap = sequence;
        Map<Side, Long> firstOnDisk = new EnumMap<>(Side.class);
        for (Window<T> window : List.of(left, right)) {
            stored.time().of(window.side).forgotten().forEach(window.forgotten::add);
            firstOnDisk.put(window.side, window.spilled.nextSequence());
            window.restore(
                    stored.runs().stream()
                            .filter(run -> run.side() == window.side)
                            .toList(),
                    retention.deadline(window));
        }
        List<WindowEntry<T>> restored = new ArrayList<>(stored.inHeap().size());
        for (Stored<T> each = stored.inHeap().poll();
                each != null;
                each = stored.inHeap().poll()) {
            WindowEntry<T> record = newEntry(each.arrival());
            record.addFlags(each.flags());
            restored.add(record);
        }
        restored.forEach(record -> retention.admitRestored(record, stored.time()));
        spilling.disorder.note(stored.time().disorder(), false);
        pairing.joinRestored(
                stored.runs(),
                restored,
                record -> record.sequence
                        >= (record.isSpilled() ? firstOnDisk.getOrDefault(record.side(), 0L) : firstInHeap),
                mayPairWithOthers);
        enforceRetention();
    }

    public SavedTime time() {
        return new SavedTime(time.watermark(), time.disorder(), timeOf(left), timeOf(right));
    }

    private SavedTime.OfSide timeOf(Window<T> window) {
        SideTime own = time.of(window.side);
        return new SavedTime.OfSide(own.newest(), own.unconfirmed(), window.forgotten.intervals());
    }

    /** An estimate of the memory that the windows take now. */
    public long bytes() {
        return eviction.bytes();
    }

    /** Estimates the memory and the disk that both windows would take at their full length, from the part that they hold. */
    public long bytesNeeded() {
        double bytes = (double) state.sharedBytes();
        for (Side side : Side.values()) {
            Window<T> window = windows.of(side);
            WindowEntry<T> oldest = window.oldest();
            if (oldest != null) {
                double held = (double) (settings.countBased() ? window.size() : time.newest(side) - oldest.time);
                double whole = (double) (settings.countBased() ? window.span : window.span + settings.lateness());
                bytes += (window.bytes() + window.spilled.diskBytes()) * (held > 0 ? Math.max(1, whole / held) : 2);
            }
        }
        return (long) bytes;
    }

    /** The time up to which the join takes its input to be complete. */
    public long watermark() {
        return time.trailingTime();
    }

    /** The microseconds until the next report, if no more records come. Empty if none will be made. */
    public OptionalLong untilNextReport() {
        long now = clock.getAsLong();
        return Stream.of(left, right)
                .filter(window -> !settings.countBased())
                .flatMap(window -> Stream.concat(
                        window
                                .nextToReport()
                                .map(record -> reportAt(window, record, window.reports.firstPassedAt()))
                                .stream(),
                        window
                                .spilled
                                .nextAwaited()
                                .map(next -> reportAt(window, next.record(), next.passedAt()))
                                .stream()))
                .mapToLong(at -> Math.max(0, at - now))
                .min();
    }

    private long reportAt(Window<T> window, WindowEntry<T> record, OptionalLong passedAt) {
        long inSilence = Math.min(time.clockAt(window.dueTime(record)), window.unconfirmed.deadlineOf(record));
        return passedAt.isPresent() ? Math.min(inSilence, passedAt.getAsLong() + settings.idleTimeout()) : inSilence;
    }

    public Statistics statistics(Side side) {
        Window<T> window = windows.of(side);
        return new Statistics(
                window.size(),
                window.unaccounted(),
                window.bytes(),
                window.spilled.size(),
                window.spilled.diskBytes(),
                window.structure(),
                window.switches());
    }

    /** Frees what the windows hold outside the heap, but for the runs' files. */
    @Override
    public void close() {
        left.spilled.close();
        right.spilled.close();
    }
}
