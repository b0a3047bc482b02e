package io.mwjoin.table.range;

import io.mwjoin.types.Axis;
import io.mwjoin.types.Position;
import io.mwjoin.types.ValueType;
import io.mwjoin.value.HeapSize;
import io.mwjoin.value.PackedRow;
import io.mwjoin.value.RowPacker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a {@link RangeIndex}, packed in pages so that a large table is never copied or held in one array. Filled
 * by one thread, and unchanged after {@link #finish}.
 *
 * <p>A row whose bounds need more than their keys is preceded by them, and by its period of validity if it has one.
 */
final class RangeRows {
    private static final int PAGE_BITS = 16;
    private static final int PAGE_BYTES = 1 << PAGE_BITS;
    private static final int OBJECT_BYTES = 80;
    private static final int FAULT_ENTRY_BYTES = 64;

    private static final ValueType[] NUMBER_BOUNDS = {
        ValueType.FREE_DECIMAL, ValueType.FREE_DECIMAL, ValueType.FREE_DECIMAL, ValueType.FREE_DECIMAL
    };
    private static final ValueType[] TEXT_BOUNDS = {
        ValueType.TEXT, ValueType.TEXT, ValueType.FREE_DECIMAL, ValueType.FREE_DECIMAL
    };

    /** The places among a row's bounds. */
    static final int START = 0;

    static final int END = 1;
    static final int VALID_FROM = 2;
    static final int VALID_TO = 3;

    private final ValueType[] columnTypes;
    private final ValueType[] boundTypes;
    private final boolean havePeriods;
    private final List<byte[]> pages = new ArrayList<>(1);
    private Map<Integer, String> faults = Map.of();
    private long bytes = OBJECT_BYTES;

    RangeRows(ValueType[] columnTypes, Axis axis, boolean havePeriods) {
        this.columnTypes = columnTypes;
        this.boundTypes = axis.kind() == Axis.Kind.TEXT ? TEXT_BOUNDS : NUMBER_BOUNDS;
        this.havePeriods = havePeriods;
    }

    /** Returns the row's address. Addresses rise in the order in which rows are added. */
    int add(RowPacker page, RangeType.Range range, RangeType.@Nullable Range period, @Nullable Object[] values) {
        if (page.size() >= PAGE_BYTES) {
            finish(page);
        }
        int address = pages.size() << PAGE_BITS | page.size();
        if (startsWithBounds(range.start().key(), range.end().key())) {
            page.add(boundTypes[START], range.start().exact());
            page.add(boundTypes[END], range.end().exact());
            page.add(
                    boundTypes[VALID_FROM],
                    period == null || period.start().equals(Position.BEFORE_ALL)
                            ? null
                            : period.start().number());
            page.add(
                    boundTypes[VALID_TO],
                    period == null || period.end().equals(Position.AFTER_ALL)
                            ? null
                            : period.end().number());
        }
        for (int column = 0; column < columnTypes.length; column++) {
            page.add(columnTypes[column], values[column]);
        }
        return address;
    }

    void markFaulty(int address, String fault) {
        if (faults.isEmpty()) {
            faults = new HashMap<>();
        }
        faults.put(address, fault);
        bytes += FAULT_ENTRY_BYTES + HeapSize.of(fault);
    }

    /** Takes over the page that is being filled. */
    void finish(RowPacker page) {
        bytes += HeapSize.ofArray(page.size());
        pages.add(page.take());
    }

    long bytes() {
        return bytes;
    }

    private boolean startsWithBounds(long startKey, long endKey) {
        return havePeriods || !Position.isExact(startKey) || !Position.isExact(endKey);
    }

    /** Only for a row that is preceded by its bounds. */
    PackedRow bounds(int address) {
        return at(address, boundTypes);
    }

    PackedRow row(int address, long startKey, long endKey) {
        return startsWithBounds(startKey, endKey) ? bounds(address).next(columnTypes) : at(address, columnTypes);
    }

    private PackedRow at(int address, ValueType[] types) {
        return new PackedRow(types, pages.get(address >>> PAGE_BITS), address & (PAGE_BYTES - 1));
    }

    boolean hasFaults() {
        return !faults.isEmpty();
    }

    @Nullable
    String fault(int address) {
        return faults.isEmpty() ? null : faults.get(address);
    }
}
