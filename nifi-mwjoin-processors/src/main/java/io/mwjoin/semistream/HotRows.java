package io.mwjoin.semistream;

import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One table's part of the cache, which also remembers absent keys. Never gives an expired answer. Thread-safe. */
final class HotRows {
    private final RowStore store;
    private final LongSupplier clock;
    private final long rowNanos;
    private final long absenceNanos;
    private final int hashSeed;

    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();
    private final LongAdder rows = new LongAdder();
    private final LongAdder absentKeys = new LongAdder();
    private final LongAdder bytes = new LongAdder();
    private final LongAdder evictions = new LongAdder();

    HotRows(int tableNumber, JoinedTable table, RowStore store, LongSupplier clock) {
        this.store = store;
        this.clock = clock;
        this.rowNanos = table.rowExpiration().toNanos();
        this.absenceNanos = table.absenceExpiration().toNanos();
        this.hashSeed = tableNumber * 0x9E3779B9;
    }

    @Nullable
    Match probe(Object key) {
        Match match = ifFresh(store.get(new RowStore.Key(this, key)));
        (match == null ? misses : hits).increment();
        return match;
    }

    /** A second look after a miss, which counts neither as a probe nor as a use. */
    @Nullable
    Match recheck(Object key) {
        return ifFresh(store.peek(new RowStore.Key(this, key)));
    }

    void offer(Object key, Match match, int matches) {
        // Even an answer that may not be kept has to displace the older one that it contradicts.
        if (lifetime(match) > 0 || store.peek(new RowStore.Key(this, key)) != null) {
            store.offer(new RowStore.Key(this, key), match, matches);
        }
    }

    private @Nullable Match ifFresh(@Nullable Match match) {
        return match != null && clock.getAsLong() - match.readAt() < lifetime(match) ? match : null;
    }

    private long lifetime(Match match) {
        if (match.fault() != null) {
            return Math.min(rowNanos, absenceNanos);
        }
        return match.rowCount() > 0 ? rowNanos : absenceNanos;
    }

    void added(RowStore.Key key, Match match) {
        account(key, match, 1);
    }

    void removed(RowStore.Key key, Match match, boolean evicted) {
        account(key, match, -1);
        if (evicted) {
            evictions.increment();
        }
    }

    private void account(RowStore.Key key, Match match, long sign) {
        bytes.add(sign * key.weigh(match));
        if (match.rowCount() > 0) {
            rows.add(sign * match.rowCount());
        } else {
            absentKeys.add(sign);
        }
    }

    int hashSeed() {
        return hashSeed;
    }

    TableStatistics.Cache statistics() {
        return new TableStatistics.Cache(
                hits.sum(), misses.sum(), rows.sum(), absentKeys.sum(), bytes.sum(), evictions.sum());
    }
}
