package io.mwjoin.table.range;

import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.types.Position;
import io.mwjoin.value.HeapSize;
import io.mwjoin.value.PackedRow;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One key's rows, sorted by the starts of their ranges. Immutable once its builder has let go of it.
 *
 * <p>A search finds the last range that starts at or before the value, and walks back from there. Each entry points to
 * the nearest earlier one that ends later, so the walk passes over all that end too early. A search therefore costs a
 * logarithm, plus the number of ranges that overlap there.
 */
public final class RangeIndex implements LookupResult.IndexedRows {
    public static final int ENTRY_BYTES = 3 * Long.BYTES;
    private static final int OBJECT_BYTES = 32;
    private static final int NONE = -1;
    private static final int[] NO_ENTRIES = {};

    /** The best rows, in the order in which they were read, and why one of them cannot be used if that is so. */
    public record Found(List<PackedRow> rows, @Nullable String fault) {
        public static final Found NOTHING = new Found(List.of(), null);
    }

    private final RangeType type;
    private final @Nullable RangeType periodType;
    private final RangeRows rows;
    private final int size;

    /** Every entry's start key. Then, for each entry, its end key, and its row's address beside its pointer. */
    private final long[] entries;

    /** The entries with a bound that could not be read. Its place is open, so the search for the narrowest would pass them over. */
    private final int[] ofUnknownWidth;

    /** {@code read} has each row's start key, end key and address. */
    RangeIndex(RangeType type, @Nullable RangeType periodType, RangeRows rows, long[] read, int size) {
        this.type = type;
        this.periodType = periodType;
        this.rows = rows;
        this.size = size;
        this.entries = new long[3 * size];
        Integer[] order = new Integer[size];
        Arrays.setAll(order, row -> 3 * row);
        Arrays.sort(
                order,
                Comparator.<Integer>comparingLong(row -> read[row])
                        .thenComparing(row -> position(read[row], (int) read[row + 2], RangeRows.START)));
        for (int entry = 0; entry < size; entry++) {
            entries[entry] = read[order[entry]];
            entries[size + 2 * entry] = read[order[entry] + 1];
            entries[size + 2 * entry + 1] = read[order[entry] + 2];
            Position end = end(entry);
            int earlier = entry - 1;
            while (earlier != NONE && compareEnd(earlier, end) <= 0) {
                earlier = endingLater(earlier);
            }
            entries[size + 2 * entry + 1] |= (long) earlier << Integer.SIZE;
        }
        this.ofUnknownWidth = !type.prefersNarrowest() || !rows.hasFaults()
                ? NO_ENTRIES
                : IntStream.range(0, size)
                        .filter(entry -> entries[entry] == Position.BEFORE_ALL.key()
                                || endKey(entry) == Position.AFTER_ALL.key())
                        .toArray();
    }

    @Override
    public long bytes() {
        return OBJECT_BYTES
                + HeapSize.ofArray((long) ENTRY_BYTES * size)
                + (long) Integer.BYTES * ofUnknownWidth.length
                + rows.bytes();
    }

    /** The first {@code maxRows} of the best rows. {@code time} is needed if the rows also have periods of validity. */
    public Found find(Position value, @Nullable Position time, int maxRows) {
        List<Integer> best = new ArrayList<>(1);
        for (int unknown : ofUnknownWidth) {
            if (start(unknown).compareTo(value) <= 0 && type.reaches(compareEnd(unknown, value))) {
                consider(unknown, time, best);
            }
            if (!best.isEmpty()) {
                return rowsOf(best, maxRows);
            }
        }
        int entry = lastStartingBy(value);
        while (entry != NONE) {
            if (!type.reaches(compareEnd(entry, value))) {
                entry = endingLater(entry);
            } else if (!best.isEmpty() && startsTooEarly(entry, best.getFirst(), value)) {
                break;
            } else {
                consider(entry--, time, best);
            }
        }
        return rowsOf(best, maxRows);
    }

    private int lastStartingBy(Position value) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            long key = entries[middle];
            if (key == value.key() ? start(middle).compareTo(value) <= 0 : key < value.key()) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low - 1;
    }

    /** Whether neither this entry nor an earlier one can hold the value and be as good as the best. */
    private boolean startsTooEarly(int entry, int best, Position value) {
        return type.prefersNarrowest()
                ? value.number().subtract(start(entry).number()).compareTo(width(best)) > 0
                : type.prefersLatestStart() && start(entry).compareTo(start(best)) < 0;
    }

    private void consider(int entry, @Nullable Position time, List<Integer> best) {
        if (periodType != null
                && !isValid(entry, periodType, Objects.requireNonNull(time).number())) {
            return;
        }
        int excess =
                best.isEmpty() || !type.prefersNarrowest() ? 0 : width(entry).compareTo(width(best.getFirst()));
        if (excess < 0) {
            best.clear();
        }
        if (excess <= 0) {
            best.add(entry);
        }
    }

    private boolean isValid(int entry, RangeType period, BigDecimal time) {
        @Nullable Object[] bounds = rows.bounds(address(entry)).values();
        return !(bounds[RangeRows.VALID_FROM] instanceof BigDecimal from && from.compareTo(time) > 0)
                && !(bounds[RangeRows.VALID_TO] instanceof BigDecimal to && !period.reaches(to.compareTo(time)));
    }

    private Found rowsOf(List<Integer> best, int maxRows) {
        if (best.size() > 1) {
            best.sort(Comparator.comparingInt(this::address));
        }
        List<PackedRow> found = new ArrayList<>(1);
        String fault = null;
        for (int index = 0; index < Math.min(best.size(), maxRows); index++) {
            int entry = best.get(index);
            found.add(rows.row(address(entry), entries[entry], endKey(entry)));
            fault = fault != null ? fault : rows.fault(address(entry));
        }
        return new Found(found, fault);
    }

    private int compareEnd(int entry, Position value) {
        return endKey(entry) == value.key() ? end(entry).compareTo(value) : Long.compare(endKey(entry), value.key());
    }

    private BigDecimal width(int entry) {
        return end(entry).number().subtract(start(entry).number());
    }

    private Position start(int entry) {
        return position(entries[entry], address(entry), RangeRows.START);
    }

    private Position end(int entry) {
        return position(endKey(entry), address(entry), RangeRows.END);
    }

    private Position position(long key, int address, int bound) {
        return new Position(
                key, Position.isExact(key) ? null : rows.bounds(address).values()[bound]);
    }

    private long endKey(int entry) {
        return entries[size + 2 * entry];
    }

    private int address(int entry) {
        return (int) entries[size + 2 * entry + 1];
    }

    private int endingLater(int entry) {
        return (int) (entries[size + 2 * entry + 1] >> Integer.SIZE);
    }
}
