package io.mwjoin.windowjoin.state;

import java.util.Arrays;
import java.util.Map;

/** The new flags of some records. They are kept as numbers, because the entries of records that have left would take memory beyond the budget. */
final class FlagUpdates {
    private static final int FLAG_BITS = 8;

    private long[] updates = new long[4];
    private int size;

    void add(long sequence, int flags) {
        append(sequence << FLAG_BITS | flags);
    }

    void addAll(FlagUpdates other) {
        Arrays.stream(other.updates, 0, other.size).forEach(this::append);
    }

    private void append(long update) {
        if (size == updates.length) {
            updates = Arrays.copyOf(updates, size + size / 2);
        }
        updates[size++] = update;
    }

    int size() {
        return size;
    }

    void mergeInto(Map<Long, Integer> flagsBySequence) {
        Arrays.stream(updates, 0, size)
                .forEach(update -> flagsBySequence.merge(
                        update >> FLAG_BITS, (int) (update & ((1 << FLAG_BITS) - 1)), (one, other) -> one | other));
    }
}
