package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.processors.SerializedFlowFile;
import io.mwjoin.testbed.workload.Encoding;
import io.mwjoin.testbed.workload.SalesStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A feed far below saturation, so that no FlowFile waits behind another. That is where rows without an expiration cost the
 * database most. The flows take turns on the same keys, which are those of the standard workload.
 */
final class SteadyFeed {
    private static final int FLOWFILES = 100;
    private static final int RECORDS_PER_FILE = 100;
    private static final Duration PAUSE = Duration.ofMillis(20);
    private static final Workload WORKLOAD = Workload.STANDARD;
    private static final List<Variant> VARIANTS =
            List.of(Variant.DEFAULTS, Variant.CHAIN_DEFAULTS, Variant.DIRECT, Variant.CHAIN);

    private record Entry(Variant variant, Rig flow, List<Double> millis, List<Double> rows, List<Double> queries) {}

    private SteadyFeed() {}

    static void run(NifiServer nifi, BenchmarkDatabase server, int passes, Path folder) throws Exception {
        JdbcAddress database = server.with(WORKLOAD.paperTables());
        List<Entry> entries = new ArrayList<>();
        for (Variant variant : VARIANTS) {
            entries.add(new Entry(
                    variant,
                    variant.start(nifi.client(), WORKLOAD, database),
                    new ArrayList<>(),
                    new ArrayList<>(),
                    new ArrayList<>()));
        }
        for (int pass = 0; pass <= passes; pass++) {
            SalesStream sales = WORKLOAD.sample(FLOWFILES * RECORDS_PER_FILE, pass);
            for (Entry entry : pass % 2 == 0 ? entries : entries.reversed()) {
                feed(entry, sales, database, pass > 0);
            }
        }
        Figures figures = new Figures();
        for (Entry entry : entries) {
            entry.flow().remove();
            String flow = entry.variant().kind().label;
            figures.add(flow + ": milliseconds for a FlowFile", entry.millis());
            figures.add(flow + ": milliseconds at the 99th percentile", new Samples(entry.millis()).percentile(99));
            figures.add(flow + ": rows read per 1000 records", entry.rows());
            figures.add(flow + ": queries per 1000 records", entry.queries());
        }
        figures.write(folder.resolve("steady.csv"));
    }

    private static void feed(Entry entry, SalesStream sales, JdbcAddress database, boolean measured) throws Exception {
        int records = FLOWFILES * RECORDS_PER_FILE;
        long rows = BenchmarkDatabase.rowsRead(database);
        long queries = BenchmarkDatabase.queries(database);
        Rig.Run run = entry.flow()
                .run(
                        sales.encode(Encoding.JSON, RECORDS_PER_FILE).stream()
                                .map(content -> new SerializedFlowFile("", content))
                                .toList(),
                        records,
                        PAUSE);
        sales.check(Encoding.JSON, run.output(), records);
        if (measured) {
            run.nanos().forEach(nanos -> entry.millis().add(nanos / 1e6));
            entry.rows().add(1000.0 * (BenchmarkDatabase.rowsRead(database) - rows) / records);
            entry.queries().add(1000.0 * (BenchmarkDatabase.queries(database) - queries) / records);
        }
    }
}
