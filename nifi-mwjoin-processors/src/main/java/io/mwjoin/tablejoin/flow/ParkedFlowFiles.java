package io.mwjoin.tablejoin.flow;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.mwjoin.clock.TimeService;
import io.mwjoin.table.Table;
import io.mwjoin.tablejoin.config.Tenant;
import java.time.Duration;
import java.util.function.Predicate;
import org.apache.nifi.flowfile.FlowFile;

/** Which of the queued FlowFiles have to stay there until a table can be read again, while others go on. Thread-safe. */
final class ParkedFlowFiles {
    /** More than NiFi shows of a queue before it swaps. One that is forgotten is only read once more. */
    private static final int MAX_PARKED = 50_000;

    private static final Duration PARKING_MEMORY = Duration.ofMinutes(4);
    private static final Duration REQUEUE_INTERVAL = Duration.ofSeconds(2);

    private final Predicate<Tenant> isBlocked;
    private final TimeService time;

    /** By a FlowFile's id: the table whose cache could not answer it during an outage. */
    private final Cache<Long, Table> parked;

    private long requeuedAt;

    ParkedFlowFiles(Predicate<Tenant> isBlocked, TimeService time) {
        this.isBlocked = isBlocked;
        this.time = time;
        this.requeuedAt = time.nanoTime();
        this.parked = Caffeine.newBuilder()
                .maximumSize(MAX_PARKED)
                .ticker(time::nanoTime)
                .expireAfterWrite(PARKING_MEMORY)
                .executor(Runnable::run)
                .build();
    }

    /** Keeps the FlowFile from being read again while this table's outage lasts. */
    void park(FlowFile flowFile, Table table) {
        parked.put(flowFile.getId(), table);
    }

    /** {@code tenant} is the FlowFile's own. */
    boolean contains(FlowFile flowFile, Tenant tenant) {
        Table awaited = parked.estimatedSize() == 0 ? null : parked.getIfPresent(flowFile.getId());
        return (awaited != null && awaited.answersFromCacheOnly()) || isBlocked.test(tenant);
    }

    /** Whether it is time to move them to the end of the queue, which is too costly for every trigger. */
    synchronized boolean mayRequeue() {
        long now = time.nanoTime();
        boolean due = now - requeuedAt >= REQUEUE_INTERVAL.toNanos();
        requeuedAt = due ? now : requeuedAt;
        return due;
    }
}
