package io.mwjoin.windowjoin.engine;

import io.mwjoin.disk.DiskFolder;
import io.mwjoin.windowjoin.entry.ExpiryQueue;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.index.IndexChooser;
import io.mwjoin.windowjoin.index.IndexStructure;
import io.mwjoin.windowjoin.index.Probe;
import io.mwjoin.windowjoin.index.WindowIndex;
import io.mwjoin.windowjoin.spill.Run;
import io.mwjoin.windowjoin.spill.SpilledWindow;
import io.mwjoin.windowjoin.time.DueQueue;
import io.mwjoin.windowjoin.time.ForgottenTimes;
import io.mwjoin.windowjoin.time.SideTime;
import io.mwjoin.windowjoin.time.UnconfirmedEntries;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One side's held records, by key for probing and by position for expiry. A record is <em>pending</em> until its wait
 * for a partner is over, and <em>overdue</em> from then until it leaves. A probe finds both kinds, and those on disk too.
 */
final class Window<T> {
    final Side side;

    /** How long a record is held after its own position. */
    final long span;

    final UnconfirmedEntries<T> unconfirmed;
    final ForgottenTimes forgotten;
    final SpilledWindow<T> spilled;

    /** The unconfirmed records that are kept past their deadline, in order of arrival. Some may have left since. */
    final Queue<WindowEntry<T>> formerlyUnconfirmed = new ArrayDeque<>();

    /** The overdue records that have yet to be reported. */
    final DueQueue<WindowEntry<T>> reports = new DueQueue<>(this::dueTime, WindowEntry::sequence);

    private final ExpiryQueue<T> pending = new ExpiryQueue<>();
    private final ExpiryQueue<T> overdue = new ExpiryQueue<>();
    private final @Nullable IndexChooser chooser;
    private IndexStructure structure;
    private WindowIndex<T> index;
    private int switches;
    private int unaccounted;

    private long recordsSeen;

    Window(Side side, WindowJoinSettings settings, SideTime time, DiskFolder folder) {
        WindowJoinSettings.OfSide own = settings.of(side);
        boolean ranges = settings.tolerance() != null;
        this.side = side;
        this.span = settings.retention(side);
        this.unconfirmed = new UnconfirmedEntries<>(time);
        this.forgotten =
                new ForgottenTimes(settings.left().span() + settings.right().span() + 1);
        this.spilled = new SpilledWindow<>(
                folder, settings.runLayout(), side == Side.LEFT && settings.matches() != Matches.ALL);
        this.chooser = own.structure() == IndexStructure.AUTOMATIC ? new IndexChooser(ranges) : null;
        this.structure = chooser == null ? own.structure() : chooser.first();
        if (ranges && structure == IndexStructure.HASH) {
            throw new IllegalArgumentException("A hash table cannot find a range of keys");
        }
        this.index = structure.newIndex();
    }

    /** Numbers this side's records from zero. A count window uses the number as the position. */
    long nextRecordNumber() {
        return recordsSeen++;
    }

    long recordsSeen() {
        return recordsSeen;
    }

    private ExpiryQueue<T> queueOf(WindowEntry<T> record) {
        return record.is(WindowEntry.OVERDUE) ? overdue : pending;
    }

    /** Inserts a record. An unconfirmed one has to be added to {@link #unconfirmed} first. */
    void insert(WindowEntry<T> record) {
        queueOf(record).add(record, unconfirmed.contains(record));
        if (!record.is(WindowEntry.ACCOUNTED)) {
            unaccounted++;
            if (record.is(WindowEntry.OVERDUE)) {
                reports.add(record);
            }
        }
        if (record.key != null) {
            index.insert(record);
        }
    }

    /** Flags the oldest pending record, or an unconfirmed one, as overdue. */
    void markOverdue(WindowEntry<T> record) {
        pending.remove(record);
        record.addFlags(WindowEntry.OVERDUE);
        overdue.add(record, unconfirmed.contains(record));
        if (!record.is(WindowEntry.ACCOUNTED)) {
            reports.add(record);
        }
    }

    /** Sets one of the flags in {@link WindowEntry#ACCOUNTED}. */
    void account(WindowEntry<T> record, int bits) {
        if (!record.isSpilled() && !record.is(WindowEntry.ACCOUNTED)) {
            unaccounted--;
            if (record.is(WindowEntry.OVERDUE)) {
                reports.remove(record);
            }
        }
        record.addFlags(bits);
    }

    long unaccounted() {
        return unaccounted + spilled.unaccounted();
    }

    /** The first time after the record's window. */
    long dueTime(WindowEntry<T> record) {
        return record.time + span + 1;
    }

    /** The record in the heap that will be reported next, unless its partner comes. */
    Optional<WindowEntry<T>> nextToReport() {
        return unaccounted == 0
                ? Optional.empty()
                : reports.stream().findFirst().or(() -> pending.oldest(record -> !record.is(WindowEntry.ACCOUNTED)));
    }

    /** Removes the oldest pending record, the oldest overdue record, or an unconfirmed one. */
    void remove(WindowEntry<T> record) {
        queueOf(record).remove(record);
        unconfirmed.remove(record);
        if (record.key != null) {
            index.remove(record);
        }
    }

    /** Takes records out of the heap, which have been added to {@link #spilled}. */
    void removeSpilled(List<WindowEntry<T>> records) {
        boolean most = records.size() > heapRecords() / 2;
        for (WindowEntry<T> record : records) {
            account(record, WindowEntry.GONE);
            unconfirmed.remove(record);
            if (!most && record.key != null) {
                index.remove(record);
            }
        }
        pending.removeGone();
        overdue.removeGone();
        formerlyUnconfirmed.removeIf(record -> record.is(WindowEntry.GONE));
        if (most) {
            rebuildIndex();
        }
    }

    /** Adds runs that were stored, oldest first. */
    void restore(List<Run<T>> runs, long deadline) throws IOException {
        long records = runs.stream().mapToLong(Run::size).sum();
        spilled.addAll(runs, recordsSeen, deadline);
        recordsSeen += records;
    }

    void unconfirmNewest(Predicate<WindowEntry<T>> test, long deadline) {
        spilled.unconfirmedUntil(deadline);
        Stream.of(pending, overdue)
                .flatMap(queue -> queue.setApartNewest(test).stream())
                .forEach(record -> unconfirmed.add(record, deadline));
    }

    @Nullable
    WindowEntry<T> oldest() {
        return ExpiryQueue.older(oldestInHeap(), spilled.oldest());
    }

    @Nullable
    WindowEntry<T> oldestInHeap() {
        return ExpiryQueue.older(pending.oldest(), overdue.oldest());
    }

    @Nullable
    WindowEntry<T> oldestPending() {
        return pending.oldest();
    }

    @Nullable
    WindowEntry<T> oldestOverdue() {
        return overdue.oldest();
    }

    /** Those in the heap. */
    Stream<WindowEntry<T>> records() {
        return Stream.concat(overdue.stream(), pending.stream());
    }

    void probe(Probe probe, Consumer<WindowEntry<T>> sink) {
        spilled.probe(probe, sink);
        index.probe(probe, sink);
    }

    @Nullable
    WindowEntry<T> first(Probe probe) {
        return spilled.outermost(probe, false, index.first(probe));
    }

    @Nullable
    WindowEntry<T> last(Probe probe) {
        return spilled.outermost(probe, true, index.last(probe));
    }

    /**
     * Moves the records to another structure if {@link IndexChooser#choose} says so. It must not be called during a
     * probe.
     */
    void reconsider(double usualShare, int ownArrivals, int arrivals) {
        IndexStructure chosen = chooser == null
                ? structure
                : chooser.choose(structure, heapRecords(), usualShare, ownArrivals, arrivals);
        if (chosen != structure) {
            structure = chosen;
            switches++;
            rebuildIndex();
        }
    }

    private void rebuildIndex() {
        index = structure.newIndex();
        records().filter(record -> record.key != null).forEach(index::insert);
    }

    long size() {
        return heapRecords() + spilled.size();
    }

    int heapRecords() {
        return pending.size() + overdue.size();
    }

    int pendingRecords() {
        return pending.size();
    }

    long bytes() {
        return pendingBytes() + spilled.heapBytes() + overdue.bytes() + (long) DueQueue.ENTRY_BYTES * reports.size();
    }

    long pendingBytes() {
        return pending.bytes() + unconfirmed.bytes();
    }

    IndexStructure structure() {
        return structure;
    }

    int switches() {
        return switches;
    }
}
