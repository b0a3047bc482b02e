package io.mwjoin.testbed.nifi;

import java.util.List;

/** A JVM's class histogram. Each line has a rank, a count, bytes and a class; the last has the totals. */
public record LiveHeap(List<String> histogram) {
    public long bytes() {
        return number(histogram.getLast(), 2);
    }

    public long instances(String className) {
        return histogram.stream()
                .filter(line -> line.endsWith(" " + className))
                .mapToLong(line -> number(line, 1))
                .sum();
    }

    private static long number(String line, int column) {
        return Long.parseLong(line.strip().split(" +", -1)[column]);
    }
}
