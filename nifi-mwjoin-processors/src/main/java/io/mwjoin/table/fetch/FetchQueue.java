package io.mwjoin.table.fetch;

import io.mwjoin.table.cache.TableCache;
import io.mwjoin.table.fetch.FetchPlanner.PageRead;
import io.mwjoin.table.fetch.FetchPlanner.Plan;
import io.mwjoin.table.fetch.WaitingKeys.Request;
import io.mwjoin.table.fetch.WaitingKeys.Waiter;
import io.mwjoin.table.lookup.Capabilities;
import io.mwjoin.table.lookup.EngineSettings;
import io.mwjoin.table.lookup.Freshness;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.lookup.ReadOptions;
import io.mwjoin.table.lookup.Source;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.table.lookup.TableStatistics;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one table's cache missed, from all tasks, until the table's fetcher has answered them.
 *
 * <p>A query is due when a full list of keys waits, or as soon as a task has nothing else to do. So queries are as large as the stream allows, and a
 * quiet stream never waits for a list to fill. Thread-safe: {@code this} is the lock.
 */
public final class FetchQueue {
    private static final long MILLISECOND = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final long REST_SLICE_MILLIS = 250;
    private static final int MAX_REFRESH_BATCHES = 2;

    /** A table that is read whole for each new FlowFile rests this many times as long as a reading took. */
    private static final int REST_PER_READING = 9;

    private final String name;
    private final Freshness freshness;
    private final Capabilities.@Nullable WholeTable wholeTable;
    private final TableCache cache;
    private final TableHealth health;
    private final PendingMemory memory;
    private final long bytesPerRecordLimit;
    private final WaitingKeys waiting = new WaitingKeys();
    private final FetchPlanner planner;

    /** A task is stalled on the requests up to this arrival number, so they are fetched without waiting for a full list. */
    private long neededThrough;

    /** The deadline for sending a partial batch of refreshes. */
    private OptionalLong refreshesDueAt = OptionalLong.empty();

    /** Pauses refreshes after a failed query. No task waits for them, so nothing else would slow their retries down. */
    private long noRefreshBefore;

    /** A key that an outage left unanswered. A query for it shows whether the outage is over. */
    private @Nullable Object trialKey;

    private long restsUntil;
    private final QueryCounts counts = new QueryCounts();

    /** Why the queue is closed, or null while it is open. */
    private volatile @Nullable TableException closedBy;

    public FetchQueue(
            StageDefinition table, TableCache cache, PendingMemory memory, EngineSettings settings, long bufferBytes) {
        this.name = table.name();
        this.freshness = table.freshness();
        this.wholeTable = table.source().capabilities().wholeTable();
        this.cache = cache;
        this.health = table.health();
        this.memory = memory;
        this.bytesPerRecordLimit = settings.bytesPerKeyLimit();
        this.noRefreshBefore = cache.now();
        this.restsUntil = cache.now();
        this.planner = new FetchPlanner(table.source(), settings, bufferBytes);
    }

    /** Queues a column's missing keys, except those that have reached the cache since its probe. */
    public synchronized void submit(KeyColumn column) {
        TableException closure = closedBy;
        if (closure != null) {
            column.owner.signal().fail(closure);
            return;
        }
        long now = cache.now();
        boolean cacheOnly = answersFromCacheOnly();
        for (int slot = 0; slot < column.size(); slot++) {
            Object key = column.missingKey(slot);
            if (key == null) {
                continue;
            }
            LookupResult result = waiting.hasWaiters(key) ? null : cache.recheck(key, now, column.owner.options());
            if (result == null && cacheOnly) {
                // The newest key is tried next, because the one that failed may time out on a healthy database too.
                trialKey = key;
                result = cache.duringOutage(key, column.owner.options());
            }
            if (result == null) {
                waiting.add(key, new Waiter(column, slot));
            } else {
                column.answer(slot, result, result.pendingBytes(true), memory);
            }
        }
        if (waiting.queued() >= planner.fullList()) {
            notifyAll();
        }
    }

    /** Whether the database is down, and Maximum Staleness lets the cache go on alone. */
    public boolean answersFromCacheOnly() {
        return health.state() == TableHealth.State.DOWN
                && freshness.maxStaleness().isPositive()
                && !isClosed();
    }

    /** Queues cached rows to be read again before they expire. If too many refreshes are queued, a row's next use asks again. */
    synchronized void refresh(Set<Object> keys, ReadOptions options) {
        long now = cache.now();
        if (isClosed() || now - noRefreshBefore < 0 || health.hasFault() || health.isPausing()) {
            return;
        }
        for (Object key : keys) {
            if (waiting.refreshes() < MAX_REFRESH_BATCHES * planner.fullList()
                    && !waiting.contains(key)
                    && cache.needsRefresh(key, now, options)) {
                waiting.addRefresh(key);
                if (refreshesDueAt.isEmpty()) {
                    refreshesDueAt = OptionalLong.of(now + Math.min(SECOND, cache.refreshNanos() / 4));
                }
                notifyAll();
            }
        }
    }

    /** Queues the trial key, to find out whether the outage is over. Returns false if there was none. */
    public synchronized boolean startTrial() {
        if (trialKey != null && !waiting.contains(trialKey)) {
            waiting.addRefresh(trialKey);
        }
        expedite();
        return trialKey != null;
    }

    /** Asks for everything queued so far without waiting for a full list. */
    public synchronized void expedite() {
        neededThrough = waiting.lastArrival();
        if (waiting.queued() > 0) {
            notifyAll();
        }
    }

    /** Forgets a column that its task is done with, answered or not. */
    public synchronized void withdraw(KeyColumn column) {
        Set<Object> keys = new HashSet<>();
        for (int slot = 0; slot < column.size() && !column.isAnswered(); slot++) {
            Object key = column.missingKey(slot);
            if (key != null) {
                keys.add(key);
            }
        }
        waiting.withdraw(keys, column);
        column.release(memory);
    }

    /** Waits for the next query, and hands its requests to the caller. Null once the queue is closed. */
    synchronized @Nullable Plan nextPlan() throws InterruptedException {
        while (!isClosed()) {
            if (refreshesDueAt.isPresent() && cache.now() - refreshesDueAt.getAsLong() >= 0) {
                refreshesDueAt = OptionalLong.empty();
                neededThrough = waiting.lastArrival();
            }
            if (waiting.queued() > 0 && restsUntil - cache.now() >= MILLISECOND) {
                wait(announceRest());
            } else if (isQueryDue()) {
                Plan plan = planner.plan(waiting);
                waiting.take(plan.requests());
                return plan;
            } else {
                long idleNanos = refreshesDueAt.isPresent() ? refreshesDueAt.getAsLong() - cache.now() : SECOND;
                wait(Math.max(1, idleNanos / MILLISECOND));
            }
        }
        return null;
    }

    /** Returns the milliseconds to rest now. The waiting tasks hear from the table, so that they do not take the pause for an outage. */
    private long announceRest() {
        long nanos = restsUntil - cache.now();
        Objects.requireNonNull(wholeTable).readingPaused(Duration.ofNanos(nanos));
        if (nanos >= REST_SLICE_MILLIS * MILLISECOND) {
            forEachTask(waiting.oldestFirst(), TaskSignal::wake);
        }
        return Math.clamp(nanos / MILLISECOND, 1, REST_SLICE_MILLIS);
    }

    synchronized void listFetched(Source.Fetched fetched, long nanos) {
        querySucceeded(nanos);
        planner.costs.listFetched(fetched.results().size(), nanos);
        if (wholeTable != null && freshness.rowExpiration() == null) {
            restsUntil = cache.now() + REST_PER_READING * nanos;
        }
        counts.listFetched(fetched.rowsRead(), nanos);
    }

    synchronized void pageFetched(PageRead plan, Capabilities.Page page, long nanos) {
        int rowsRead = page.fetched().rowsRead();
        // A page that ran off the table's end says nothing about how densely the keys lie.
        long end = Objects.requireNonNullElse(page.through(), Long.MAX_VALUE);
        double span = end != Long.MAX_VALUE ? (double) end - plan.from() + 1 : planner.costs.span(rowsRead);

        querySucceeded(nanos);
        planner.costs.pageFetched(rowsRead, span, nanos, planner.fullList());
        counts.pageFetched(rowsRead, nanos);
    }

    private void querySucceeded(long nanos) {
        trialKey = null;
        health.querySucceeded(nanos);
    }

    /** Gives the answered requests' results to their columns, and queues the other requests again. */
    synchronized void settle(List<Request> answered, List<LookupResult> results, List<Request> unanswered) {
        long bytes = 0;

        for (int index = 0; index < answered.size(); index++) {
            LookupResult result = results.get(index);
            long resultBytes = result.pendingBytes(wholeTable != null);
            deliver(answered.get(index), result, resultBytes);
            counts.delivered(result);
            bytes += resultBytes;
        }
        planner.measured(results.size(), bytes);

        putBack(unanswered);
    }

    /** A waiter that came too late for the query, or to have its row inserted, is queued again. */
    private void deliver(Request request, LookupResult result, long bytes) {
        waiting.remove(request);
        KeyColumn previous = null;
        for (Waiter waiter : request.waiters) {
            KeyColumn column = waiter.column();
            if (freshness.predates(result, waiter.options()) || cache.needsInsert(result, waiter.options())) {
                waiting.add(request.key, waiter);
            } else if (column.owner.mayExceedBudget() && column.fetchedBytes() > bytesPerRecordLimit) {
                column.answer(waiter.slot(), tooManyRows(), 0, memory);
            } else {
                // The records of one column share the result.
                column.answer(waiter.slot(), result, column == previous ? 0 : bytes, memory);
            }
            previous = column;
            waiter.signal().wake();
        }
    }

    private LookupResult tooManyRows() {
        return LookupResult.badRow(
                "Join '%s': the rows in one record's arrays take more than the %,d bytes that a record may have. Raise Memory Budget (a record gets a quarter of it), or fetch less with %1$s.columns or %1$s.where."
                        .formatted(name, bytesPerRecordLimit));
    }

    /** The keys without a row for which some waiting record wants one inserted. */
    synchronized List<Object> keysToInsert(List<Request> requests, Map<Object, LookupResult> results) {
        return requests.stream()
                .filter(request -> {
                    LookupResult result = results.get(request.key);
                    return result != null
                            && request.waiters.stream().anyMatch(waiter -> cache.needsInsert(result, waiter.options()));
                })
                .map(request -> request.key)
                .toList();
    }

    /** Queues requests again, and tells their tasks that the database is still answering. */
    synchronized void putBack(List<Request> requests) {
        TableException closure = closedBy;
        if (closure != null) {
            abandon(requests, closure);
            return;
        }
        waiting.putBack(requests);
        forEachTask(requests, TaskSignal::wake);
    }

    private static void forEachTask(Collection<Request> requests, Consumer<TaskSignal> action) {
        requests.forEach(request -> request.waiters.forEach(waiter -> action.accept(waiter.signal())));
    }

    /** A failed refresh leaves the table ready, because its cached rows are still right. Only Maximum Staleness needs to know of that outage. */
    synchronized void fail(List<Request> requests, TableException cause) {
        counts.failed(0);
        noRefreshBefore = cache.now() + SECOND;
        // The queued keys end too, because each further query would take as long to fail.
        List<Request> ended =
                Stream.concat(requests.stream(), waiting.oldestFirst().stream()).toList();
        waiting.take(ended);
        boolean awaited = requests.stream().anyMatch(request -> !request.refresh)
                || ended.stream().anyMatch(request -> !request.waiters.isEmpty());
        if (!isClosed()
                && (awaited
                        || health.hasFault()
                        || (cause.isOutage() && freshness.maxStaleness().isPositive()))) {
            trialKey = !cause.isOutage() ? null : trialKey != null ? trialKey : requests.getFirst().key;
            health.failed(cause);
        } else {
            health.backgroundFailed();
        }

        if (answersFromCacheOnly()) {
            ended.forEach(this::answerFromCache);
        } else {
            abandon(ended, cause);
        }
    }

    private void answerFromCache(Request request) {
        waiting.remove(request);
        for (Waiter waiter : request.waiters) {
            LookupResult result = cache.duringOutage(request.key, waiter.options());
            waiter.column().answer(waiter.slot(), result, result.pendingBytes(true), memory);
        }
    }

    private void abandon(List<Request> requests, TableException cause) {
        requests.forEach(waiting::remove);
        forEachTask(requests, task -> task.fail(cause));
    }

    boolean pagesAreOptional() {
        return planner.pagesAreOptional();
    }

    public long typicalResultBytes() {
        return planner.typicalResultBytes();
    }

    private boolean isQueryDue() {
        return waiting.queued() >= planner.fullList()
                || (waiting.queued() > 0 && waiting.oldest().arrival <= neededThrough);
    }
    /** Whether the key is waited for. It takes no lock, because a page asks this for every row. */
    boolean awaits(Object key) {
        return waiting.contains(key);
    }

    synchronized void pageFailed(long nanos) {
        planner.costs.pageFailed(nanos);
        counts.failed(nanos);
    }
    /** Takes the queued requests with keys in {@code [from, to]}, except those that have to {@code stay}. */
    synchronized List<Request> takeBetween(long from, long to, Predicate<Request> stay) {
        List<Request> requests = FetchPlanner.requestsBetween(waiting, from, to);
        requests.removeIf(stay);
        waiting.take(requests);
        return requests;
    }

    synchronized void inserted(int rows, long nanos) {
        counts.inserted(rows, nanos);
    }

    synchronized int[] waiterCounts(List<Request> requests) {
        return requests.stream().mapToInt(request -> request.waiters.size()).toArray();
    }

    public void close() {
        close(TableException.outage("Join '" + name + "' was stopped.", null));
    }

    synchronized void close(TableException cause) {
        if (isClosed()) {
            return;
        }
        closedBy = cause;
        List<Request> queued = List.copyOf(waiting.oldestFirst());
        waiting.take(queued);
        abandon(queued, cause);
        notifyAll();
    }

    public boolean isClosed() {
        return closedBy != null;
    }

    public synchronized TableStatistics statistics() {
        return counts.statistics(name, cache, waiting.statistics());
    }
}
