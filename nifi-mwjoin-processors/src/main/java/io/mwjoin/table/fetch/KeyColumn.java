package io.mwjoin.table.fetch;

import io.mwjoin.table.cache.TableCache;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.lookup.ReadOptions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a chunk's records have for one table, and their results. Where a record has one key at most, its place in the chunk is its slot.
 * Otherwise each distinct key has a slot. The task's thread fills in the keys and the hits. From {@link FetchQueue#submit} until it is answered, the
 * column is guarded by that queue's lock.
 */
public final class KeyColumn {
    /** A waiter, its request, and their entries in the queue and the hash table. */
    public static final int WAITING_KEY_BYTES = 200;

    private static final int CACHE_LINE_BYTES = 64;
    private static final int SLOT_BYTES = 32;
    private static final int MAP_ENTRY_BYTES = 56;

    /**
     * What the column is told by the chunk that it belongs to.
     *
     * @param onAnswer runs on any thread, when the column has been answered or needs a restart
     * @param mayExceedBudget whether it gets its rows even if the memory is used up. Each task's oldest record may, so that it gets through
     * @param stopsAtBadRow whether the first bad row stops the column. It fails the FlowFile, and finding each further one would cost more queries
     */
    public record Owner(
            TaskSignal signal,
            ReadOptions options,
            Runnable onAnswer,
            boolean mayExceedBudget,
            boolean stopsAtBadRow) {}

    final Owner owner;
    private final int maxKeys;
    private final @Nullable Map<Object, Integer> slots;
    private @Nullable Object[] keys;
    private @Nullable LookupResult[] results = {};
    private int size;
    private int records;
    private boolean full;
    private boolean submitted;
    private long hitBytes;

    @SuppressWarnings("UnusedVariable") // Storing it keeps the compiler from dropping the reads.
    private int prefetched;

    private volatile int missing;
    private volatile boolean stopped;

    /** What has been reserved for the rows of the missing keys, what those take so far, and what was taken beyond the reservation. */
    private long reservedBytes;

    private long fetchedBytes;
    private long overdrawnBytes;

    /** With {@code oneKeyEach}, {@code maxKeys} is the number of records. */
    public KeyColumn(Owner owner, boolean oneKeyEach, int maxKeys) {
        this.owner = owner;
        this.maxKeys = maxKeys;
        this.slots = oneKeyEach ? null : new HashMap<>();
        this.keys = new Object[oneKeyEach ? maxKeys : Math.min(maxKeys, 16)];
        this.size = oneKeyEach ? maxKeys : 0;
    }

    /** Adds a key of the current record. */
    public void add(Object key) {
        if (slots == null) {
            keys[records] = key;
        } else if (size == maxKeys) {
            full |= !slots.containsKey(key);
        } else if (slots.putIfAbsent(key, size) == null) {
            keys = size < keys.length ? keys : Arrays.copyOf(keys, 2 * size);
            keys[size++] = key;
        }
    }

    /** Moves on to the next record. Returns false if the keys of the current one did not all fit. */
    public boolean endRecord() {
        records += full ? 0 : 1;
        return !full;
    }

    public boolean isFull() {
        return full;
    }

    /** The records whose keys are all there. */
    public int records() {
        return records;
    }

    /**
     * Looks the keys up in the cache, and returns the memory that the column is expected to take once it is answered. If that is more than
     * {@code maxBytes}, the probe leaves no trace, and the column must not be used.
     */
    public long probe(TableCache cache, FetchQueue queue, long maxBytes) {
        results = new LookupResult[size];
        TableCache.Probe probe = cache.probe(keys, size, results, owner.options());
        missing = probe.misses();
        hitBytes = probe.hitBytes();
        reservedBytes = probe.misses() * (queue.typicalResultBytes() + WAITING_KEY_BYTES);
        long bytes = (long) size * (SLOT_BYTES + (slots == null ? 0 : MAP_ENTRY_BYTES)) + hitBytes + reservedBytes;
        if (bytes <= maxBytes) {
            cache.count(probe);
            if (!probe.dueForRefresh().isEmpty()) {
                queue.refresh(probe.dueForRefresh(), owner.options());
            }
        }
        return bytes;
    }

    /** Returns whether the missing keys still have to be handed to the fetch queue, which is true once at most. */
    public boolean markSubmitted() {
        boolean first = !submitted && missing > 0;
        submitted |= first;
        return first;
    }

    /** What the results of an answered column take. */
    public long bytes() {
        return hitBytes + fetchedBytes;
    }

    public boolean isAnswered() {
        return missing == 0;
    }

    /** Whether it takes no more results, because memory ran out or a row is bad. It has to be looked up again, in smaller parts. */
    public boolean needsRestart() {
        return stopped;
    }

    /** Touches each row, so that the CPU loads them in parallel before the writer needs them. */
    public void prefetchRows() {
        int sum = 0;
        for (LookupResult result : results) {
            if (result != null && result.kind() == LookupResult.Kind.ROWS) {
                byte[] encoded = result.encoded();
                byte[] row = encoded != null ? encoded : result.data();
                int last = row.length - 1;
                sum += last < 0
                        ? 0
                        : row[Math.min(CACHE_LINE_BYTES, last)]
                                + row[Math.min(2 * CACHE_LINE_BYTES, last)]
                                + row[Math.min(3 * CACHE_LINE_BYTES, last)];
            }
        }
        prefetched = sum;
    }

    /** The result of a record that has one key at most. It is absent where the record has none. */
    public LookupResult resultAt(int record) {
        return Objects.requireNonNull(results[record]);
    }

    /** The result of one of the keys, where a record can have several. */
    public LookupResult resultOf(Object key) {
        return resultAt(Objects.requireNonNull(Objects.requireNonNull(slots).get(key)));
    }

    int size() {
        return size;
    }

    /** Null if the slot has its result. */
    @Nullable
    Object missingKey(int slot) {
        return results[slot] == null ? keys[slot] : null;
    }

    long fetchedBytes() {
        return fetchedBytes;
    }

    /** Whether the queue may have waiters or memory of this column. */
    public boolean needsWithdrawal() {
        return submitted && (missing > 0 || overdrawnBytes > 0);
    }

    /** Fills a slot with a result that takes these further {@code bytes}, unless there is no memory for them. */
    void answer(int slot, LookupResult result, long bytes, PendingMemory memory) {
        if (stopped) {
            return;
        }
        long excess = fetchedBytes + bytes - reservedBytes - overdrawnBytes;
        if (excess > 0 && owner.mayExceedBudget()) {
            memory.add(excess);
        } else if (excess > 0 && !memory.tryAdd(excess)) {
            stopped = true;
            announce();
            return;
        }
        overdrawnBytes += Math.max(0, excess);
        fetchedBytes += bytes;
        results[slot] = result;
        int left = missing - 1;
        missing = left;
        if (left == 0) {
            announce();
        } else if (owner.stopsAtBadRow() && result.kind() == LookupResult.Kind.BAD_ROW) {
            stopped = true;
            announce();
        }
    }

    private void announce() {
        owner.onAnswer().run();
        owner.signal().wake();
    }

    /** Gives back what was taken beyond the reservation. It gets no results from here on. */
    void release(PendingMemory memory) {
        stopped = true;
        memory.add(-overdrawnBytes);
        overdrawnBytes = 0;
    }
}
