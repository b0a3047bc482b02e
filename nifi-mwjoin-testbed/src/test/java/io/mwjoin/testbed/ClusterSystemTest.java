package io.mwjoin.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Eventually;
import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.database.Product;
import io.mwjoin.testbed.network.TcpProxy;
import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.NifiCluster;
import io.mwjoin.testbed.workload.PaperTable;
import io.mwjoin.testbed.workload.SalesStream;
import io.mwjoin.testbed.workload.ZipfKeys;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Two real nodes. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterSystemTest {
    private static NifiCluster cluster;

    @BeforeAll
    static void startCluster() throws Exception {
        Servers.shared(Product.MYSQL);
        cluster = new NifiCluster(768).awaitReady();
    }

    @AfterAll
    static void stopCluster() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    @Soak
    @Order(1)
    void partitioningByAKeyRaisesItsHitRateOnEachNode() throws Exception {
        List<PaperTable> tables = List.of(new PaperTable("customer", 1_000_000), new PaperTable("product", 1_000_000));
        JdbcAddress database = Servers.shared(Product.MYSQL).newDatabase();
        try (Connection connection = database.connect()) {
            for (PaperTable table : tables) {
                table.create(connection);
            }
        }
        double spread = customerHitRate(database, tables, "ROUND_ROBIN");
        assertThat(customerHitRate(database, tables, "PARTITION_BY_ATTRIBUTE")).isGreaterThan(spread + 0.02);
    }

    private static double customerHitRate(JdbcAddress database, List<PaperTable> tables, String balancing)
            throws Exception {
        try (FolderFlow flow = Warehouse.flow(cluster.client(), database)) {
            flow.source.configure(Map.of("executionNode", "PRIMARY"));
            FlowProcessor previous = flow.source;
            if (!balancing.equals("ROUND_ROBIN")) {
                previous = flow.group
                        .processor(
                                FolderFlow.STANDARD + "PartitionRecord",
                                Map.of(
                                        "record-reader",
                                        flow.reader,
                                        "record-writer",
                                        flow.writer,
                                        "bucket",
                                        "substring(hash(/customer_id, 'MD5'), 0, 2)"))
                        .configure(Map.of("autoTerminatedRelationships", List.of("original", "failure")));
                flow.group.connect(flow.source, "success", previous);
            }
            FlowProcessor join = flow.join(
                    previous, Map.of("customer", "/customer_id", "product", "/product_id", "Memory Budget", "32 MB"));
            flow.queue("input")
                    .configure(Map.of("loadBalanceStrategy", balancing, "loadBalancePartitionAttribute", "bucket"));
            flow.group.start();

            Map<String, List<Long>> before = Map.of();
            for (int pass = 0; pass < 2; pass++) {
                before = figures(join);
                SalesStream sales = new SalesStream(tables, 1_000_000, 1, ZipfKeys.Placement.SCATTERED, pass);
                flow.send(sales, 100_000);
                Warehouse.awaitExactly(flow, sales);
                flow.clear("success");
                long records = 1_000_000L * (pass + 1);
                Eventually.holds(() -> assertThat(join.localStates("records").stream()
                                .mapToLong(Long::parseLong)
                                .sum())
                        .isEqualTo(records));
            }
            Map<String, List<Long>> gain = figures(join);
            for (Map.Entry<String, List<Long>> figure : before.entrySet()) {
                gain.compute(
                        figure.getKey(),
                        (name, now) -> List.of(
                                now.get(0) - figure.getValue().get(0),
                                now.get(1) - figure.getValue().get(1)));
            }
            System.out.printf("%s, by node: %s%n", balancing, gain);
            return IntStream.range(0, 2)
                    .mapToDouble(
                            node -> (double) gain.get("customer.cache.hits").get(node)
                                    / gain.get("records").get(node))
                    .average()
                    .orElseThrow();
        }
    }

    private static Map<String, List<Long>> figures(FlowProcessor join) {
        Map<String, List<Long>> figures = new TreeMap<>();
        for (String key : List.of(
                "records",
                "customer.cache.hits",
                "product.cache.hits",
                "customer.rows.fetched",
                "product.rows.fetched")) {
            figures.put(key, join.localStates(key).stream().map(Long::valueOf).toList());
        }
        return figures;
    }

    @Test
    @Order(2)
    void aNodeIsOffloadedAndStoppedInMidStream() throws Exception {
        JdbcAddress database = Warehouse.shared(Product.MYSQL);
        SalesStream sales = Warehouse.sales(200);
        try (TcpProxy proxy = new TcpProxy(database.port()).roundTrip(Duration.ofMillis(100))) {
            FolderFlow flow = Warehouse.flow(cluster.client(), database.via(proxy.port()));
            flow.source.configure(Map.of("executionNode", "PRIMARY"));
            FlowProcessor join = flow.join(Warehouse.joins("Cache Expiration", "0 secs", "Window Size", "1000"));
            flow.queue("input").configure(Map.of("loadBalanceStrategy", "ROUND_ROBIN"));
            flow.group.services("ENABLED");
            flow.send(sales, Warehouse.RECORDS_PER_FILE);
            flow.source.start();
            Eventually.holds(() -> assertThat(flow.unsent()).isZero());
            flow.source.stop();
            join.start();
            Eventually.holds(() ->
                    assertThat(flow.queue("success").sizeByNode()).hasSize(2).doesNotContainValue(0));
            assertThat(flow.queue("input").sizeByNode()).doesNotContainValue(0);

            cluster.offloadSecond();
            cluster.second.process().stop();
            proxy.roundTrip(Duration.ZERO);
            flow.group.start();

            Warehouse.awaitExactly(flow, sales);
        }
    }
}
