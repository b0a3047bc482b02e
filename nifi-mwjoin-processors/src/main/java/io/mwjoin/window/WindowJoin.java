package io.mwjoin.window;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Joins two streams over sliding windows. Each step is written for one side, and serves both. */
public final class WindowJoin<T> {
    private static final int ARRIVALS_BETWEEN_CHOICES = 256;

    /** Rates are averaged over several windows' worth of records, so that bursts of one side do not sway them. */
    private static final int FEWEST_ARRIVALS_AVERAGED = 50_000;

    /** Whether a record can be added now. */
    public enum Room {
        ENOUGH,
        /** The rest of the memory is kept for the side that lags. */
        NOT_FOR_THE_LEADER,
        NONE
    }

    /** A record from stored windows, with its {@link Held#marks}. */
    public record Stored<T>(Arrival<T> arrival, int marks) {}

    public record Figures(int records, long bytes, Structure structure, int switches) {}

    private final WindowSettings settings;
    private final WindowListener<T> listener;
    private final LongSupplier clock;
    private final Window<T> left;
    private final Window<T> right;
    private final StreamTime time;
    private final @Nullable ProbeAllowance probes;
    private final @Nullable Object below;
    private final @Nullable Object above;
    private final Consumer<Held<T>> meeting = this::meet;
    private @Nullable Held<T> prober;
    private long sequence;
    private int recentLeftArrivals;
    private double leftShare = 0.5;

    /** {@code clock} gives microseconds. */
    public WindowJoin(WindowSettings settings, WindowListener<T> listener, LongSupplier clock) {
        BigDecimal tolerance = settings.tolerance();
        this.settings = settings;
        this.listener = listener;
        this.clock = clock;
        this.left = new Window<>(settings.left(), tolerance != null);
        this.right = new Window<>(settings.right(), tolerance != null);
        this.time = new StreamTime(settings, clock.getAsLong());
        this.probes = settings.sheds() && settings.probesPerSecond() > 0
                ? new ProbeAllowance(settings.probesPerSecond(), clock.getAsLong())
                : null;
        this.below = tolerance == null ? null : Keys.number(tolerance.negate());
        this.above = tolerance == null ? null : Keys.number(tolerance);
    }

    private Window<T> window(Side side) {
        return side == Side.LEFT ? left : right;
    }

    /** Lets the clock have its effect. A side that has records {@code waiting} is not silent. */
    public void tick(Set<Side> waiting) {
        time.tick(clock.getAsLong(), waiting);
        expire();
    }

    /** The side's next record is at this time or later, so the side does not hold time back before it. */
    public void foresee(Side side, long notBefore) {
        time.observe(side, notBefore);
    }

    /** For the record that is next on its side, whose time may already let others expire. */
    public Room makeRoom(Side side, long recordTime, long recordBytes) {
        time.observe(side, recordTime);
        expire();
        long needed = left.bytes() + right.bytes() + Held.OVERHEAD_BYTES + recordBytes;
        if (settings.sheds() || isLate(recordTime)) {
            return Room.ENOUGH;
        }
        if (settings.counted()) {
            // Once a window is full, each record pushes one out.
            Held<T> pushedOut = window(side).size() < window(side).span
                    ? null
                    : window(side).oldest();
            return needed - (pushedOut == null ? 0 : pushedOut.bytes) > settings.memoryBytes()
                    ? Room.NONE
                    : Room.ENOUGH;
        }
        if (needed > settings.memoryBytes() / 2 && time.isAheadOf(side.other(), recordTime)) {
            return Room.NOT_FOR_THE_LEADER;
        }
        return needed > settings.memoryBytes() ? Room.NONE : Room.ENOUGH;
    }

    private boolean isLate(long recordTime) {
        return !settings.counted() && recordTime < time.watermark();
    }

    /** The one-way join. Where it does not shed, the caller has to heed {@link #makeRoom}. */
    public void add(Arrival<T> arrival) {
        Side side = arrival.side();
        time.observe(side, arrival.time());
        if (isLate(arrival.time())) {
            listener.late(side, arrival.item());
            return;
        }
        Held<T> record = hold(arrival);
        // A probe finds more, the larger the other window is.
        if (probes == null
                || record.key == null
                || probes.take(window(side.other()).size() >= window(side).size(), clock.getAsLong())) {
            probe(record);
        } else {
            giveUp(record);
        }
        insert(record);
        expire();
        if (settings.sheds()) {
            shedToFit();
        }
        count(side);
    }

    private Held<T> hold(Arrival<T> arrival) {
        long number = window(arrival.side()).admitted++;
        return new Held<>(arrival, sequence++, settings.counted() ? number : arrival.time());
    }

    private void insert(Held<T> record) {
        window(record.side).insert(record);
        listener.entered(record);
    }

    private void probe(Held<T> record) {
        Object key = record.key;
        if (key != null) {
            prober = record;
            window(record.side.other())
                    .probe(
                            below == null ? key : Keys.plus(key, below),
                            above == null ? key : Keys.plus(key, above),
                            meeting);
        }
    }

    private void meet(Held<T> found) {
        Held<T> record = Objects.requireNonNull(prober);
        long lead = record.time - found.time;
        if (settings.counted() || (lead <= window(found.side).span && -lead <= window(record.side).span)) {
            record.mark(Held.MATCHED);
            if (!found.is(Held.MATCHED)) {
                found.mark(Held.MATCHED);
                listener.marked(found);
            }
            if (record.side == Side.LEFT) {
                listener.paired(record.item(), found.item());
            } else {
                listener.paired(found.item(), record.item());
            }
        }
    }

    /** Every record of this side whose {@link Held#position} is less has expired. */
    public long horizon(Side side) {
        return horizon(window(side));
    }

    private long horizon(Window<T> window) {
        return (settings.counted() ? window.admitted : time.watermark()) - window.span;
    }

    private void expire() {
        expire(left);
        expire(right);
    }

    private void expire(Window<T> window) {
        long horizon = horizon(window);
        for (Held<T> oldest = window.oldest(); oldest != null && oldest.position < horizon; oldest = window.oldest()) {
            window.removeOldest();
            if (!oldest.is(Held.MATCHED | Held.SHED)) {
                listener.partnerless(oldest.side, oldest.item());
            }
            release(oldest);
        }
    }

    private void release(Held<T> record) {
        record.mark(Held.GONE);
        listener.leaving(record);
        record.release();
    }

    private void giveUp(Held<T> record) {
        if (!record.is(Held.SHED)) {
            record.mark(Held.SHED);
            listener.shed(record.side, record.item());
        }
    }

    /** A held record yields pairs at the other side's rate, so the bytes go to the side that this rate favours. */
    private void shedToFit() {
        while (left.bytes() + right.bytes() > settings.memoryBytes()) {
            double leftYield = (1 - leftShare) * left.size() / Math.max(1, left.bytes());
            double rightYield = leftShare * right.size() / Math.max(1, right.bytes());
            Held<T> evicted =
                    (right.size() == 0 || (left.size() > 0 && leftYield < rightYield) ? left : right).removeOldest();
            giveUp(evicted);
            listener.marked(evicted);
            release(evicted);
        }
    }

    private void count(Side side) {
        recentLeftArrivals += side == Side.LEFT ? 1 : 0;
        if (sequence % ARRIVALS_BETWEEN_CHOICES == 0) {
            double averaged =
                    (double) Math.min(sequence, Math.max(FEWEST_ARRIVALS_AVERAGED, 4L * (left.size() + right.size())));
            leftShare += (recentLeftArrivals - leftShare * ARRIVALS_BETWEEN_CHOICES) / averaged;
            leftShare = Math.clamp(leftShare, 0, 1);
            recentLeftArrivals = 0;
            left.reconsider(leftShare, ARRIVALS_BETWEEN_CHOICES);
            right.reconsider(1 - leftShare, ARRIVALS_BETWEEN_CHOICES);
        }
    }

    /**
     * Takes over stored windows, oldest record first: its own after a restart, or those of another join. Their records have
     * met each other already, and meet only those that are here.
     */
    public void adopt(List<Stored<T>> stored, StreamTime.Saved storedTime) {
        if (sequence == 0) {
            time.restore(storedTime);
        }
        List<Held<T>> adopted = new ArrayList<>();
        for (Stored<T> each : stored) {
            Held<T> record = hold(each.arrival());
            record.mark(each.marks());
            probe(record);
            adopted.add(record);
        }
        adopted.forEach(this::insert);
        expire();
        if (settings.sheds()) {
            shedToFit();
        }
    }

    public StreamTime.Saved time() {
        return time.save();
    }

    /** About what both windows would take if they were whole, judging by the part that they hold. */
    public long bytesNeeded() {
        double bytes = 0;
        for (Side side : Side.values()) {
            Window<T> window = window(side);
            Held<T> oldest = window.oldest();
            if (oldest != null) {
                double held = (double) (settings.counted() ? window.size() : time.newest(side) - oldest.time);
                double whole = (double) (settings.counted() ? window.span : window.span + settings.lateness());
                bytes += window.bytes() * (held > 0 ? Math.max(1, whole / held) : 2);
            }
        }
        return (long) bytes;
    }

    public Figures figures(Side side) {
        Window<T> window = window(side);
        return new Figures(window.size(), window.bytes(), window.structure(), window.switches());
    }
}
