package io.mwjoin.source.jdbc.poll;

import io.mwjoin.source.jdbc.connection.Connections;
import io.mwjoin.source.jdbc.poll.UpdatedRows.Write;
import io.mwjoin.source.jdbc.query.KeyVariants;
import io.mwjoin.source.jdbc.query.TableDescription;
import io.mwjoin.table.lookup.Capabilities;
import io.mwjoin.table.lookup.ChangedKeys;
import io.mwjoin.table.lookup.TableException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys whose rows were written since the last poll, from a last-modified column. A growing number there counts as
 * a modified time too. Owned by one thread.
 *
 * <p>A row can appear with an older modified time than one already seen, because that is set before the commit. So each poll
 * reads again from the modified time that was the newest {@link #MAX_COMMIT_DELAY} ago, which needs no knowledge of the
 * database's clock. A row can also be written twice under one modified time. So a write is reported at every poll for
 * {@link #SAME_TIME_PERIOD}, and once more when the commit delay is over.
 *
 * <p>Modified times can also go backwards. After a failover no row may be as new as {@code from}, and the feed then starts afresh. After a
 * modified time in the future or a change of the clock, {@code from} can be ahead of the present in the writers' zone. The modified times around
 * that present are then read as well.
 *
 * <p>Invariants, between two polls:
 *
 * <ul>
 *   <li>A write that commits within the delay either has a modified time in the range that the next poll reads, or is covered
 *       by {@code invalidateAllAt}, when everything is reported. The range starts at {@code from}.
 *   <li>The one exception is {@code fromIsExclusive}: so many rows have the modified time {@code from} itself that the range
 *       leaves it out.
 *   <li>{@code history} holds the newest modified time of each poll within the delay. {@code from} moves on only to a modified time
 *       that has left it, unless a poll finds too many rows to track or starts on a numeric column. Then it skips
 *       ahead, and sets {@code invalidateAllAt}.
 *   <li>{@code seenWrites} holds the writes that the last poll read, or nothing after a skip.
 *   <li>The first poll that succeeds reports everything, since rows may have been cached before it, unless the feed was resumed.
 * </ul>
 */
public final class ChangeFeed implements Capabilities.Changes {
    /** Ten seconds for the commit, and two for modified times that are rounded. */
    private static final Duration MAX_COMMIT_DELAY = Duration.ofSeconds(12);

    private static final Duration SAME_TIME_PERIOD = Duration.ofMillis(2500);
    /**
     * More rows than this under the oldest modified time are taken for a finished bulk load, and are not read again every
     * second.
     */
    private static final int MAX_EQUAL_TIMES = 1000;

    /** How long before the last poll a write may have got its modified time, when it is looked for by the clock. */
    private static final Duration COMMIT_DELAY = Duration.ofSeconds(10);

    private static final BigDecimal MICROSECOND = BigDecimal.valueOf(1, 6);
    private static final int MAX_STRAY_TIMES = 100;
    private static final int MAX_WRITES = 50_000;
    private static final int WRITE_BYTES = 500;

    private static final String AFTER = ">";

    private record Poll(long at, BigDecimal newest) {}

    private record SeenWrite(long firstAt, boolean settled) {}

    private final UpdatedRows rows;
    private final ChangedKeys.Reach reach;
    private final int maxWrites;
    private final LongSupplier clock;
    private final Deque<Poll> history = new ArrayDeque<>();
    private Map<Write, SeenWrite> seenWrites = Map.of();
    private BigDecimal from;
    private boolean fromIsExclusive;
    private boolean started;
    private long polledAt;
    /** When to report everything as changed, to cover late commits whose modified times lie before {@link #from}. */
    private OptionalLong invalidateAllAt = OptionalLong.empty();

    /** {@code clock} gives nanoseconds. */
    public ChangeFeed(TableDescription table, Connections connections, long memoryBytes, LongSupplier clock) {
        this.rows = new UpdatedRows(table, connections);
        this.reach = table.hasTextKey() ? ChangedKeys.Reach.KEY_VARIANTS : ChangedKeys.Reach.THESE_KEYS;
        this.maxWrites = Math.clamp(memoryBytes / WRITE_BYTES, 2 * MAX_EQUAL_TIMES, MAX_WRITES);
        this.clock = clock;
        this.from = rows.earliest();
    }

    @Override
    public @Nullable String position() {
        return started && invalidateAllAt.isEmpty() ? (fromIsExclusive ? AFTER : "") + from : null;
    }

    @Override
    public void resume(String position, long takenAt) {
        fromIsExclusive = position.startsWith(AFTER);
        from = new BigDecimal(position.substring(fromIsExclusive ? AFTER.length() : 0));
        polledAt = takenAt;
        started = true;
    }

    /** The changes since the last poll that succeeded. */
    @Override
    public ChangedKeys poll() throws TableException {
        long now = clock.getAsLong();
        List<BigDecimal> currentTimes = rows.currentTimes();
        if (!started) {
            start(currentTimes);
        }
        List<Write> writes = rows.since(from, !fromIsExclusive, maxWrites);
        if (started && writes.isEmpty() && rows.newest().compareTo(from) < 0) {
            started = false;
            return poll();
        }
        boolean everything = !started || (invalidateAllAt.isPresent() && now - invalidateAllAt.getAsLong() >= 0);
        BigDecimal newest = notInTheFuture(
                        writes.isEmpty() ? from : writes.getFirst().modifiedTime(), currentTimes)
                .max(from);
        if (started && invalidateAllAt.isEmpty() && !isBusy(writes)) {
            addWritesBeforeFrom(writes, currentTimes, now);
        }
        if (everything && started) {
            invalidateAllAt = OptionalLong.empty();
        }
        started = true;
        polledAt = now;
        if (writes.size() >= maxWrites) {
            skipTo(newest, true);
            return ChangedKeys.EVERYTHING;
        }
        Set<Object> keys = compare(writes, now);
        history.addLast(new Poll(clock.getAsLong(), newest));
        moveOn(writes, now);
        return everything ? ChangedKeys.EVERYTHING : keys.isEmpty() ? ChangedKeys.NONE : new ChangedKeys(keys, reach);
    }

    /** Whether there are too many new writes to be stray ones. They then show the writers' zone, and no other zone has to be read. */
    private boolean isBusy(List<Write> writes) {
        return writes.stream()
                        .map(seenWrites::get)
                        .filter(seen -> seen == null || !seen.settled())
                        .count()
                > MAX_STRAY_TIMES;
    }

    private void addWritesBeforeFrom(List<Write> writes, List<BigDecimal> currentTimes, long now)
            throws TableException {
        BigDecimal reach = BigDecimal.valueOf(COMMIT_DELAY.toNanos() + now - polledAt, 9);
        for (BigDecimal present : currentTimes) {
            BigDecimal first = present.subtract(reach);
            if (first.compareTo(from) < 0 && writes.size() < maxWrites) {
                // Up to the present, and a little further for clocks that differ.
                BigDecimal last = present.add(BigDecimal.valueOf(COMMIT_DELAY.toSeconds()))
                        .min(from.subtract(MICROSECOND));
                writes.addAll(rows.between(first, last, maxWrites - writes.size()));
            }
        }
    }

    /** The modified time, or the present if that is earlier in every zone that a writer may use. */
    private BigDecimal notInTheFuture(BigDecimal modifiedTime, List<BigDecimal> currentTimes) {
        return rows.presentIsUncertain()
                ? modifiedTime
                : currentTimes.stream()
                        .max(Comparator.naturalOrder())
                        .map(modifiedTime::min)
                        .orElse(modifiedTime);
    }

    private void start(List<BigDecimal> currentTimes) throws TableException {
        BigDecimal newest = notInTheFuture(rows.newest(), currentTimes);
        if (rows.columnHoldsTimes()) {
            history.clear();
            fromIsExclusive = false;
            from = newest.subtract(BigDecimal.valueOf(MAX_COMMIT_DELAY.toSeconds()));
        } else {
            skipTo(newest, false);
        }
    }

    private void skipTo(BigDecimal newest, boolean exclusive) {
        from = newest;
        fromIsExclusive = exclusive;
        history.clear();
        seenWrites = Map.of();
        invalidateAllAt = OptionalLong.of(clock.getAsLong() + MAX_COMMIT_DELAY.toNanos());
    }

    private Set<Object> compare(List<Write> writes, long now) {
        Set<Object> keys = new HashSet<>();
        Map<Write, SeenWrite> current = HashMap.newHashMap(writes.size());
        for (Write write : writes) {
            SeenWrite before = seenWrites.getOrDefault(write, new SeenWrite(now, false));
            long age = now - before.firstAt();
            boolean settled = age >= MAX_COMMIT_DELAY.toNanos();
            if (age <= SAME_TIME_PERIOD.toNanos() || settled != before.settled()) {
                KeyVariants.of(write.key()).forEach(keys::add);
            }
            current.put(write, new SeenWrite(before.firstAt(), settled));
        }
        seenWrites.forEach((write, seen) -> {
            if (!seen.settled() && !current.containsKey(write)) {
                KeyVariants.of(write.key()).forEach(keys::add);
            }
        });
        seenWrites = current;
        return keys;
    }

    private void moveOn(List<Write> writes, long now) {
        while (now - history.getFirst().at() >= MAX_COMMIT_DELAY.toNanos()) {
            BigDecimal newest = history.removeFirst().newest();
            if (newest.compareTo(from) > 0) {
                from = newest;
                fromIsExclusive = false;
            }
        }
        fromIsExclusive |= writes.stream()
                        .filter(write -> write.modifiedTime().compareTo(from) == 0)
                        .count()
                > MAX_EQUAL_TIMES;
    }
}
