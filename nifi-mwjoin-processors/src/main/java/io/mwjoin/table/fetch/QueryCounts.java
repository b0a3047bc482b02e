package io.mwjoin.table.fetch;

import io.mwjoin.table.cache.TableCache;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.lookup.TableStatistics;

/** The statistics of one table's queries. Guarded by its {@link FetchQueue}. */
final class QueryCounts {
    private long lists;
    private long pages;
    private long failures;
    private long rowsFetched;
    private long rowsUsed;
    private long totalNanos;
    private long absentKeys;
    private long rowsInserted;

    void listFetched(int rows, long nanos) {
        lists++;
        rowsFetched += rows;
        totalNanos += nanos;
    }

    void pageFetched(int rows, long nanos) {
        pages++;
        rowsFetched += rows;
        totalNanos += nanos;
    }

    void failed(long nanos) {
        failures++;
        totalNanos += nanos;
    }

    void inserted(int rows, long nanos) {
        rowsInserted += rows;
        totalNanos += nanos;
    }

    void delivered(LookupResult result) {
        rowsUsed += result.rowCount();
        absentKeys += result.isAbsent() ? 1 : 0;
    }

    TableStatistics statistics(String name, TableCache cache, TableStatistics.Waiting waiting) {
        return new TableStatistics(
                name,
                cache.statistics(),
                cache.copyStatistics(),
                waiting,
                new TableStatistics.Queries(lists, pages, failures, rowsFetched, rowsUsed, totalNanos),
                absentKeys,
                rowsInserted);
    }
}
