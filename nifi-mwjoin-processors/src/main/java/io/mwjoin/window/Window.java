package io.mwjoin.window;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One side's records, by key for probing and by position for expiry. */
final class Window<T> {
    final long span;

    /** Most records come in order, and need no heap. */
    private final Deque<Held<T>> inOrder = new ArrayDeque<>();

    private final Queue<Held<T>> outOfOrder = new PriorityQueue<>(Comparator.comparingLong(Held::position));
    private final @Nullable StructureChooser chooser;
    private Structure structure;
    private WindowIndex<T> index;
    private long bytes;
    private int switches;

    /** How many records this side has had. */
    long admitted;

    Window(WindowSettings.OfSide settings, boolean ranges) {
        this.span = settings.span();
        this.chooser = settings.structure() == Structure.AUTOMATIC ? new StructureChooser(ranges) : null;
        this.structure = chooser == null ? settings.structure() : chooser.first();
        if (ranges && structure == Structure.HASH) {
            throw new IllegalArgumentException("A hash table cannot find a range of keys");
        }
        this.index = structure.newIndex();
    }

    void insert(Held<T> record) {
        (inOrder.isEmpty() || inOrder.getLast().position <= record.position ? inOrder : outOfOrder).add(record);
        bytes += record.bytes;
        if (record.key != null) {
            index.insert(record);
        }
    }

    @Nullable
    Held<T> oldest() {
        return oldestQueue().peek();
    }

    Held<T> removeOldest() {
        Held<T> record = oldestQueue().remove();
        bytes -= record.bytes;
        if (record.key != null) {
            index.remove(record);
        }
        return record;
    }

    private Queue<Held<T>> oldestQueue() {
        return outOfOrder.isEmpty()
                        || (!inOrder.isEmpty() && inOrder.getFirst().position <= outOfOrder.element().position)
                ? inOrder
                : outOfOrder;
    }

    void probe(Object low, Object high, Consumer<Held<T>> sink) {
        index.probe(low, high, sink);
    }

    /** Only between two records, so that no probe meets half an index. */
    void reconsider(double ownShare, int arrivals) {
        Structure chosen = chooser == null ? structure : chooser.choose(structure, size(), ownShare, arrivals);
        if (chosen != structure) {
            structure = chosen;
            switches++;
            index = chosen.newIndex();
            Stream.concat(inOrder.stream(), outOfOrder.stream())
                    .filter(record -> record.key != null)
                    .forEach(index::insert);
        }
    }

    int size() {
        return inOrder.size() + outOfOrder.size();
    }

    long bytes() {
        return bytes;
    }

    Structure structure() {
        return structure;
    }

    int switches() {
        return switches;
    }
}
