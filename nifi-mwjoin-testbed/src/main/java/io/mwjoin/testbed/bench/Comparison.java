package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.network.TcpProxy;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.processors.SerializedFlowFile;
import io.mwjoin.testbed.workload.Encoding;
import io.mwjoin.testbed.workload.SalesStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Runs one workload's variants in turn, pass after pass, and checks every record that each of them writes. */
final class Comparison {
    /** The time that a pass should last, where the number of its records is free. */
    private static final double PASS_SECONDS = 4;

    /**
     * One variant's figures.
     *
     * @param records in a pass, on average
     * @param cpuMicros NiFi's CPU time for each record
     * @param heapMegabytes what NiFi retained less once the variant was removed, or NaN outside NiFi
     */
    record Result(
            Workload workload,
            Variant variant,
            long records,
            Samples rates,
            Samples cpuMicros,
            double queriesPerThousand,
            double rowsPerThousand,
            double heapMegabytes) {}

    private static final class Entry {
        final Variant variant;
        final Rig flow;
        final List<Double> rates = new ArrayList<>();
        final List<Double> cpuMicros = new ArrayList<>();

        /** At first a guess, which only sizes the warm-up. */
        double lastRate = 2_000;

        double lastCpuMicros;
        long records;
        long queries;
        long rows;

        Entry(Variant variant, Rig flow) {
            this.variant = variant;
            this.flow = flow;
        }
    }

    private record Sample(SalesStream sales, List<SerializedFlowFile> files) {}

    private final NifiServer nifi;
    private final Workload workload;
    private final JdbcAddress database;

    Comparison(NifiServer nifi, Workload workload, JdbcAddress database) {
        this.nifi = nifi;
        this.workload = workload;
        this.database = database;
    }

    List<Result> run(List<Variant> variants, int passes) throws Exception {
        try (TcpProxy proxy = new TcpProxy(database.port()).roundTrip(Duration.ofMillis(workload.roundTripMillis()))) {
            List<Entry> entries = new ArrayList<>();
            JdbcAddress address = workload.roundTripMillis() > 0 ? database.via(proxy.port()) : database;
            for (Variant variant : variants) {
                entries.add(new Entry(variant, variant.start(nifi.client(), workload, address)));
            }
            for (int pass = 0; pass <= passes; pass++) {
                pass(entries, pass);
            }
            return finish(entries);
        }
    }

    private void pass(List<Entry> entries, int pass) throws Exception {
        Sample sample = sample(workload.sample(workload.records(), pass));
        // A variant that follows another finds the sample's rows warm in the database, so every second pass reverses
        // the order.
        List<Entry> order = new ArrayList<>(entries);
        Collections.rotate(order, 2 * Math.ceilDiv(pass, 2));
        if (pass % 2 == 1) {
            Collections.reverse(order);
        }
        for (Entry entry : order) {
            long rowsBefore = BenchmarkDatabase.rowsRead(database);
            long queriesBefore = BenchmarkDatabase.queries(database);
            int records = run(entry, sample);
            if (pass > 0) {
                entry.rates.add(entry.lastRate);
                entry.cpuMicros.add(entry.lastCpuMicros);
                entry.records += records;
                entry.rows += BenchmarkDatabase.rowsRead(database) - rowsBefore;
                entry.queries += BenchmarkDatabase.queries(database) - queriesBefore;
            }
        }
        System.out.printf("  %-8s", pass == 0 ? "warm-up" : "pass " + pass);
        entries.forEach(entry -> System.out.printf(" %,8.0f", entry.lastRate));
        System.out.println();
    }

    private Sample sample(SalesStream sales) throws IOException {
        return new Sample(
                sales,
                sales.encode(Encoding.JSON, workload.recordsPerFile()).stream()
                        .map(content -> new SerializedFlowFile("", content))
                        .toList());
    }

    /** Returns how many records it ran. */
    private int run(Entry entry, Sample sample) throws Exception {
        // The chain without a cache is as fast on any number of records, and far too slow for all of them.
        int files = entry.variant.equals(Variant.CHAIN_DEFAULTS)
                ? Math.clamp((long) (entry.lastRate * PASS_SECONDS / workload.recordsPerFile()), 1, sample.files.size())
                : sample.files.size();
        int records = Math.min(workload.records(), files * workload.recordsPerFile());
        // A slower flow takes several seconds for fewer copies.
        int copies = Math.clamp((long) Math.ceil(entry.lastRate * PASS_SECONDS / records), 1, workload.copies());
        Rig.Run run = entry.flow.runCopies(sample.files.subList(0, files), records, copies);
        sample.sales.check(Encoding.JSON, run.output(), records);
        entry.lastRate = 1e9 * records * copies / run.nanos().getFirst();
        entry.lastCpuMicros = run.cpuNanos() / 1e3 / records / copies;
        return records * copies;
    }

    private List<Result> finish(List<Entry> entries) throws Exception {
        List<Result> results = new ArrayList<>();
        long heap = nifi.liveHeap().bytes();
        for (Entry entry : entries) {
            entry.flow.remove();
            long rest = nifi.liveHeap().bytes();
            results.add(new Result(
                    workload,
                    entry.variant,
                    entry.records / entry.rates.size(),
                    new Samples(entry.rates),
                    new Samples(entry.cpuMicros),
                    1000.0 * entry.queries / entry.records,
                    1000.0 * entry.rows / entry.records,
                    entry.variant.kind() == Variant.Kind.FLINK ? Double.NaN : (heap - rest) / (double) (1 << 20)));
            heap = rest;
        }
        return results;
    }
}
