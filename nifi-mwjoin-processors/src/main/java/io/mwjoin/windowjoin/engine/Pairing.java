package io.mwjoin.windowjoin.engine;

import io.mwjoin.windowjoin.entry.ExpiryQueue;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.spill.Run;
import io.mwjoin.windowjoin.time.SavedTime;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins records with their partners in the other window, and writes the pairs. */
final class Pairing<T> {

    private static final int UNREACHED_BYTES = 40;

    final PartnerChoices<T> choices;

    private final WindowJoinSettings settings;
    private final PartnerSearch<T> search;
    private final ResultListener<T> results;
    private final StateListener<T> state;
    private final StreamTime time;
    private final Window<T> left;
    private final Window<T> right;
    private final BiConsumer<WindowEntry<T>, WindowEntry<T>> meeting;

    /**
     * A right record can be the best so far of very many left records: where the left side leads, or the right one comes
     * newest first. So it is not offered to those after {@link #reached}, which look again before their pairs are due.
     */
    private final NavigableSet<WindowEntry<T>> unreached = new TreeSet<>(ExpiryQueue.ORDER);

    private final boolean defers;
    private long reached;
    private long lastWrittenLeft;
    private long offersSinceRetreat;
    private long belatedPairs;

    Pairing(Windows<T> windows, @Nullable BiPredicate<T, T> condition) {
        this.settings = windows.settings();
        this.results = windows.results();
        this.state = windows.state();
        this.time = windows.time();
        this.left = windows.left();
        this.right = windows.right();
        this.search = new PartnerSearch<>(settings, condition, left, right);
        this.choices = new PartnerChoices<>(settings, this::write, state);
        this.meeting = settings.matches() == Matches.ALL ? (one, other) -> write(one, other, false) : this::offer;
        boolean nearestOnBothSides = settings.matches() == Matches.NEAREST
                && settings.left().span() >= 0
                && settings.right().span() > 0;
        this.defers = search.choosesByTime && (settings.keepsRecords() || nearestOnBothSides);
        reset();
    }

    /** Starts afresh, once the windows are empty. */
    void reset() {
        reached = defers ? SavedTime.MIN_TIME : Long.MAX_VALUE;
        lastWrittenLeft = SavedTime.MIN_TIME;
    }

    /** Joins a record that has just entered its window. */
    void join(WindowEntry<T> record) {
        long belatedBefore = belatedPairs;
        // With an allowed lateness, a pair that cannot be bettered is written at once.
        long lastLeft = settings.keepsRecords() ? reached : Math.max(reached, record.time);
        if (search.forEachCandidate(record, lastLeft, meeting)) {
            time.notePair(record.time, belatedPairs > belatedBefore);
        }
        if (record.time > reached && record.side() == Side.LEFT) {
            unreached.add(record);
        }
        if (defers && offersSinceRetreat > left.size()) {
            retreat();
        }
    }

    private void offer(WindowEntry<T> one, WindowEntry<T> other) {
        offersSinceRetreat++;
        if (!one.isSpilled()) {
            choices.offer(one, other);
        } else if (!one.is(WindowEntry.MATCHED)) {
            left.spilled.awaitAgain(one);
        } else {
            withChoiceOf(one, () -> {
                if (choices.isChosen(one, other)) {
                    write(one, other, true);
                }
            });
        }
    }

    /** Runs the action while a left record on disk has its choice. */
    private void withChoiceOf(WindowEntry<T> spilledLeft, Runnable action) {
        if (!spilledLeft.is(WindowEntry.DECIDED)) {
            search.forEachCandidate(spilledLeft, Long.MAX_VALUE, choices::recall);
            action.run();
            choices.leaving(spilledLeft);
        }
    }

    /** Runs the action for each left record on disk that is this record or may choose it, while that one has its choice. */
    private void withSpilledChoicesOf(WindowEntry<T> record, Runnable action) {
        if (settings.matches() == Matches.ALL || left.spilled.isEmpty()) {
            return;
        }
        if (record.side() == Side.RIGHT) {
            search.forEachCandidate(record, Long.MAX_VALUE, (one, other) -> {
                if (one.isSpilled()) {
                    withChoiceOf(one, action);
                }
            });
        } else if (record.isSpilled()) {
            withChoiceOf(record, action);
        }
    }

    /**
     * Takes {@link #reached} back, for when it has got far ahead of the written pairs. A written pair has to stay the best of
     * all that are held, since a restart relies on that. The scan is paid for by the offers before it.
     */
    private void retreat() {
        long needed = settings.keepsRecords() ? lastWrittenLeft : Math.max(time.reportingTime(), lastWrittenLeft);
        if (needed < reached) {
            left.records().filter(record -> record.time > needed).forEach(unreached::add);
            left.spilled.awaitAgainAfter(needed);
            reached = needed;
        }
        offersSinceRetreat = 0;
    }

    /** Brings the choices up to date that can be due by this time. */
    void reachDue(long dueTime) {
        long earliestPartner = settings.matches() == Matches.FIRST
                ? settings.right().span()
                : -settings.left().span();
        reach(dueTime + Math.max(0, earliestPartner));
    }

    private void reach(long leftTime) {
        reached = Math.max(reached, leftTime);
        while (!unreached.isEmpty() && unreached.first().time <= reached) {
            search.forEachCandidate(unreached.removeFirst(), reached, meeting);
        }
    }

    /**
     * Joins restored records, which have entered their windows. They have met each other before, but not those that were here.
     *
     * @param isRestored tells the two apart
     */
    void joinRestored(
            List<Run<T>> runs,
            List<WindowEntry<T>> inHeap,
            Predicate<WindowEntry<T>> isRestored,
            boolean othersWereHere) {
        BiPredicate<WindowEntry<T>, WindowEntry<T>> haveMet =
                (one, other) -> isRestored.test(one) && isRestored.test(other);
        if (settings.matches() != Matches.ALL) {
            for (Run<T> run : runs) {
                if (run.side() == Side.LEFT) {
                    reached = Math.max(reached, run.lastTime());
                    lastWrittenLeft =
                            Math.max(lastWrittenLeft, run.lastMatchedTime().orElse(lastWrittenLeft));
                }
            }
            inHeap.stream()
                    .filter(record -> record.side() == Side.LEFT)
                    .forEach(record -> recall(record, othersWereHere ? haveMet : null));
        }
        if (othersWereHere) {
            Stream.concat(runs.stream().flatMap(Run::entries), inHeap.stream())
                    .forEach(record -> search.forEachPartner(record, (one, other) -> {
                        if (!haveMet.test(one, other)) {
                            meeting.accept(one, other);
                        }
                    }));
        }
    }

    /** Makes a restored left record's choice again, among those that it has met. Null stands for all that are held. */
    private void recall(WindowEntry<T> record, @Nullable BiPredicate<WindowEntry<T>, WindowEntry<T>> haveMet) {
        if (haveMet == null) {
            search.forEachCandidate(record, reached, choices::recall);
        } else {
            search.forEachPartner(record, (one, other) -> {
                if (haveMet.test(one, other)) {
                    choices.recall(one, other);
                }
            });
        }
        reached = Math.max(reached, record.time);
        lastWrittenLeft = record.is(WindowEntry.MATCHED) ? Math.max(lastWrittenLeft, record.time) : lastWrittenLeft;
    }

    /** Notes that records have gone from the heap into a run, in this order. */
    void spilled(List<WindowEntry<T>> records, Run<T> run) {
        for (int index = 0; index < records.size() && settings.matches() != Matches.ALL; index++) {
            int number = index;
            unreached.remove(records.get(index));
            choices.leaving(records.get(index));
            choices.moved(records.get(index), () -> run.entry(number));
        }
    }

    /** Writes the chosen pairs that the record is in, because it is about to be reported or to leave. */
    void settle(WindowEntry<T> record) {
        reach(record.time + (record.side() == Side.LEFT ? 0 : settings.right().span()));
        choices.writePairsOf(record);
        withSpilledChoicesOf(record, () -> choices.writePairsOf(record));
    }

    /** See {@link PartnerChoices#closeChoicesOf}. */
    void closeChoicesOf(WindowEntry<T> record, LongConsumer cutShort) {
        choices.closeChoicesOf(record, cutShort);
        if (record.side() == Side.RIGHT) {
            withSpilledChoicesOf(record, () -> choices.closeChoicesOf(record, cutShort));
        }
    }

    /** Makes the choices on disk final that an expiring record is in. The watermark has done that for those in the heap. */
    void expiring(WindowEntry<T> record) {
        withSpilledChoicesOf(record, () -> {
            choices.writePairsOf(record);
            choices.closeChoicesOf(record, leftTime -> {});
        });
    }

    long bytes() {
        return choices.bytes() + (long) UNREACHED_BYTES * unreached.size();
    }

    private void write(WindowEntry<T> one, WindowEntry<T> other, boolean replacesAnother) {
        lastWrittenLeft = Math.max(lastWrittenLeft, one.time);
        markMatched(one, left);
        markMatched(other, right);
        boolean belated = replacesAnother || one.is(WindowEntry.REPORTED) || other.is(WindowEntry.REPORTED);
        belatedPairs += belated ? 1 : 0;
        results.paired(one.item(), other.item(), belated);
    }

    private void markMatched(WindowEntry<T> record, Window<T> window) {
        if (!record.is(WindowEntry.MATCHED)) {
            window.account(record, WindowEntry.MATCHED);
            state.flagged(record);
        }
    }
}
