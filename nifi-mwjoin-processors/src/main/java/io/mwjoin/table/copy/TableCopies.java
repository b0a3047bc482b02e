package io.mwjoin.table.copy;

import io.mwjoin.clock.TimeService;
import io.mwjoin.disk.DiskFolder;
import io.mwjoin.disk.SegmentWriter;
import io.mwjoin.table.lookup.EngineSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * The files of all of a processor's copies. A file's name has its join, its tenant, the time until which it may serve, and its
 * reading, so that those which nobody will use again can be told by their names. Thread-safe.
 */
public final class TableCopies {
    private static final int MIN_SEGMENT_ENTRIES = 16_000;
    private static final int EXPIRY_PART = 2;
    private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);

    final DiskFolder folder;
    final TimeService time;
    final long segmentEntries;

    /** One table is read at a time, so that copies take one connection and one share of the memory. */
    final Semaphore permit = new Semaphore(1);

    private final Map<String, Integer> open = new ConcurrentHashMap<>();
    private long sweptAt;

    /** {@code joins} has a text for each join with a copy, which changes with its definition. The files of all others are deleted. */
    public TableCopies(DiskFolder folder, List<String> joins, EngineSettings settings, TimeService time) {
        this.folder = folder;
        this.time = time;
        this.sweptAt = time.nanoTime();
        this.segmentEntries =
                Math.max(MIN_SEGMENT_ENTRIES, settings.fetchBufferBytes() / 2 / SegmentWriter.HEAP_BYTES_PER_ENTRY);
        List<String> known = joins.stream().map(DiskFolder::digest).toList();
        boolean tooMany = folder.isOverBudget();
        delete(name -> tooMany || known.stream().noneMatch(name::startsWith));
    }

    /** What the names of one table's files start with. */
    public static String prefixOf(String join, String tenant) {
        return DiskFolder.digest(join) + "." + DiskFolder.digest(tenant) + ".";
    }

    static String prefixOfReading(String table, Instant usableUntil) {
        return table + usableUntil.toEpochMilli() + "." + UUID.randomUUID() + ".";
    }

    void opened(String table) {
        open.merge(table, 1, Integer::sum);
    }

    void closed(String table) {
        open.computeIfPresent(table, (same, users) -> users == 1 ? null : users - 1);
    }

    void delete(Predicate<String> names) {
        folder.names().stream().filter(names).forEach(folder::delete);
    }

    /** Deletes the copies that have expired while their tenants were away. It looks once a minute. */
    public synchronized void deleteExpired() {
        if (time.nanoTime() - sweptAt < SWEEP_INTERVAL.toNanos()) {
            return;
        }
        sweptAt = time.nanoTime();
        long now = time.now().toEpochMilli();
        delete(name -> open.keySet().stream().noneMatch(name::startsWith)
                && NumberUtils.toLong(ArrayUtils.get(StringUtils.split(name, '.'), EXPIRY_PART)) < now);
    }
}
