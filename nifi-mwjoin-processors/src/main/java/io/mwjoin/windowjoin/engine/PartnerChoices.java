package io.mwjoin.windowjoin.engine;

import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.time.DueQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The best partner so far of each left record that wants only one. The pair is written when the watermark shows that no better one can come, or earlier if the
 * reporting time suggests so. A better partner that comes after all is written at once.
 *
 * <p>Nothing here is stored. A record's flags say whether its best pair is written and whether that is final, and the partner is held for as long as it is not.
 * So a left record on disk needs no choice here. One is made for it whenever it is needed, and dropped again.
 */
final class PartnerChoices<T> {
    /** A choice, and its places in the map and the two trees. */
    private static final int CHOICE_BYTES = 32 + 40 + 2 * 40;

    /** The entry of a partner on disk, with a small key. */
    private static final int SPILLED_PARTNER_BYTES = 96;

    /** {@code finalAt} is the watermark from which no better partner can come. */
    private record Choice<T>(WindowEntry<T> left, WindowEntry<T> right, long finalAt) {}

    @FunctionalInterface
    interface PairWriter<T> {
        void write(WindowEntry<T> left, WindowEntry<T> right, boolean replacesAnother);
    }

    private final WindowJoinSettings settings;
    private final PairWriter<T> writer;
    private final StateListener<T> state;
    private final Comparator<Choice<T>> order =
            Comparator.<Choice<T>>comparingLong(Choice::finalAt).thenComparingLong(choice -> choice.left.sequence);
    private final Map<WindowEntry<T>, Choice<T>> byLeft = new HashMap<>();
    private final NavigableSet<Choice<T>> open = new TreeSet<>(order);
    private final NavigableSet<Choice<T>> byRight =
            new TreeSet<>(Comparator.<Choice<T>>comparingLong(choice -> choice.right.sequence)
                    .thenComparingLong(choice -> choice.left.sequence));
    private final DueQueue<Choice<T>> unwritten = new DueQueue<>(Choice::finalAt, choice -> choice.left.sequence);

    private long spilledPartners;

    PartnerChoices(WindowJoinSettings settings, PairWriter<T> writer, StateListener<T> state) {
        this.settings = settings;
        this.writer = writer;
        this.state = state;
    }

    /** Notes two records that could pair, and that have not met before. */
    void offer(WindowEntry<T> left, WindowEntry<T> right) {
        // Without a choice, a written pair is final.
        boolean written = left.is(WindowEntry.MATCHED);
        if ((!written || byLeft.containsKey(left)) && choose(left, right) && written) {
            writer.write(left, right, true);
        }
    }

    /** Notes two restored records that could pair. If the left one has been written, that was with the best of them. */
    void recall(WindowEntry<T> left, WindowEntry<T> right) {
        if (!left.is(WindowEntry.DECIDED)) {
            choose(left, right);
        }
    }

    private boolean choose(WindowEntry<T> left, WindowEntry<T> right) {
        Choice<T> former = byLeft.get(left);
        if (former != null) {
            if (!isBetter(left, right, former.right)) {
                return false;
            }
            forget(former);
        }
        if (right.isSpilled()) {
            right.release();
            spilledPartners++;
        }
        Choice<T> choice = new Choice<>(left, right, finalAt(left.time, right.time));
        byLeft.put(left, choice);
        open.add(choice);
        byRight.add(choice);
        if (!left.is(WindowEntry.MATCHED)) {
            unwritten.add(choice);
        }
        return true;
    }

    boolean isChosen(WindowEntry<T> left, WindowEntry<T> right) {
        Choice<T> choice = byLeft.get(left);
        return choice != null && choice.right.equals(right);
    }

    /** Gives the choices of a right record that has gone to disk its entry there. */
    void moved(WindowEntry<T> right, Supplier<WindowEntry<T>> onDisk) {
        for (Choice<T> choice : choicesOfRight(right)) {
            forget(choice);
            choose(choice.left, onDisk.get());
        }
    }

    private boolean isBetter(WindowEntry<T> left, WindowEntry<T> right, WindowEntry<T> than) {
        int byDistance = settings.matches() == Matches.NEAREST
                ? Long.compare(Math.abs(right.time - left.time), Math.abs(than.time - left.time))
                : 0;
        if (byDistance != 0) {
            return byDistance < 0;
        }
        return right.time != than.time ? right.time < than.time : right.sequence < than.sequence;
    }

    private long finalAt(long leftTime, long rightTime) {
        boolean nearest = settings.matches() == Matches.NEAREST;
        long lastBetter = Math.min(
                leftTime + settings.left().span(),
                (nearest ? leftTime + Math.abs(rightTime - leftTime) : rightTime) - 1);
        boolean unbeatable = lastBetter < leftTime - settings.right().span() || (nearest && rightTime == leftTime);
        return unbeatable ? Long.MIN_VALUE : lastBetter + 1;
    }

    /** Writes the pairs that are due. */
    void release(DueQueue.Progress progress) {
        unwritten.release(progress, choice -> writer.write(choice.left, choice.right, false));
    }

    /** Closes the choices that are final. */
    void advance(long watermark) {
        while (!open.isEmpty() && open.first().finalAt <= watermark) {
            close(open.first());
        }
    }

    private void close(Choice<T> choice) {
        write(choice);
        forget(choice);
        choice.left.addFlags(WindowEntry.DECIDED);
        state.flagged(choice.left);
    }

    /**
     * Closes the choices of a right record that leaves early, since after a restart nothing would say how good it was.
     * For each, {@code cutShort} gets the time of a left record whose partners include every better one.
     */
    void closeChoicesOf(WindowEntry<T> record, LongConsumer cutShort) {
        for (Choice<T> choice : choicesOfRight(record)) {
            close(choice);
            if (choice.finalAt != Long.MIN_VALUE) {
                cutShort.accept(choice.finalAt - 1 - settings.left().span());
            }
        }
    }

    private List<Choice<T>> choicesOfRight(WindowEntry<T> record) {
        if (byRight.isEmpty() || record.side() == Side.LEFT) {
            return List.of();
        }
        // The record stands in for the left one, which may have come before it or after.
        Choice<T> among = new Choice<>(record, record, 0);
        List<Choice<T>> found = new ArrayList<>();
        for (NavigableSet<Choice<T>> half :
                List.of(byRight.headSet(among, false).reversed(), byRight.tailSet(among, true))) {
            for (Choice<T> choice : half) {
                if (choice.right.sequence != record.sequence) {
                    break;
                }
                found.add(choice);
            }
        }
        return found;
    }

    /** Writes the best pairs so far that the record is in. */
    void writePairsOf(WindowEntry<T> record) {
        if (unwritten.size() > 0) {
            Stream.ofNullable(byLeft.get(record)).forEach(this::write);
            choicesOfRight(record).forEach(this::write);
        }
    }

    private void write(Choice<T> choice) {
        if (unwritten.remove(choice)) {
            writer.write(choice.left, choice.right, false);
        }
    }

    void leaving(WindowEntry<T> left) {
        Choice<T> choice = byLeft.isEmpty() ? null : byLeft.get(left);
        if (choice != null) {
            forget(choice);
        }
    }

    private void forget(Choice<T> choice) {
        spilledPartners -= choice.right.isSpilled() ? 1 : 0;
        byLeft.remove(choice.left);
        open.remove(choice);
        byRight.remove(choice);
        unwritten.remove(choice);
    }

    long bytes() {
        return (long) CHOICE_BYTES * byLeft.size()
                + SPILLED_PARTNER_BYTES * spilledPartners
                + (long) DueQueue.ENTRY_BYTES * unwritten.size();
    }
}
