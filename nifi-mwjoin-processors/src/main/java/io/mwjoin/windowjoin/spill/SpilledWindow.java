package io.mwjoin.windowjoin.spill;

import io.mwjoin.disk.DiskFolder;
import io.mwjoin.disk.SegmentSet;
import io.mwjoin.value.BinarySearch;
import io.mwjoin.windowjoin.entry.ExpiryQueue;
import io.mwjoin.windowjoin.entry.Interval;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.index.Probe;
import io.mwjoin.windowjoin.time.DueQueue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One side's runs: by key for probing, and by position for expiry and reports. */
public final class SpilledWindow<T> implements AutoCloseable {
    /** Below every sequence in the heap, since the records on disk came first. */
    private static final long FIRST_SEQUENCE = Long.MIN_VALUE / 2;

    private final RunLayout layout;
    private final boolean chooses;
    private final SegmentSet<Run<T>> byKey;
    private final Map<WindowEntry.Owner<T>, RunProgress<T>> progress = new HashMap<>();
    private final NavigableSet<RunProgress<T>> byOldest = sortedBy(each -> each.oldestPosition);
    private final NavigableSet<RunProgress<T>> byAwaited = sortedBy(each -> each.awaitedPosition);
    private final NavigableSet<RunProgress<T>> byLast = sortedBy(each -> each.lastPosition);
    private @Nullable WindowEntry<T> oldest;
    private long nextSequence = FIRST_SEQUENCE;
    private long unconfirmedDeadline = Long.MIN_VALUE;
    private long size;
    private long heapBytes;
    private long diskBytes;

    /** {@code chooses} says that these are left records, each of which wants only its best partner. */
    public SpilledWindow(DiskFolder folder, RunLayout layout, boolean chooses) {
        this.layout = layout;
        this.chooses = chooses;
        this.byKey = new SegmentSet<>(folder, Run::segment);
    }

    private static <T> NavigableSet<RunProgress<T>> sortedBy(ToLongFunction<RunProgress<T>> position) {
        return new TreeSet<>(Comparator.comparingLong(position).thenComparingLong(RunProgress::order));
    }

    /**
     * Adds runs, oldest first. If this throws an {@link IOException}, nothing has changed.
     *
     * @param firstPosition in a count window, that of the first record
     * @param deadline the clock time at which records are reported whose times the streams never reach
     */
    public void addAll(List<Run<T>> runs, long firstPosition, long deadline) throws IOException {
        byKey.addAll(runs);
        long position = firstPosition;
        for (Run<T> run : runs) {
            run.firstSequence = nextSequence;
            run.firstPosition = layout.countBased() ? position - run.start() : null;
            nextSequence += run.end();
            position += run.size();
            RunProgress<T> added = new RunProgress<>(run, chooses, deadline);
            progress.put(run, added);
            List.of(byOldest, byAwaited, byLast).forEach(set -> set.add(added));
            size += run.size();
            heapBytes += run.heapBytes();
            diskBytes += run.segment().bytes();
        }
        oldest = null;
    }

    /** The sequence that the next record to be added gets. */
    public long nextSequence() {
        return nextSequence;
    }

    public List<Run<T>> runs() {
        return byKey.members();
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public long size() {
        return size;
    }

    public long unaccounted() {
        return byKey.members().stream().mapToLong(Run::unaccounted).sum();
    }

    public long heapBytes() {
        return heapBytes;
    }

    public long diskBytes() {
        return diskBytes;
    }

    /** As {@link WindowIndex#probe}. */
    public void probe(Probe probe, Consumer<WindowEntry<T>> sink) {
        if (!isEmpty()) {
            scan(probe, false, record -> {
                sink.accept(record);
                return true;
            });
        }
    }

    /** As {@link WindowIndex#first} or {@link WindowIndex#last}, where the heap has given {@code rival}. */
    public @Nullable WindowEntry<T> outermost(Probe probe, boolean last, @Nullable WindowEntry<T> rival) {
        if (isEmpty()) {
            return rival;
        }
        List<WindowEntry<T>> found = new ArrayList<>(Stream.ofNullable(rival).toList());
        scan(probe, last, record -> !found.add(record));
        return found.stream()
                .min(last ? ExpiryQueue.ORDER.reversed() : ExpiryQueue.ORDER)
                .orElse(null);
    }

    /** {@code sink} says whether it wants more of the same run. */
    private void scan(Probe probe, boolean backwards, Predicate<WindowEntry<T>> sink) {
        Predicate<WindowEntry<T>> ofKey = record -> !layout.isWithin(record.key, probe) || sink.test(record);
        int low = layout.hashOf(probe.low());
        int high = layout.tolerance() == null ? low : layout.hashOf(probe.high());
        scan(low, probe.positions(), backwards, ofKey);
        if (high != low) {
            scan(high, probe.positions(), backwards, ofKey);
        }
    }

    private void scan(int hash, Interval positions, boolean backwards, Predicate<WindowEntry<T>> sink) {
        if (byOldest.first().oldestPosition <= positions.to() && byLast.last().lastPosition >= positions.from()) {
            for (Run<T> run : byKey.candidates(hash)) {
                RunProgress<T> own = progressOf(run);
                if (own.oldestPosition <= positions.to() && own.lastPosition >= positions.from()) {
                    run.scan(hash, positions, backwards, sink);
                }
            }
        }
    }

    private RunProgress<T> progressOf(WindowEntry.@Nullable Owner<T> run) {
        return Objects.requireNonNull(progress.get(run));
    }

    public @Nullable WindowEntry<T> oldest() {
        if (oldest == null && !isEmpty()) {
            Run<T> run = byOldest.first().run;
            oldest = run.entry(run.start());
        }
        return oldest;
    }

    /** Removes the first record of a run, and returns that run. */
    public Run<T> remove(WindowEntry<T> record) {
        RunProgress<T> own = progressOf(record.owner());
        Run<T> run = own.run;
        byOldest.remove(own);
        run.removeFirst();
        size--;
        oldest = null;
        if (run.size() > 0) {
            own.oldestPosition = run.positionAt(run.start());
            byOldest.add(own);
        } else {
            byAwaited.remove(own);
            byLast.remove(own);
            progress.remove(run);
            byKey.remove(run);
            heapBytes -= run.heapBytes();
            diskBytes -= run.segment().bytes();
        }
        return run;
    }

    /** The run that ends first. */
    public @Nullable Run<T> oldestRun() {
        return isEmpty() ? null : byLast.first().run;
    }

    /** A run all of whose records' waits are over, if the one that ends first or last is such. Those before {@code cutoff} are. */
    public @Nullable Run<T> overdueRun(long cutoff) {
        if (isEmpty()) {
            return null;
        }
        return byLast.first().overdue || byLast.first().lastPosition < cutoff
                ? byLast.first().run
                : byLast.last().overdue ? byLast.last().run : null;
    }

    /** Notes that the waits of the records before this position are over, even if the time should fall back. */
    public void markOverdue(long cutoff) {
        byLast.stream().takeWhile(each -> each.lastPosition < cutoff).forEach(each -> each.overdue = true);
    }

    /** Visits the awaited records up to this position, once the time has been past them for long enough on the clock. */
    public void release(long position, DueQueue.Progress time, Consumer<WindowEntry<T>> visitor) {
        if (!isEmpty() && byAwaited.first().awaitedPosition <= position) {
            byAwaited.stream()
                    .takeWhile(each -> each.awaitedPosition <= position)
                    .toList()
                    .forEach(each -> moveCursorOf(each, () -> each.release(position, time, visitor)));
        }
    }

    private void moveCursorOf(RunProgress<T> own, Runnable move) {
        byAwaited.remove(own);
        move.run();
        byAwaited.add(own);
    }

    /** The side's time has fallen back, so its newest records are no longer confirmed. They wait until this clock time. */
    public void unconfirmedUntil(long deadline) {
        unconfirmedDeadline = deadline;
    }

    /** Visits the awaited records with unconfirmed times, in the runs that are past their deadline. */
    public void releaseUnconfirmed(long now, LongPredicate isUnconfirmed, Consumer<WindowEntry<T>> visitor) {
        for (RunProgress<T> each : byLast.reversed()) {
            Run<T> run = each.run;
            if (!isUnconfirmed.test(run.lastTime())) {
                return;
            }
            if (now >= Math.max(each.deadline, unconfirmedDeadline)) {
                each.overdue = true;
                each.deadline = Long.MAX_VALUE;
                int first = BinarySearch.firstWhere(
                        run.start(), run.end(), number -> isUnconfirmed.test(run.positionAt(number)));
                IntStream.range(first, run.end()).forEach(number -> each.visit(number, visitor));
            }
        }
    }

    /** Has a record visited again, because a further candidate for it has come. */
    public void awaitAgain(WindowEntry<T> record) {
        RunProgress<T> own = progressOf(record.owner());
        int number = own.run.numberOf(record.sequence);
        if (own.isVisited(number)) {
            moveCursorOf(own, () -> own.awaitAgain(number, number + 1));
        }
    }

    /** The same for all records after this position. */
    public void awaitAgainAfter(long position) {
        for (RunProgress<T> each : byLast) {
            Run<T> run = each.run;
            int first = BinarySearch.firstWhere(run.start(), run.end(), number -> run.positionAt(number) > position);
            moveCursorOf(each, () -> each.awaitAgain(first, run.end()));
        }
    }

    /** The record that will be visited next, and when it was passed if it has been. */
    public record Awaited<T>(WindowEntry<T> record, OptionalLong passedAt) {}

    public Optional<Awaited<T>> nextAwaited() {
        List.copyOf(byAwaited).forEach(each -> moveCursorOf(each, () -> each.moveCursor(each.cursor())));
        return byAwaited.stream()
                .limit(1)
                .filter(each -> each.awaitedPosition != Long.MAX_VALUE)
                .map(each -> new Awaited<>(each.run.entry(each.cursor()), each.passedAt()))
                .findFirst();
    }

    /** The runs' files stay. */
    @Override
    public void close() {
        byKey.close();
    }
}
