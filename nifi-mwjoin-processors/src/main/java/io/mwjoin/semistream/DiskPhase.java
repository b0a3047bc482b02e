package io.mwjoin.semistream;

import io.mwjoin.semistream.FetchPlanner.KeyList;
import io.mwjoin.semistream.FetchPlanner.PageRead;
import io.mwjoin.semistream.FetchPlanner.Plan;
import io.mwjoin.semistream.MasterTable.Fetched;
import io.mwjoin.semistream.WaitingKeys.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Answers the keys that one table's cache missed, for all windows, on a thread of its own.
 *
 * <p>A query starts when a full list of keys waits, or as soon as a window has nothing else to do. Queries are thus as
 * large as the stream allows, and a quiet stream never waits for company. Thread-safe: {@code this} is the lock.
 */
final class DiskPhase implements Runnable {
    private static final long OVERDRAWN_RECHECK_MILLIS = 5;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final int MOST_LISTS_OF_REFRESHES = 2;

    private final JoinedTable table;
    private final HotRows cache;
    private final WindowMemory memory;

    private final long bufferBytes;
    private final WaitingKeys waiting = new WaitingKeys();
    private final FetchPlanner planner;

    /** Requests up to this arrival hold a window up. */
    private long neededThrough;
    /** For each stalled window, the lookup of its oldest tuple: all that is answered while memory is overdrawn. */
    private final Map<Inbox, Lookup> urgent = new HashMap<>();

    private TableStatistics.Queries queries = TableStatistics.Queries.NONE;
    /** When the refreshes that are queued have waited long enough for company. */
    private OptionalLong refreshesDueAt = OptionalLong.empty();
    /** Nobody waits for a refresh, so nothing else would keep it from hammering a database that is down. */
    private volatile long noRefreshBefore;

    private boolean closed;

    DiskPhase(JoinedTable table, HotRows cache, WindowMemory memory, EngineSettings settings, long bufferBytes) {
        this.table = table;
        this.cache = cache;
        this.memory = memory;
        this.noRefreshBefore = cache.now();
        this.bufferBytes = bufferBytes;
        this.planner = new FetchPlanner(table.source(), settings, bufferBytes);
    }

    /** Queues the key, or returns its answer if that has reached the cache since the tuple's probe. */
    synchronized @Nullable Match submit(Object key, Lookup waiter, long greatestAge) {
        if (closed) {
            waiter.inbox.fail(stopped());
            return null;
        }
        Match match = waiting.contains(key) ? null : cache.recheck(key, greatestAge);
        if (match == null) {
            waiting.add(key, waiter);
            if (waiting.queued() == planner.fullList()) {
                notifyAll();
            }
        }
        return match;
    }

    /** Has a cached row read again before it expires. Where too many are due, the rest ask again at their next use. */
    void refresh(Object key) {
        if (waiting.refreshes() < MOST_LISTS_OF_REFRESHES * planner.fullList()
                && !waiting.contains(key)
                && cache.now() - noRefreshBefore >= 0) {
            queueRefresh(key);
        }
    }

    private synchronized void queueRefresh(Object key) {
        Match cached = closed || waiting.contains(key) ? null : cache.recheck(key, Long.MAX_VALUE);
        if (cached != null && cache.expiresSoon(cached, cache.now())) {
            waiting.addRefresh(key);
            if (refreshesDueAt.isEmpty()) {
                refreshesDueAt = OptionalLong.of(cache.now() + Math.min(SECOND, cache.refreshNanos() / 4));
                notifyAll();
            } else if (waiting.queued() == planner.fullList()) {
                notifyAll();
            }
        }
    }

    /** Asks for everything queued so far without waiting for a full list. */
    synchronized void hurry(Inbox inbox, @Nullable Lookup ofOldestTuple) {
        neededThrough = waiting.lastArrival();
        urgent.compute(inbox, (same, earlier) -> ofOldestTuple);
        if (waiting.queued() > 0) {
            notifyAll();
        }
    }

    synchronized void leave(Inbox inbox, boolean stillWaiting) {
        urgent.remove(inbox);
        if (stillWaiting) {
            waiting.withdraw(inbox);
        }
    }

    long typicalMatchBytes() {
        return planner.typicalMatchBytes();
    }

    @Override
    public void run() {
        try {
            for (Plan plan = nextPlan(); plan != null; plan = nextPlan()) {
                execute(plan);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            close();
        }
    }

    private synchronized @Nullable Plan nextPlan() throws InterruptedException {
        while (!closed) {
            if (refreshesDueAt.isPresent() && cache.now() - refreshesDueAt.getAsLong() >= 0) {
                refreshesDueAt = OptionalLong.empty();
                neededThrough = waiting.lastArrival();
            }
            boolean overdrawn = waiting.queued() > 0 && memory.isOverdrawn();
            Plan plan = overdrawn ? urgentPlan() : isQueryDue() ? planner.plan(waiting) : null;
            if (plan != null) {
                waiting.take(plan.requests());
                return plan;
            }
            long idleNanos = refreshesDueAt.isPresent() ? refreshesDueAt.getAsLong() - cache.now() : SECOND;
            wait(overdrawn ? OVERDRAWN_RECHECK_MILLIS : Math.max(1, TimeUnit.NANOSECONDS.toMillis(idleNanos)));
        }
        return null;
    }

    private boolean isQueryDue() {
        return waiting.queued() >= planner.fullList()
                || (waiting.queued() > 0 && waiting.oldest().arrival <= neededThrough);
    }

    private @Nullable Plan urgentPlan() {
        List<Request> uncached = new ArrayList<>();
        for (Lookup lookup : urgent.values()) {
            for (Object key : lookup.missedKeys) {
                Request request = waiting.queuedRequest(key);
                if (request != null && request.waiters.contains(lookup)) {
                    Match cached = cache.recheck(key, lookup.tuple.greatestAge);
                    if (cached == null) {
                        uncached.add(request);
                    } else {
                        waiting.take(List.of(request));
                        waiting.settle(request, lookup::equals);
                        deliver(List.of(request), List.of(cached));
                    }
                }
            }
        }
        return uncached.isEmpty()
                ? null
                : new KeyList(
                        uncached.stream().distinct().limit(planner.fullList()).toList(), true);
    }

    private void execute(Plan plan) {
        Reading reading = cache.beginReading();
        try {
            switch (plan) {
                case KeyList list -> fetchKeys(list, reading);
                case PageRead page -> fetchPage(page, reading);
            }
        } catch (TableException e) {
            fail(plan.requests(), e);
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            fail(plan.requests(), TableException.refusal("Join '" + table.name() + "' failed: " + e, e));
        } finally {
            cache.endReading(reading);
        }
    }

    private void fetchKeys(KeyList list, Reading reading) throws TableException {
        List<Request> requests = list.requests();
        long start = cache.now();
        Fetched fetched = table.source()
                .fetchKeys(requests.stream().map(request -> request.key).toList(), bufferBytes);
        long nanos = cache.now() - start;
        synchronized (this) {
            planner.costs.listFetched(fetched.matches().size(), nanos);
            queries = queries.plus(new TableStatistics.Queries(1, 0, 0, fetched.rowsRead(), 0, nanos));
        }
        settle(requests, fetched.matches(), reading, list.rationed());
    }

    private void fetchPage(PageRead plan, Reading reading) throws TableException {
        MasterTable.Page page =
                table.source().fetchPage(plan.from(), plan.to(), plan.rows(), bufferBytes, waiting::contains);
        long nanos = cache.now() - reading.startedAt;
        int rowsRead = page.fetched().rowsRead();
        Long through = page.through();

        synchronized (this) {
            // A page that ran off the table's end says nothing about how densely the keys lie.
            long end = Objects.requireNonNullElse(through, Long.MAX_VALUE);
            double span = end != Long.MAX_VALUE ? (double) end - plan.from() + 1 : planner.costs.span(rowsRead);
            planner.costs.pageFetched(rowsRead, span, nanos);
            queries = queries.plus(new TableStatistics.Queries(0, 1, 0, rowsRead, 0, nanos));
        }
        if (through == null) {
            fetchKeys(new KeyList(plan.requests().subList(0, 1), false), reading);
            putBack(plan.requests().subList(1, plan.requests().size()));
        } else {
            settleRange(plan, page.fetched().matches(), through, reading);
        }
    }

    private void settleRange(PageRead plan, Map<Object, Match> found, long through, Reading reading) {
        List<Request> requests = new ArrayList<>(plan.requests());
        synchronized (this) {
            List<Request> others = FetchPlanner.requestsBetween(waiting, plan.from(), through);
            // For a key that came while the page was being read, it may have passed over the row, or have an older one.
            others.removeIf(request -> {
                Match match = found.get(request.key);
                return request.arrival > plan.lastArrival()
                        && (match == null || cache.mayHaveMissed(reading, request.key, match));
            });
            waiting.take(others);
            requests.addAll(others);
        }
        Map<Object, Match> matches = HashMap.newHashMap(requests.size());
        for (Request request : requests) {
            if ((Long) request.key <= through) {
                matches.put(request.key, found.getOrDefault(request.key, Match.ABSENT));
            }
        }
        settle(requests, matches, reading, false);
    }

    /** Caches and delivers the answers, and queues the other requests again. */
    private void settle(List<Request> requests, Map<Object, Match> matches, Reading reading, boolean rationed) {
        List<Request> answered = new ArrayList<>(matches.size());
        List<Match> answers = new ArrayList<>(matches.size());
        List<Request> unanswered = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        for (Request request : requests) {
            Match match = matches.get(request.key);
            if (match == null) {
                unanswered.add(request);
            } else {
                answered.add(request);
                answers.add(match.readAt(reading.startedAt));
                rows += match.rowCount();
                bytes += match.bytes();
            }
        }
        int[] waiterCounts = waiterCounts(answered);
        // Into the cache before out of the queue, so that a key is at all times in one or the other.
        for (int index = 0; index < answered.size(); index++) {
            cache.offer(reading, answered.get(index).key, answers.get(index), waiterCounts[index]);
        }
        synchronized (this) {
            for (Request request : answered) {
                if (rationed) {
                    // Or the rows would pile up in later tuples with the same keys.
                    waiting.settle(request, urgent::containsValue);
                } else {
                    waiting.settle(request);
                }
            }
            waiting.putBack(unanswered);
            planner.measured(answered.size(), bytes);
            queries = queries.plus(new TableStatistics.Queries(0, 0, 0, 0, rows, 0));
        }
        deliver(answered, answers);
    }

    private synchronized int[] waiterCounts(List<Request> requests) {
        return requests.stream().mapToInt(request -> request.waiters.size()).toArray();
    }

    private synchronized void putBack(List<Request> requests) {
        waiting.putBack(requests);
    }

    private static void deliver(List<Request> requests, List<Match> matches) {
        Map<Inbox, List<Inbox.Answer>> byWindow = new HashMap<>();
        for (int index = 0; index < requests.size(); index++) {
            Request request = requests.get(index);
            for (Lookup waiter : request.waiters) {
                byWindow.computeIfAbsent(waiter.inbox, inbox -> new ArrayList<>())
                        .add(new Inbox.Answer(waiter, request.key, matches.get(index)));
            }
        }
        byWindow.forEach(Inbox::post);
    }

    private synchronized void fail(List<Request> requests, TableException cause) {
        queries = queries.plus(new TableStatistics.Queries(0, 0, 1, 0, 0, 0));
        noRefreshBefore = cache.now() + SECOND;
        abandon(requests, cause);
    }

    private void abandon(List<Request> requests, TableException cause) {
        requests.forEach(waiting::settle);
        requests.stream()
                .flatMap(request -> request.waiters.stream())
                .map(waiter -> waiter.inbox)
                .distinct()
                .forEach(inbox -> {
                    waiting.withdraw(inbox);
                    inbox.fail(cause);
                });
    }

    synchronized void close() {
        closed = true;
        List<Request> queued = List.copyOf(waiting.oldestFirst());
        waiting.take(queued);
        abandon(queued, stopped());
        notifyAll();
    }

    private TableException stopped() {
        return TableException.outage("Join '" + table.name() + "' was stopped.", null);
    }

    synchronized TableStatistics statistics() {
        return new TableStatistics(table.name(), cache.statistics(), waiting.statistics(), queries);
    }
}
