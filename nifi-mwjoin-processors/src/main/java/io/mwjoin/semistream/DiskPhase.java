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
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers the keys that one table's cache missed, for all windows, on a thread of its own.
 *
 * <p>A query starts when a full list of keys waits, or as soon as a window has nothing else to do. Queries are thus as
 * large as the stream allows, and a quiet stream never waits for company. Thread-safe: {@code this} is the lock.
 */
final class DiskPhase implements Runnable {
    private static final long OVERDRAWN_RECHECK_MILLIS = 5;

    private final JoinedTable table;
    private final HotRows cache;
    private final WindowMemory memory;
    private final LongSupplier clock;
    private final long bufferBytes;
    private final WaitingKeys waiting = new WaitingKeys();
    private final FetchPlanner planner;

    /** Requests up to this arrival hold a window up. */
    private long neededThrough;
    /** For each stalled window, the keys of its oldest tuple: all that is fetched while memory is overdrawn. */
    private final Map<Inbox, List<Object>> urgentKeys = new HashMap<>();

    private TableStatistics.Queries queries = TableStatistics.Queries.NONE;
    private boolean closed;

    DiskPhase(
            JoinedTable table,
            HotRows cache,
            WindowMemory memory,
            EngineSettings settings,
            long bufferBytes,
            LongSupplier clock) {
        this.table = table;
        this.cache = cache;
        this.memory = memory;
        this.clock = clock;
        this.bufferBytes = bufferBytes;
        this.planner = new FetchPlanner(table.source(), settings, bufferBytes);
    }

    /** Queues the key, or returns its answer if that has reached the cache since the tuple's probe. */
    synchronized @Nullable Match submit(Object key, Lookup waiter) {
        if (closed) {
            waiter.inbox.fail(stopped());
            return null;
        }
        Match match = waiting.contains(key) ? null : cache.recheck(key);
        if (match == null) {
            waiting.add(key, waiter);
            if (waiting.queued() == planner.fullList()) {
                notifyAll();
            }
        }
        return match;
    }

    /** Asks for everything queued so far without waiting for a full list. */
    synchronized void hurry(Inbox inbox, List<Object> keysOfOldestTuple) {
        neededThrough = waiting.lastArrival();
        urgentKeys.put(inbox, keysOfOldestTuple);
        if (waiting.queued() > 0) {
            notifyAll();
        }
    }

    synchronized void leave(Inbox inbox, boolean stillWaiting) {
        urgentKeys.remove(inbox);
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
            boolean overdrawn = waiting.queued() > 0 && memory.isOverdrawn();
            Plan plan = overdrawn ? urgentPlan() : isQueryDue() ? planner.plan(waiting) : null;
            if (plan != null) {
                waiting.take(plan.requests());
                return plan;
            }
            wait(overdrawn ? OVERDRAWN_RECHECK_MILLIS : TimeUnit.SECONDS.toMillis(1));
        }
        return null;
    }

    private boolean isQueryDue() {
        return waiting.queued() >= planner.fullList()
                || (waiting.queued() > 0 && waiting.oldest().arrival <= neededThrough);
    }

    private @Nullable Plan urgentPlan() {
        List<Request> urgent = urgentKeys.values().stream()
                .flatMap(List::stream)
                .distinct()
                .map(waiting::queuedRequest)
                .filter(Objects::nonNull)
                .limit(planner.fullList())
                .toList();
        return urgent.isEmpty() ? null : new KeyList(urgent);
    }

    private void execute(Plan plan) {
        try {
            switch (plan) {
                case KeyList list -> fetchKeys(list.requests());
                case PageRead page -> fetchPage(page);
            }
        } catch (TableException e) {
            fail(plan.requests(), e);
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            fail(plan.requests(), TableException.refusal("Join '" + table.name() + "' failed: " + e, e));
        }
    }

    private void fetchKeys(List<Request> requests) throws TableException {
        long start = clock.getAsLong();
        Fetched fetched = table.source()
                .fetchKeys(requests.stream().map(request -> request.key).toList(), bufferBytes);
        long nanos = clock.getAsLong() - start;
        long rowsUsed = settle(requests, fetched.matches(), start);
        synchronized (this) {
            planner.costs.listFetched(fetched.matches().size(), nanos);
            queries = queries.plus(new TableStatistics.Queries(1, 0, 0, fetched.rowsRead(), rowsUsed, nanos));
        }
    }

    private void fetchPage(PageRead plan) throws TableException {
        long start = clock.getAsLong();
        MasterTable.Page page =
                table.source().fetchPage(plan.from(), plan.to(), plan.rows(), bufferBytes, waiting::contains);
        long nanos = clock.getAsLong() - start;
        int rowsRead = page.fetched().rowsRead();
        Long through = page.through();
        long rowsUsed = through == null ? 0 : settleRange(plan, page.fetched().matches(), through, start);
        synchronized (this) {
            // A page that ran off the table's end says nothing about how densely the keys lie.
            long end = Objects.requireNonNullElse(through, Long.MAX_VALUE);
            double span = end != Long.MAX_VALUE ? (double) end - plan.from() + 1 : planner.costs.span(rowsRead);
            planner.costs.pageFetched(rowsRead, span, nanos);
            queries = queries.plus(new TableStatistics.Queries(0, 1, 0, rowsRead, rowsUsed, nanos));
        }
        if (through == null) {
            fetchKeys(plan.requests().subList(0, 1));
            putBack(plan.requests().subList(1, plan.requests().size()));
        }
    }

    private long settleRange(PageRead plan, Map<Object, Match> found, long through, long start) {
        List<Request> requests = new ArrayList<>(plan.requests());
        synchronized (this) {
            List<Request> others = FetchPlanner.requestsBetween(waiting, plan.from(), through);
            // The page may have passed over the row of a key that came while it was being read.
            others.removeIf(request -> request.arrival > plan.lastArrival() && !found.containsKey(request.key));
            waiting.take(others);
            requests.addAll(others);
        }
        Map<Object, Match> matches = HashMap.newHashMap(requests.size());
        for (Request request : requests) {
            if ((Long) request.key <= through) {
                matches.put(request.key, found.getOrDefault(request.key, Match.ABSENT));
            }
        }
        return settle(requests, matches, start);
    }

    /** Caches and delivers the answers, and queues the other requests again. Returns how many rows were awaited. */
    private long settle(List<Request> requests, Map<Object, Match> matches, long readAt) {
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
                answers.add(match.readAt(readAt));
                rows += match.rowCount();
                bytes += match.bytes();
            }
        }
        int[] waiterCounts = waiterCounts(answered);
        // Into the cache before out of the queue, so that a key is at all times in one or the other.
        for (int index = 0; index < answered.size(); index++) {
            cache.offer(answered.get(index).key, answers.get(index), waiterCounts[index]);
        }
        synchronized (this) {
            answered.forEach(waiting::settle);
            waiting.putBack(unanswered);
            planner.measured(answered.size(), bytes);
        }
        deliver(answered, answers);
        return rows;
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
