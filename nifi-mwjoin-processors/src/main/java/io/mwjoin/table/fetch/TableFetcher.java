package io.mwjoin.table.fetch;

import io.mwjoin.table.cache.QueryInFlight;
import io.mwjoin.table.cache.TableCache;
import io.mwjoin.table.fetch.FetchPlanner.KeyList;
import io.mwjoin.table.fetch.FetchPlanner.PageRead;
import io.mwjoin.table.fetch.FetchPlanner.Plan;
import io.mwjoin.table.fetch.WaitingKeys.Request;
import io.mwjoin.table.lookup.Capabilities;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.lookup.Source.Fetched;
import io.mwjoin.table.lookup.TableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Runs one table's queries on a thread of its own, one at a time, and gives the results to the cache and the tasks. */
public final class TableFetcher implements Runnable {
    private final StageDefinition table;
    private final Capabilities capabilities;
    private final TableCache cache;
    private final FetchQueue queue;
    private final long bufferBytes;

    public TableFetcher(StageDefinition table, TableCache cache, FetchQueue queue, long bufferBytes) {
        this.table = table;
        this.capabilities = table.source().capabilities();
        this.cache = cache;
        this.queue = queue;
        this.bufferBytes = bufferBytes;
    }

    @Override
    public void run() {
        try {
            for (Plan plan = queue.nextPlan(); plan != null; plan = queue.nextPlan()) {
                execute(plan);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException | Error e) {
            die(e);
        } finally {
            queue.close();
        }
    }

    private void execute(Plan plan) {
        QueryInFlight query = cache.beginQuery();
        table.health().callBegan();
        try {
            switch (plan) {
                case KeyList list -> fetchKeys(list, query);
                case PageRead page -> fetchPage(page, query);
            }
        } catch (TableException e) {
            if (e.isSchemaChange()) {
                queue.close(e);
                queue.putBack(plan.requests());
            } else {
                queue.fail(plan.requests(), e);
            }
        } catch (RuntimeException | Error e) {
            // The queue may be in disorder, so the thread ends and the stage is replaced.
            queue.fail(plan.requests(), die(e));
        } finally {
            cache.endQuery(query);
            table.health().callEnded();
        }
    }

    private TableException die(Throwable cause) {
        TableException fault = TableException.configurationError(
                "Join '%s' failed (%s), and starts afresh. If this repeats, check NiFi's heap and the JDBC driver."
                        .formatted(table.name(), cause),
                cause);
        table.health().failed(fault);
        queue.close(fault);
        return fault;
    }

    private void fetchKeys(KeyList list, QueryInFlight query) throws TableException {
        List<Request> requests = list.requests();
        long start = cache.now();
        Fetched fetched = table.source()
                .fetch(requests.stream().map(request -> request.key).toList(), bufferBytes);
        queue.listFetched(fetched, cache.now() - start);
        if (fetched.results().isEmpty()) {
            queue.putBack(requests);
        } else {
            cacheAndDeliver(requests, fetched.results(), query);
        }
    }

    private void fetchPage(PageRead plan, QueryInFlight query) throws TableException {
        Capabilities.Page page;
        try {
            page = Objects.requireNonNull(capabilities.pages())
                    .fetchPage(plan.from(), plan.to(), plan.rows(), bufferBytes, queue::awaits);
        } catch (TableException e) {
            if (!queue.pagesAreOptional()) {
                throw e;
            }
            queue.pageFailed(cache.now() - query.startedAt);
            queue.putBack(plan.requests());
            return;
        }
        queue.pageFetched(plan, page, cache.now() - query.startedAt);
        Long through = page.through();
        if (through == null && queue.pagesAreOptional()) {
            queue.pageFailed(cache.now() - query.startedAt);
            queue.putBack(plan.requests());
        } else if (through == null) {
            fetchKeys(new KeyList(plan.requests().subList(0, 1)), query);
            queue.putBack(plan.requests().subList(1, plan.requests().size()));
        } else {
            settleRange(plan, page.fetched().results(), through, query);
        }
    }

    private void settleRange(PageRead plan, Map<Object, LookupResult> found, long through, QueryInFlight query) {
        List<Request> requests = new ArrayList<>(plan.requests());
        // A key that was requested while the page was being read stays queued, if the page may have skipped its row or
        // holds an outdated one.
        requests.addAll(queue.takeBetween(plan.from(), through, request -> {
            LookupResult result = found.get(request.key);
            return request.arrival > plan.lastArrival()
                    && (result == null || cache.mayHaveMissed(query, request.key, result));
        }));
        Map<Object, LookupResult> results = HashMap.newHashMap(requests.size());
        for (Request request : requests) {
            if ((Long) request.key <= through) {
                results.put(request.key, found.getOrDefault(request.key, LookupResult.ABSENT));
            }
        }
        cacheAndDeliver(requests, results, query);
    }

    /** Caches and delivers the results, and queues the other requests again. */
    private void cacheAndDeliver(List<Request> requests, Map<Object, LookupResult> fetched, QueryInFlight query) {
        Map<Object, LookupResult> results;
        try {
            results = capabilities.inserts() != null ? withInsertedRows(requests, fetched) : fetched;
        } catch (TableException e) {
            // A page may have taken more requests than its plan has.
            queue.fail(requests, e);
            return;
        }
        List<Request> answered = new ArrayList<>(results.size());
        List<LookupResult> timed = new ArrayList<>(results.size());
        List<Request> unanswered = new ArrayList<>();

        for (Request request : requests) {
            LookupResult result = results.get(request.key);
            if (result == null) {
                unanswered.add(request);
            } else {
                answered.add(request);
                timed.add(result.withReadAt(query.startedAt));
            }
        }
        int[] waiterCounts = queue.waiterCounts(answered);
        // A result enters the cache before its key leaves the queue, so that the key is always in one of the two.
        for (int index = 0; index < answered.size(); index++) {
            cache.offer(query, answered.get(index).key, timed.get(index), waiterCounts[index]);
        }
        queue.settle(answered, timed, unanswered);
    }

    /** A key whose turn to be inserted has not come yet is left unanswered. */
    private Map<Object, LookupResult> withInsertedRows(List<Request> requests, Map<Object, LookupResult> fetched)
            throws TableException {
        List<Object> keys = queue.keysToInsert(requests, fetched);
        if (keys.isEmpty()) {
            return fetched;
        }
        long start = cache.now();
        Capabilities.Inserted inserted =
                Objects.requireNonNull(capabilities.inserts()).insertMissing(keys);
        queue.inserted(inserted.rows(), cache.now() - start);
        Map<Object, LookupResult> results = new HashMap<>(fetched);
        keys.forEach(results::remove);
        results.putAll(inserted.results());
        return results;
    }
}
