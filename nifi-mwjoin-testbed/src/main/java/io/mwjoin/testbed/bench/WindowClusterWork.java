package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.NifiCluster;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.processors.SerializedFlowFile;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.workload.Encoding;
import io.mwjoin.testbed.workload.OrdersAndPayments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the window join costs on a cluster. The nodes share one machine, so it measures work and not speed. */
final class WindowClusterWork {
    private static final int ORDERS = 300_000;
    private static final int ORDERS_IN_A_FILE = 10_000;
    private static final int PASSES = 3;
    private static final int WARM_UP_PASSES = 2;
    private static final int HEAP_MEGABYTES = 1536;
    private static final String INBOX = "orders";

    /** Linux counts the bytes that pass through loopback. */
    private static final Path LOOPBACK_BYTES = Path.of("/sys/class/net/lo/statistics/tx_bytes");

    private final Figures figures = new Figures();

    void run(Path folder) throws Exception {
        try (NifiCluster alone = new NifiCluster(1, HEAP_MEGABYTES).awaitReady()) {
            measure(alone, "NONE");
        }
        try (NifiCluster three = new NifiCluster(3, HEAP_MEGABYTES).awaitReady()) {
            measure(three, "BY_KEY");
        }
        figures.write(folder.resolve("window-cluster.csv"));
    }

    private void measure(NifiCluster cluster, String routing) throws Exception {
        String name = "%s on %d: ".formatted(routing, cluster.nodes().size());
        for (NifiServer node : cluster.nodes()) {
            Files.createDirectories(node.home().resolve(INBOX));
        }
        try (FolderFlow flow =
                new FolderFlow(cluster.client(), name, null, FolderFlow.Format.JSON, FolderFlow.Format.JSON)) {
            flow.source.set(Map.of("Input Directory", INBOX));
            // The budget holds every record, so that the counts show how they are spread.
            FlowProcessor join = flow.windowJoin(Map.of(
                            "Content Format",
                            "JSON",
                            "Cluster Routing",
                            routing,
                            "Memory Budget",
                            "1 GB",
                            "Idle Timeout",
                            "1 hour"))
                    .set(OrdersAndPayments.PROPERTIES);
            flow.queue("window").balanceByPartition();
            flow.group.start();

            List<Double> cpu = new ArrayList<>();
            List<Double> moved = new ArrayList<>();
            for (int pass = 0; pass < WARM_UP_PASSES + PASSES; pass++) {
                OrdersAndPayments stream = new OrdersAndPayments(pass * ORDERS, ORDERS, Encoding.JSON);
                List<SerializedFlowFile> files = stream.flowFiles(ORDERS_IN_A_FILE);
                double records = stream.orders() + stream.pairs();
                long cpuBefore = cpuNanos(cluster);
                long bytesBefore = loopbackBytes();
                for (int index = 0; index < files.size(); index++) {
                    cluster.nodes()
                            .get((index / 2 + index % 2) % cluster.nodes().size())
                            .drop(INBOX, files.get(index));
                }
                Machine.await(
                        "all pairs",
                        Duration.ofMinutes(5),
                        Duration.ofMillis(200),
                        () -> linesIn(flow) >= stream.pairs());
                if (pass >= WARM_UP_PASSES) {
                    cpu.add((cpuNanos(cluster) - cpuBefore) / records);
                    moved.add((loopbackBytes() - bytesBefore) / records);
                }
                stream.checkPairs(flow.contents("success"));
                flow.clear("success");
            }
            figures.add(name + "CPU ns for each record", cpu);
            figures.add(name + "bytes moved for each record", moved);
            Thread.sleep(Duration.ofSeconds(2));
            List<String> left = join.localStates("left.window.records");
            List<String> right = join.localStates("right.window.records");
            for (int node = 0; node < left.size(); node++) {
                figures.add(
                        name + "records held on node " + (node + 1),
                        Double.parseDouble(left.get(node)) + Double.parseDouble(right.get(node)));
            }
        }
    }

    private static long linesIn(FolderFlow flow) throws IOException {
        long lines = 0;
        for (Path file : flow.output("success")) {
            try (Stream<String> each = Files.lines(file)) {
                lines += each.count();
            }
        }
        return lines;
    }

    private static long cpuNanos(NifiCluster cluster) {
        return cluster.nodes().stream()
                .mapToLong(node -> node.process().cpuTime().toNanos())
                .sum();
    }

    private static long loopbackBytes() throws IOException {
        return Long.parseLong(Files.readAllLines(LOOPBACK_BYTES).getFirst());
    }
}
