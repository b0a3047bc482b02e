package io.mwjoin.windowjoin.entry;

import io.mwjoin.value.BinarySearch;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A record in a window. {@code window} FlowFiles store the values of its flags. */
public sealed class WindowEntry<T> {
    /** This object, its places in the expiry queue and in the stored log, and its place in the largest kind of index. */
    private static final int OVERHEAD_BYTES = 48 + 12 + 32;

    /** Set once the record has been in a pair. */
    public static final int MATCHED = 1;

    /** Set once the record has been given up on. It may still be in the window for others to find. */
    public static final int SHED = 2;

    /** Set once the record has left the window. */
    public static final int GONE = 4;

    /** Set once the record has been reported as having no partner. One may come nevertheless. */
    public static final int REPORTED = 8;

    /** Set once the record's wait for a partner is over, whether it has one or not. */
    public static final int OVERDUE = 16;

    /** Set while the record's time is a jump that its side has never believed. Only such a record can prove wild. */
    public static final int UNCONFIRMED = 32;

    /** Set once no better partner can come for a left record that has been paired with its best one. */
    public static final int DECIDED = 64;

    /** A record with none of these flags still waits to be paired or reported. */
    public static final int ACCOUNTED = MATCHED | SHED | REPORTED;

    /** The flags that a record keeps on disk. The others follow from its time. */
    public static final int OUTCOMES = ACCOUNTED | DECIDED;

    /** The run that holds a record on disk. */
    public interface Owner<T> {
        int flagsOf(long sequence);

        void addFlags(long sequence, int bits);

        T itemOf(long sequence);
    }

    /** A record that has been read from disk. There can be several of these for one record. */
    private static final class Spilled<T> extends WindowEntry<T> {
        private final long position;
        private final Owner<T> owner;

        Spilled(Arrival<T> arrival, long sequence, long position, Owner<T> owner) {
            super(arrival, sequence, 0);
            this.position = position;
            this.owner = owner;
        }

        @Override
        public long position() {
            return position;
        }

        @Override
        public Owner<T> owner() {
            return owner;
        }

        @Override
        public int flags() {
            return owner.flagsOf(sequence);
        }

        @Override
        public void addFlags(int bits) {
            owner.addFlags(sequence, bits);
        }

        @Override
        public T item() {
            return super.item != null ? super.item : owner.itemOf(sequence);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Spilled<?> same && same.sequence == sequence && same.owner.equals(owner);
        }

        @Override
        public int hashCode() {
            return Long.hashCode(sequence);
        }
    }

    /** Only count windows and ranges of keys need these fields, so that other entries are a quarter smaller. */
    private static final class Positioned<T> extends WindowEntry<T> {
        static final int EXTRA_BYTES = 16;

        private final long position;
        private final long slice;

        Positioned(Arrival<T> arrival, long sequence, long position, long slice) {
            super(arrival, sequence, OVERHEAD_BYTES + EXTRA_BYTES);
            this.position = position;
            this.slice = slice;
        }

        @Override
        public long position() {
            return position;
        }

        @Override
        public long slice() {
            return slice;
        }
    }

    /** A reference to the side would make the object eight bytes larger. */
    private final boolean left;

    public final long sequence;
    public final long time;

    public final @Nullable Object key;
    public final int bytes;
    byte flags;

    /** Belongs to the index: the record's place in its arrays. */
    public int slot;

    private @Nullable T item;

    private WindowEntry(Arrival<T> arrival, long sequence, int overheadBytes) {
        this.left = arrival.side() == Side.LEFT;
        this.sequence = sequence;
        this.time = arrival.time();
        this.key = arrival.key();
        this.bytes = Math.clamp(overheadBytes + arrival.bytes(), 0, Integer.MAX_VALUE);
        this.item = arrival.item();
    }

    /** An entry whose position is its time, in slice zero. */
    public static <T> WindowEntry<T> of(Arrival<T> arrival, long sequence) {
        return new WindowEntry<>(arrival, sequence, OVERHEAD_BYTES);
    }

    public static <T> WindowEntry<T> positioned(Arrival<T> arrival, long sequence, long position, long slice) {
        return new Positioned<>(arrival, sequence, position, slice);
    }

    public static <T> WindowEntry<T> spilled(Arrival<T> arrival, long sequence, long position, Owner<T> owner) {
        return new Spilled<>(arrival, sequence, position, owner);
    }

    /** What holding a record takes beyond its item and its key. */
    public static int overheadBytes(boolean positioned) {
        return OVERHEAD_BYTES + (positioned ? Positioned.EXTRA_BYTES : 0);
    }

    public Side side() {
        return left ? Side.LEFT : Side.RIGHT;
    }

    public long sequence() {
        return sequence;
    }

    public long time() {
        return time;
    }

    /** The time, or in a counted window the record's number on its side. */
    public long position() {
        return time;
    }

    /** See {@link WindowJoinSettings#sliceOf}. */
    public long slice() {
        return 0;
    }

    public int flags() {
        return flags;
    }

    public boolean is(int bits) {
        return (flags() & bits) != 0;
    }

    /** Null for a record in the heap. */
    public @Nullable Owner<T> owner() {
        return null;
    }

    public boolean isSpilled() {
        return owner() != null;
    }

    /** The record itself, which is available until it is {@link #GONE}. */
    public T item() {
        return Objects.requireNonNull(item);
    }

    public void addFlags(int bits) {
        flags = (byte) (flags | bits);
    }

    public void confirm() {
        flags = (byte) (flags & ~UNCONFIRMED);
    }

    /**
     * Lets go of the item, so that stale references to this entry, such as those in a tree's inner nodes, do not retain
     * it.
     */
    public void release() {
        item = null;
    }

    /** The key of a record that is in an index, and so is not null. */
    public Object indexKey() {
        return Objects.requireNonNull(key);
    }

    public SortKey sortKey() {
        return new SortKey(slice(), indexKey(), position(), sequence);
    }

    public int compareTo(SortKey sortKey) {
        int order = slice() != sortKey.slice()
                ? Long.compare(slice(), sortKey.slice())
                : KeyOrder.compare(indexKey(), sortKey.key());
        if (order != 0) {
            return order;
        }
        return position() != sortKey.position()
                ? Long.compare(position(), sortKey.position())
                : Long.compare(sequence, sortKey.sequence());
    }

    /** How many of these sorted records come before the sort key, or are at it. */
    public static <T> int countThrough(List<WindowEntry<T>> sorted, SortKey sortKey) {
        return BinarySearch.firstWhere(
                0, sorted.size(), place -> sorted.get(place).compareTo(sortKey) > 0);
    }
}
