package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.database.DatabaseServer;
import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.database.Product;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.system.Folders;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.workload.PaperTable;
import io.mwjoin.testbed.workload.SalesStream;
import io.mwjoin.testbed.workload.ZipfKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Runs the contenders in turn, in one NiFi on one MySQL, and checks every record that each of them writes. */
public final class Benchmark {
    private static final List<PaperTable> TABLES =
            List.of(new PaperTable("customer", 1_000_000), new PaperTable("product", 1_000_000));
    private static final int RECORDS = 500_000;
    private static final int RECORDS_PER_FILE = 10_000;
    private static final int PASSES = 5;

    private Benchmark() {}

    public static void main(String[] arguments) throws Exception {
        System.out.println("Starting MySQL and NiFi, and loading two tables of 1,000,000 rows");
        try (DatabaseServer mysql = DatabaseServer.start(Product.MYSQL, 1024);
                NifiServer nifi = NifiServer.launch(2048)) {
            JdbcAddress database = mysql.newDatabase();
            try (Connection connection = database.connect()) {
                for (PaperTable table : TABLES) {
                    table.create(connection);
                }
            }
            nifi.awaitReady();
            Map<Contender, FolderFlow> flows = new EnumMap<>(Contender.class);
            for (Contender contender : Contender.values()) {
                FolderFlow flow = new FolderFlow(
                        nifi.client(), contender.name(), database, FolderFlow.Format.AVRO, FolderFlow.Format.AVRO);
                contender.build(flow, TABLES);
                flow.group.start();
                flows.put(contender, flow);
            }
            report(measure(flows));
        }
    }

    private static Map<Contender, List<Double>> measure(Map<Contender, FolderFlow> flows) throws Exception {
        Map<Contender, List<Double>> rates = new EnumMap<>(Contender.class);
        Path staging = Folders.scratch("bench");
        for (int pass = 0; pass <= PASSES; pass++) {
            SalesStream sales = new SalesStream(TABLES, RECORDS, 1, ZipfKeys.Placement.SCATTERED, pass);
            for (Map.Entry<Contender, FolderFlow> flow : flows.entrySet()) {
                double rate = run(flow.getValue(), sales, staging);
                System.out.printf(
                        "%-8s %-56s %,9.0f records/s, output right%n",
                        pass == 0 ? "warm-up" : "pass " + pass, flow.getKey().label, rate);
                if (pass > 0) {
                    rates.computeIfAbsent(flow.getKey(), contender -> new ArrayList<>())
                            .add(rate);
                }
            }
        }
        return rates;
    }

    /** Timed from the first file entering the inbox to the last one reaching the outbox. */
    private static double run(FolderFlow flow, SalesStream sales, Path staging) throws Exception {
        List<Path> files = sales.write(staging, RECORDS_PER_FILE);
        long start = System.nanoTime();
        for (Path file : files) {
            flow.send(file);
        }
        Machine.await("the output", Duration.ofMinutes(10), Duration.ofMillis(20), () -> {
            if (!flow.output("failure").isEmpty()) {
                throw new IOException("A FlowFile failed: " + flow.group.bulletins());
            }
            return flow.output("success").size() == files.size();
        });
        double seconds = (System.nanoTime() - start) / 1e9;
        sales.check(flow.output("success"));
        flow.clear("success");
        return RECORDS / seconds;
    }

    private static void report(Map<Contender, List<Double>> rates) {
        System.out.printf(
                "%nMedian of %d passes of %,d records, on %d cores:%n",
                PASSES, RECORDS, Runtime.getRuntime().availableProcessors());
        double chain = median(rates.getOrDefault(Contender.TUNED_CHAIN, List.of()));
        rates.forEach((contender, passes) -> System.out.printf(
                "%-56s %,9.0f records/s (%,.0f to %,.0f), %.1f times the chain%n",
                contender.label,
                median(passes),
                Collections.min(passes),
                Collections.max(passes),
                median(passes) / chain));
    }

    private static double median(List<Double> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }
}
