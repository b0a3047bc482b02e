package io.mwjoin.windowjoin.spill;

import io.mwjoin.windowjoin.entry.WindowEntry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** The flags of a run's records. They are stored in blocks, so that a commit has to write only those that have changed. */
public final class RunFlags {
    /** The records in a block. */
    public static final int BLOCK = 64;

    /** In pages, because some collectors give a large array a whole region of the heap. */
    private static final int PAGE = 64 * BLOCK;

    private static final byte[] NO_FLAGS = {};

    private final List<byte[]> pages = new ArrayList<>();
    private final BitSet changed = new BitSet();

    public int get(int number) {
        byte[] page = number / PAGE < pages.size() ? pages.get(number / PAGE) : NO_FLAGS;
        return number % PAGE < page.length ? page[number % PAGE] & 0xFF : 0;
    }

    /** Sets the flags without asking for them to be stored. */
    void put(int number, int flags) {
        while (pages.size() <= number / PAGE) {
            pages.add(NO_FLAGS);
        }
        if (number % PAGE >= pages.get(number / PAGE).length) {
            int length = Math.min(PAGE, 2 * Integer.highestOneBit(Math.max(BLOCK, number)));
            pages.set(number / PAGE, Arrays.copyOf(pages.get(number / PAGE), length));
        }
        pages.get(number / PAGE)[number % PAGE] = (byte) flags;
    }

    void add(int number, int flags) {
        if ((flags & ~get(number)) != 0) {
            put(number, get(number) | flags);
            changed.set(number / BLOCK);
        }
    }

    /** Adds the flags of a block that was stored. They may come in any order, since no stored flag is ever taken back. */
    public void restore(int block, byte[] flags) {
        for (int index = 0; index < BLOCK; index++) {
            add(block * BLOCK + index, flags[index] & WindowEntry.OUTCOMES);
        }
    }

    public byte[] block(int block) {
        int start = block * BLOCK % PAGE;
        return Arrays.copyOfRange(pages.get(block * BLOCK / PAGE), start, start + BLOCK);
    }

    /** The most that the flags of so many records take. */
    static long heapBytes(int records) {
        return (long) records + Math.min(records, PAGE);
    }

    /** The blocks that have to be stored. Whoever stores them clears it. */
    public BitSet changedBlocks() {
        return changed;
    }
}
