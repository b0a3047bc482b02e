package io.mwjoin.semistream;

import org.jspecify.annotations.Nullable;

/** A table's immutable answer for one key: its rows, no row, or the reason why its rows cannot be had. */
public final class Match implements Slot {
    private static final byte[] NO_DATA = new byte[0];
    private static final int OBJECT_BYTES = 32;
    private static final int ARRAY_HEADER_BYTES = 20;

    public static final Match ABSENT = new Match(NO_DATA, 0, null, 0);

    private final byte[] data;
    private final int rowCount;
    private final @Nullable String fault;
    private final long readAt;

    private Match(byte[] data, int rowCount, @Nullable String fault, long readAt) {
        this.data = data;
        this.rowCount = rowCount;
        this.fault = fault;
        this.readAt = readAt;
    }

    /** The engine never looks inside {@code data}; nobody may change it afterwards. */
    public static Match of(byte[] data, int rowCount) {
        return new Match(data, rowCount, null, 0);
    }

    /** A fault that concerns this key alone, such as an unreadable row. */
    public static Match faulty(String fault) {
        return new Match(NO_DATA, 0, fault, 0);
    }

    public byte[] data() {
        return data;
    }

    public int rowCount() {
        return rowCount;
    }

    public @Nullable String fault() {
        return fault;
    }

    /** When the query that gave this answer started, on the engine's clock. */
    long readAt() {
        return readAt;
    }

    Match readAt(long nanos) {
        return new Match(data, rowCount, fault, nanos);
    }

    /** Retained heap. */
    int bytes() {
        int dataBytes = rowCount == 0 ? 0 : ARRAY_HEADER_BYTES + data.length;
        return OBJECT_BYTES + dataBytes + (fault == null ? 0 : (int) HeapSize.of(fault));
    }
}
