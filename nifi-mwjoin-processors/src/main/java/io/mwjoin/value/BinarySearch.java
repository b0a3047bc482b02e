package io.mwjoin.value;

import java.util.function.IntPredicate;

/** Binary search by a test on places, for sorted data that is no list or array. */
public final class BinarySearch {
    private BinarySearch() {}

    /** The first place in {@code [from, to)} that passes, or {@code to}. Every place after one that passes has to pass too. */
    public static int firstWhere(int from, int to, IntPredicate test) {
        int low = from;
        for (int high = to; low < high; ) {
            int middle = (low + high) >>> 1;
            if (test.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
