package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.processors.SerializedFlowFile;
import io.mwjoin.testbed.workload.Encoding;
import io.mwjoin.testbed.workload.OrdersAndPayments;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Orders that wait an hour for their payments, in a heap that cannot hold them: beside one that can, and beside Flink with RocksDB. */
final class WindowDisk {
    private static final int ORDERS = 5_000_000;
    private static final int PAYMENTS = 400_000;
    /** The stopwatch has a batch in the heap. */
    private static final int BATCH = 500_000;

    private static final int PASSES = 3;
    private static final int FILE = 10_000;
    private static final int HOUR = 3_600_000;
    private static final double MEGABYTE = 1 << 20;

    private final OrdersAndPayments json = new OrdersAndPayments(0, 0, Encoding.JSON);
    private final Figures figures = new Figures();
    private final boolean withFlink;

    WindowDisk(boolean withFlink) {
        this.withFlink = withFlink;
    }

    void run(NifiServer large, Path folder) throws Exception {
        try (HeldOrders orders = new HeldOrders(large, Map.of("Memory Budget", "2500 MB"))) {
            measure("in memory: " + ORDERS, orders.flow, ORDERS);
        }
        try (NifiServer small = Benchmark.launch(Benchmark.SMALL_HEAP_MEGABYTES, null)) {
            for (int count : List.of(ORDERS, 10 * ORDERS)) {
                try (HeldOrders orders = new HeldOrders(small, Map.of())) {
                    onDisk(orders, count);
                }
            }
        }
        if (withFlink) {
            Rig flink = FlinkRig.longIntervalJoin();
            measure("Flink with RocksDB: " + ORDERS, flink, ORDERS);
            flink.remove();
        }
        figures.write(folder.resolve("window-disk.csv"));
    }

    private void measure(String name, Rig rig, int count) throws Exception {
        figures.add(name + ": orders/s", hold(rig, count));
        pay(name, rig, count);
    }

    private void onDisk(HeldOrders orders, int count) throws Exception {
        String name = "on disk: " + count;
        figures.add(name + ": orders/s", hold(orders.flow, count));
        orders.awaitOrders(count);
        figures.add(
                name + ": files MB",
                Long.parseLong(orders.join.localState().getOrDefault("left.disk.bytes", "")) / MEGABYTE);
        pay(name, orders.flow, count);
        figures.add(name + ": heap MB", orders.stopAndMeasureHeap() / MEGABYTE);
        restart(name, orders, count);
    }

    /** Sends orders, and returns their rate. The last few of each batch are paid at once, which shows that all have been joined. */
    private double hold(Rig rig, int count) throws Exception {
        long nanos = 0;
        for (int start = 0; start < count; start += BATCH) {
            int[] last = IntStream.range(start + BATCH - 100, start + BATCH).toArray();
            List<SerializedFlowFile> input =
                    new ArrayList<>(new OrdersAndPayments(start, BATCH, Encoding.JSON).flowFiles("left", FILE));
            input.addAll(json.payments(last, 2_000, FILE));
            nanos += pair(rig, input, last);
        }
        return count * 1e9 / nanos;
    }

    /** First the oldest orders in turn, and then others from all over the window. */
    private void pay(String name, Rig rig, int held) throws Exception {
        List<Double> inOrder = new ArrayList<>();
        List<Double> scattered = new ArrayList<>();
        for (int pass = 0; pass < 2 * PASSES; pass++) {
            int[] ids = pass < PASSES
                    ? IntStream.range(pass * PAYMENTS, (pass + 1) * PAYMENTS).toArray()
                    : new Random(pass).ints(0, held).distinct().limit(PAYMENTS).toArray();
            long nanos = pair(rig, json.payments(ids, HOUR, FILE), ids);
            (pass < PASSES ? inOrder : scattered).add(PAYMENTS * 1e9 / nanos);
        }
        figures.add(name + ": pairs/s in order", inOrder);
        figures.add(name + ": pairs/s scattered", scattered);
    }

    private long pair(Rig rig, List<SerializedFlowFile> input, int[] ids) throws Exception {
        Rig.Run run = rig.run(input, ids.length, Duration.ZERO);
        json.checkPairs(run.output(), ids);
        return run.nanos().getFirst();
    }

    /** A restart has ended when the first payments have found their orders. */
    private void restart(String name, HeldOrders orders, int held) throws Exception {
        int[] ids = IntStream.range(held / 2, held / 2 + 100).toArray();
        orders.stop();
        orders.queue(json.payments(ids, 2_000, FILE));
        long start = System.nanoTime();
        orders.joinAll();
        figures.add(name + ": restart ms", (System.nanoTime() - start) / 1e6);
        json.checkPairs(orders.flow.run(List.of(), ids.length, Duration.ZERO).output(), ids);
    }
}
