package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.workload.PaperTable;
import io.mwjoin.testbed.workload.SalesStream;
import io.mwjoin.testbed.workload.ZipfKeys;
import java.util.List;

/**
 * One case of the table join's benchmark: JSON records that are joined to two MySQL tables.
 *
 * @param title what the chart calls it
 * @param rows in each table
 * @param exponent of the keys' Zipf distribution
 * @param records in a pass. Every flow gets all of them, except the chain without a cache
 * @param copies how often a pass has its records. More than one suits only a case in which all rows are cached
 * @param passes an even number, so that each flow is as often ahead of another as behind it
 */
record Workload(
        String name,
        String title,
        int rows,
        double exponent,
        int recordsPerFile,
        int records,
        int copies,
        int roundTripMillis,
        int passes) {
    static final Workload STANDARD = new Workload("json", "Standard", 1_000_000, 1, 10_000, 1_000_000, 1, 0, 2);
    static final Workload CACHED = new Workload("cached-json", "All cached", 10_000, 0, 10_000, 500_000, 6, 0, 4);
    static final Workload ONE_RECORD =
            new Workload("json-flowfile-1", "One-record files", 10_000, 0, 1, 40_000, 1, 0, 4);
    static final Workload DISTANT =
            new Workload("json-round-trip-20", "20 ms round trip", 1_000_000, 1, 10_000, 500_000, 1, 20, 4);
    static final List<Workload> ALL = List.of(STANDARD, CACHED, ONE_RECORD, DISTANT);

    /** For each table, in a rival whose cache counts rows.  */
    static final int RIVALS_CACHED_ROWS = 100_000;

    List<PaperTable> paperTables() {
        return List.of(new PaperTable("customer", rows), new PaperTable("product", rows));
    }

    SalesStream sample(int records, int pass) {
        return new SalesStream(paperTables(), records, exponent, ZipfKeys.Placement.SCATTERED, pass);
    }
}
