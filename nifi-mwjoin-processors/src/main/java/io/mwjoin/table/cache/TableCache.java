package io.mwjoin.table.cache;

import io.mwjoin.table.lookup.ChangedKeys;
import io.mwjoin.table.lookup.Freshness;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.lookup.ReadOptions;
import io.mwjoin.table.lookup.TableStatistics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One table's part of the cache, which also remembers absent keys. It never gives a result that is older than its {@link Freshness} allows. Nor does it
 * give one that is known to be outdated, except for a large index while that is read again. Thread-safe: {@code this} orders the results of
 * queries against changes, and probes take no lock.
 */
public final class TableCache {
    /** A row that is used in the last fifth of its life is read again ahead of time. */
    private static final int REFRESH_DIVISOR = 5;

    /** How long a large index goes on serving after a change, while it is read again. */
    private static final long RELOAD_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** A record that is tried again would gain nothing from the result that made it wait. */
    private static final long MAX_AGE_ON_RETRY = TimeUnit.MILLISECONDS.toNanos(500);

    /** What the probe of a column found.  */
    public static final class Probe {
        private final Set<Object> dueForRefresh = new LinkedHashSet<>();
        private int hits;
        private int misses;
        private int avoidableMisses;
        private long hitBytes;
        private final CopyReads copyReads = new CopyReads();

        public int misses() {
            return misses;
        }

        /** What the results would take if they were evicted while their records wait. */
        public long hitBytes() {
            return hitBytes;
        }

        /** Keys that were hits, but should be read again in the background. */
        public Set<Object> dueForRefresh() {
            return dueForRefresh;
        }
    }

    private final SharedCache shared;
    private final CacheStore store;
    private final Freshness freshness;
    private final LongSupplier clock;
    private final long rowNanos;
    private final long absenceNanos;
    private final boolean insertsMissing;
    private final long hashSeed;
    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();
    private final LongAdder avoidableMisses = new LongAdder();
    private final LongAdder copyHits = new LongAdder();
    private final LongAdder rows = new LongAdder();
    private final LongAdder absentKeys = new LongAdder();
    private final LongAdder bytes = new LongAdder();
    private final LongAdder evictions = new LongAdder();
    private final LongAdder staleAnswers = new LongAdder();

    private final List<QueryInFlight> queriesInFlight = new ArrayList<>();
    private volatile @Nullable SecondTier copy;
    private boolean cleared;
    private volatile long outdatedThrough;
    private volatile long variantsOutdatedThrough;

    public TableCache(
            int serialNumber, SharedCache shared, Freshness freshness, boolean insertsMissing, LongSupplier clock) {
        this.shared = shared;
        this.store = shared.store;
        this.clock = clock;
        this.freshness = freshness;
        this.rowNanos = nanosOf(freshness.rowExpiration());
        this.absenceNanos = nanosOf(freshness.absenceExpiration());
        this.insertsMissing = insertsMissing;
        this.hashSeed = serialNumber * 0xC2B2AE3D27D4EB4FL;
        this.outdatedThrough = clock.getAsLong() - Long.MAX_VALUE / 2;
        this.variantsOutdatedThrough = outdatedThrough;
    }

    public void backWith(SecondTier secondTier) {
        copy = secondTier;
    }

    /** Fills in the cached result of each of the first {@code size} keys, and leaves null where it has none that is fresh enough. A null key has no row. */
    public Probe probe(@Nullable Object[] keys, int size, @Nullable LookupResult[] results, ReadOptions options) {
        long now = now();
        long plainAge = maxPlainAge(now, options);
        Probe probe = new Probe();
        store.getAll(this, keys, size, results);
        for (int slot = 0; slot < size; slot++) {
            Object key = keys[slot];
            LookupResult result = key == null ? LookupResult.ABSENT : results[slot];
            if (key != null && (result == null || result.rowCount() == 0 || now - result.readAt() >= plainAge)) {
                result = examine(key, result, now, options, probe);
            }
            results[slot] = result;
            if (result == null) {
                probe.misses++;
            } else if (key != null) {
                probe.hits++;
                probe.hitBytes += result.pendingBytes(true);
            }
        }
        return probe;
    }

    /** Adds a probe to the statistics. One that is repeated for fewer records is not counted. */
    public void count(Probe probe) {
        hits.add(probe.hits);
        misses.add(probe.misses);
        avoidableMisses.add(probe.avoidableMisses);
        copyHits.add(probe.copyReads.hits());
    }

    /** Rows that are younger than this pass every test below, which spares nearly all hits those tests. */
    private long maxPlainAge(long now, ReadOptions options) {
        long age = Math.min(rowNanos - refreshNanos(), Math.min(now - outdatedThrough, now - variantsOutdatedThrough));
        if (freshness.rowExpiration() == null) {
            return Math.min(age, now - options.queuedAt() + 1);
        }
        return options.retried() ? Math.min(age, MAX_AGE_ON_RETRY) : age;
    }

    /** Returns the result that may serve, if there is one. {@code stored} is what the store has for the key. */
    private @Nullable LookupResult examine(
            Object key, @Nullable LookupResult stored, long now, ReadOptions options, Probe probe) {
        SharedCache.LargeIndex index = stored == null ? shared.index(this, key) : null;
        LookupResult cached = index == null ? stored : index.result;
        boolean usable = cached != null && isUsable(cached, index, now, options);
        // A large index is read again in the background, since the task would wait while it is built.
        if (!usable || (cached != null && index == null && isDueForRefresh(cached, null, now, options))) {
            LookupResult copied = fromCopy(key, cached, now, options, probe);
            if (copied != null) {
                return copied;
            }
        }
        if (cached == null) {
            return null;
        }
        if (!usable) {
            if (cached.rowCount() > 0
                    && freshness.predates(cached, options)
                    && now - cached.readAt() < Freshness.USUAL_EXPIRATION.toNanos()) {
                probe.avoidableMisses++;
            }
            return null;
        }
        if (index != null) {
            index.usedAt = now;
        }
        if (isDueForRefresh(cached, index, now, options)) {
            probe.dueForRefresh.add(key);
        }
        return cached;
    }

    private @Nullable LookupResult fromCopy(
            Object key, @Nullable LookupResult cached, long now, ReadOptions options, Probe probe) {
        SecondTier tier = copy;
        if (tier == null) {
            return null;
        }
        long lifetime = options.retried() ? Math.min(rowNanos, MAX_AGE_ON_RETRY) : rowNanos;
        return probe.copyReads.get(
                tier,
                key,
                oldestAllowed(cached, now, lifetime),
                cached != null,
                result -> offerCopied(tier, key, result));
    }

    /** The copy never takes a key back to an older state than the cache has had. */
    private static long oldestAllowed(@Nullable LookupResult cached, long now, long lifetime) {
        return now - (cached == null ? lifetime - 1 : Math.min(lifetime - 1, now - cached.readAt()));
    }

    private synchronized void offerCopied(SecondTier tier, Object key, LookupResult result) {
        if (tier.stillHas(key, result)) {
            keep(key, result, false, 1);
        }
    }

    /** A second look after a miss, which counts neither as a probe nor as a use. */
    public @Nullable LookupResult recheck(Object key, long now, ReadOptions options) {
        SharedCache.LargeIndex index = shared.index(this, key);
        LookupResult cached = index == null ? store.peek(this, key) : index.result;
        return cached != null && isUsable(cached, index, now, options) ? cached : null;
    }

    /** Whether the key is still cached, and still should be read again. */
    public boolean needsRefresh(Object key, long now, ReadOptions options) {
        LookupResult cached = recheck(key, now, options);
        return cached != null && isDueForRefresh(cached, shared.index(this, key), now, options);
    }

    /** The result while the database is down. An absence that is too old would be a guess, and is never given. */
    public synchronized LookupResult duringOutage(Object key, ReadOptions options) {
        long now = now();
        SharedCache.LargeIndex index = shared.index(this, key);
        LookupResult cached = index == null ? store.peek(this, key) : index.result;
        if (cached != null
                && cached.rowCount() > 0
                && !freshness.predates(cached, options)
                && isCurrent(cached, index, now)) {
            return cached;
        }
        LookupResult stale = cached != null && mayServeStale(cached, index, now) ? cached : null;
        SecondTier tier = copy;
        if (stale == null && tier != null) {
            stale = tier.get(
                    key, oldestAllowed(cached, now, freshness.maxStaleness().toNanos()), true);
        }
        if (stale == null || stale.rowCount() == 0) {
            return LookupResult.UNAVAILABLE;
        }
        staleAnswers.increment();
        return stale.asStale();
    }

    /** Whether the result is no good for these options until a row has been inserted. */
    public boolean needsInsert(LookupResult result, ReadOptions options) {
        return insertsMissing && options.mayInsert() && result.kind() == LookupResult.Kind.ABSENT;
    }

    private boolean isUsable(
            LookupResult result, SharedCache.@Nullable LargeIndex index, long now, ReadOptions options) {
        boolean tooOldForRetry = options.retried()
                && index == null
                && !freshness.followsQueue(result)
                && now - result.readAt() >= MAX_AGE_ON_RETRY;
        return !tooOldForRetry
                && !needsInsert(result, options)
                && !freshness.predates(result, options)
                && isCurrent(result, index, now);
    }

    /** A retry does not wait for a large index, but has it read as often as an absent key. */
    private boolean isDueForRefresh(
            LookupResult result, SharedCache.@Nullable LargeIndex index, long now, ReadOptions options) {
        long age = now - result.readAt();
        if (index == null || freshness.followsQueue(result)) {
            return result.rowCount() > 0 && age > rowNanos - refreshNanos();
        }
        long retryNanos = freshness.absenceExpiration() == null ? RELOAD_NANOS : absenceNanos;
        return age > rowNanos / 2 || isOutdated(result, index) || (options.retried() && age >= retryNanos);
    }

    /** Whether the result has neither expired nor been outdated by a change. */
    private boolean isCurrent(LookupResult result, SharedCache.@Nullable LargeIndex index, long now) {
        return now - result.readAt() < lifetime(result)
                && (index == null ? !isOutdated(result, null) : now - index.changedAt.orElse(now) < RELOAD_NANOS);
    }

    private boolean isOutdated(LookupResult result, SharedCache.@Nullable LargeIndex index) {
        if (index != null) {
            return index.changedAt.isPresent();
        }
        return result.readAt() - outdatedThrough <= 0
                || (result.mayBeKeyVariant() && result.readAt() - variantsOutdatedThrough <= 0);
    }

    private boolean mayServeStale(LookupResult result, SharedCache.@Nullable LargeIndex index, long now) {
        return result.rowCount() > 0
                && now - result.readAt() < freshness.maxStaleness().toNanos()
                && !isOutdated(result, index);
    }

    boolean hasExpired(CacheEntry entry, long now) {
        return !isCurrent(entry, null, now) && !mayServeStale(entry, null, now);
    }

    /** Offers the result that {@code waiters} records were waiting for. Even one that may not be kept displaces the older one that it contradicts. */
    public synchronized void offer(QueryInFlight query, Object key, LookupResult result, int waiters) {
        keep(key, result, query.mayHaveMissed(key, result), waiters);
    }

    private void keep(Object key, LookupResult result, boolean outdated, int waiters) {
        boolean mayKeep = !cleared && lifetime(result) > 0;
        if (mayKeep && result.isLargeIndex()) {
            SharedCache.LargeIndex index = new SharedCache.LargeIndex(result);
            index.usedAt = now();
            index.changedAt = outdated ? OptionalLong.of(now()) : OptionalLong.empty();
            shared.putIndex(this, key, index);
            store.remove(this, key);
            return;
        }
        if (shared.index(this, key) != null) {
            shared.removeIndex(this, key);
        }
        if (mayKeep && !outdated) {
            store.offer(this, key, result, waiters);
        } else {
            store.remove(this, key);
        }
    }

    /** Empties the cache for good. */
    public synchronized void clear() {
        cleared = true;
        store.removeAll(this);
        shared.forEachIndex(this, (key, index) -> shared.removeIndex(this, key));
    }

    /** Drops what the cache, and the queries in flight, may hold of the table's older rows. */
    public synchronized void invalidate(ChangedKeys changes) {
        queriesInFlight.forEach(query -> query.noteChanges(changes));
        Optional.ofNullable(copy).ifPresent(tier -> tier.invalidate(changes));
        shared.forEachIndex(this, (key, index) -> {
            if (index.changedAt.isEmpty() && changes.invalidates(key, index.result)) {
                index.changedAt = OptionalLong.of(now());
            }
        });
        changes.keys().forEach(key -> store.remove(this, key));
        if (changes.reach() == ChangedKeys.Reach.EVERY_KEY) {
            outdatedThrough = now();
        } else if (changes.reach() == ChangedKeys.Reach.KEY_VARIANTS) {
            variantsOutdatedThrough = now();
        }
    }

    private static long nanosOf(@Nullable Duration expiration) {
        return expiration == null ? Long.MAX_VALUE : expiration.toNanos();
    }

    public long now() {
        return clock.getAsLong();
    }
    /** The time between a row's becoming due for a refresh and its expiry. */
    public long refreshNanos() {
        return rowNanos / REFRESH_DIVISOR;
    }

    public synchronized QueryInFlight beginQuery() {
        queriesInFlight.add(new QueryInFlight(now()));
        return queriesInFlight.getLast();
    }

    public synchronized void endQuery(QueryInFlight query) {
        queriesInFlight.remove(query);
    }

    public synchronized boolean mayHaveMissed(QueryInFlight query, Object key, LookupResult result) {
        return query.mayHaveMissed(key, result);
    }

    private long lifetime(LookupResult result) {
        if (result.rowCount() > 0) {
            return rowNanos;
        }
        return result.isAbsent() ? absenceNanos : Math.min(rowNanos, absenceNanos);
    }

    void added(LookupResult result, long weight) {
        account(result, weight, 1);
    }

    void removed(LookupResult result, long weight) {
        account(result, weight, -1);
    }
    /** Counts an entry that has left, or was turned away, for lack of room. */
    void evicted() {
        evictions.increment();
    }

    private void account(LookupResult result, long weight, long sign) {
        bytes.add(sign * weight);
        if (result.rowCount() > 0) {
            rows.add(sign * result.rowCount());
        } else {
            absentKeys.add(sign);
        }
    }

    long hashSeed() {
        return hashSeed;
    }

    public TableStatistics.Cache statistics() {
        return new TableStatistics.Cache(
                hits.sum(),
                misses.sum(),
                avoidableMisses.sum(),
                rows.sum(),
                absentKeys.sum(),
                bytes.sum(),
                evictions.sum(),
                staleAnswers.sum());
    }

    public TableStatistics.Copy copyStatistics() {
        SecondTier tier = copy;
        return tier == null
                ? TableStatistics.Copy.NONE
                : tier.statistics().plus(new TableStatistics.Copy(true, copyHits.sum(), 0, 0, 0));
    }

    CacheStore store() {
        return store;
    }

    void grew(long moreBytes) {
        bytes.add(moreBytes);
    }
}
