package io.mwjoin.table;

import io.mwjoin.table.cache.SharedCache;
import io.mwjoin.table.cache.TableCache;
import io.mwjoin.table.fetch.FetchQueue;
import io.mwjoin.table.fetch.PendingMemory;
import io.mwjoin.table.fetch.StageDefinition;
import io.mwjoin.table.fetch.TableFetcher;
import io.mwjoin.table.lookup.EngineSettings;
import io.mwjoin.table.lookup.TableStatistics;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * What all tasks and all tables share: the cache and the memory for pending records. A join can have several tables open at once, one for
 * each tenant. Thread-safe.
 */
public final class JoinEngine implements AutoCloseable {
    private final EngineSettings settings;
    private final SharedCache sharedCache;
    private final PendingMemory memory;
    private final long bufferBytes;
    private final EngineClock clock;
    private final ThreadFactory threads;
    private final Set<TableStage> open = new LinkedHashSet<>();

    /** By join: what its released tables had counted, so that the totals never fall, and what no table has counted. */
    private final Map<Integer, TableStatistics> released = new HashMap<>();

    private int opened;
    private volatile boolean closed;

    /** {@code busyTables} is how many tables can have tasks waiting for them at once. {@code clock} gives nanoseconds. */
    public JoinEngine(EngineSettings settings, int busyTables, LongSupplier clock, ThreadFactory threads) {
        this.settings = settings;
        this.sharedCache = new SharedCache(settings);
        this.memory = new PendingMemory(settings);
        // Half of the buffers' memory is for the driver's own copy of the rows.
        this.bufferBytes = settings.fetchBufferBytes() / 2 / busyTables / settings.concurrentQueries();
        this.clock = new EngineClock(clock);
        this.threads = threads;
    }

    /** Starts the fetchers of a table for the join of that number. The engine closes the table in the end. */
    public synchronized TableStage open(int join, StageDefinition table) {
        TableCache cache = new TableCache(
                opened++,
                sharedCache,
                table.freshness(),
                table.source().capabilities().inserts() != null,
                clock);
        FetchQueue queue = new FetchQueue(table, cache, memory, settings, bufferBytes);
        List<Thread> fetchers = Stream.generate(
                        () -> threads.newThread(new TableFetcher(table, cache, queue, bufferBytes)))
                .limit(settings.concurrentQueries())
                .toList();
        TableStage stage = new TableStage(join, table, cache, queue, fetchers);
        open.add(stage);
        if (closed) {
            // A description that ends during the stop would leave its fetchers running for good.
            stage.stop();
        }
        fetchers.forEach(Thread::start);
        return stage;
    }

    /** The present, for {@link ReadOptions#queuedAt}. Every query that has begun is before it, and every later one is not. */
    public long mark() {
        return clock.mark();
    }

    /** Stops a table, and frees its part of the cache. */
    public synchronized void release(TableStage stage) {
        if (open.remove(stage)) {
            stage.stop();
            stage.cache().clear();
            released.merge(stage.join(), stage.fetchQueue().statistics().withoutWaiting(), TableStatistics::plus);
        }
    }

    /**
     * Opens a stream through one table of each join, which belongs to the calling thread.
     *
     * @param stages as {@link TableStage#inVisitingOrder} gives them
     */
    public <T extends KeySource> PendingChunks<T> newPendingChunks(List<TableStage> stages) {
        return new PendingChunks<>(stages, settings, memory);
    }

    /** The statistics of each join that has had a table, by its number. */
    public synchronized List<TableStatistics> statistics() {
        Map<Integer, TableStatistics> joins = new TreeMap<>(released);
        open.forEach(stage -> joins.merge(stage.join(), stage.fetchQueue().statistics(), TableStatistics::plus));
        return List.copyOf(joins.values());
    }

    /** Counts a query for a table's definition that has failed. */
    synchronized void describingFailed(int join, String name) {
        released.merge(join, TableStatistics.ofOneFailure(name), TableStatistics::plus);
    }

    /** The memory that the pending records of all tasks have reserved. */
    public long pendingBytes() {
        return memory.used();
    }

    public boolean isClosed() {
        return closed;
    }

    /** Does not wait for the fetchers to end. */
    @Override
    public synchronized void close() {
        closed = true;
        open.forEach(TableStage::stop);
    }

    /** After {@link #close}: returns whether every fetcher ended in time. */
    public boolean awaitTermination(Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        for (Thread thread : fetchers()) {
            if (!thread.join(Duration.ofNanos(deadline - System.nanoTime()))) {
                return false;
            }
        }
        return true;
    }

    private synchronized List<Thread> fetchers() {
        return open.stream().flatMap(stage -> stage.fetchers().stream()).toList();
    }

    /** Nanoseconds that order queries against FlowFiles exactly, even where the system's clock gives both the same time. Thread-safe. */
    private static final class EngineClock implements LongSupplier {
        private final LongSupplier system;
        private final AtomicLong lastMark;

        EngineClock(LongSupplier system) {
            this.system = system;
            this.lastMark = new AtomicLong(system.getAsLong());
        }

        @Override
        public long getAsLong() {
            return later(system.getAsLong(), lastMark.get());
        }

        /** A time that is after every reading so far, and not after any later one. */
        long mark() {
            return lastMark.updateAndGet(last -> later(system.getAsLong(), last) + 1);
        }

        private static long later(long one, long other) {
            return one - other > 0 ? one : other;
        }
    }
}
