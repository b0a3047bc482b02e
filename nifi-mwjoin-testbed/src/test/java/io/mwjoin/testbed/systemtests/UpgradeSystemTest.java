package io.mwjoin.testbed.systemtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Database;
import io.mwjoin.harness.Eventually;
import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.FolderFlow.Format;
import io.mwjoin.testbed.nifi.NifiClient;
import io.mwjoin.testbed.nifi.NifiCluster;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.processors.SerializedFlowFile;
import io.mwjoin.testbed.support.Needs;
import io.mwjoin.testbed.support.Servers;
import io.mwjoin.testbed.support.Software;
import io.mwjoin.testbed.system.ChildProcess;
import io.mwjoin.testbed.system.Project;
import io.mwjoin.testbed.workload.OrdersAndPayments;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Flows that run under a release, with its {@code wait} and {@code window} FlowFiles queued, go on under this build, and then take the
 * changelog's steps. It builds the release from Git.
 */
@Needs(Software.GIT)
class UpgradeSystemTest {
    private static final OrdersAndPayments STREAM = new OrdersAndPayments(0, 20_000);
    private static final Map<String, String> COMMITS = Map.of("0.1.0", "1e517b3", "0.2.0", "a5a32c5");

    /** The files before the upgrade: six of orders, and the payments for the first four. */
    private static final List<Integer> EARLY_FILES = List.of(0, 1, 2, 3, 4, 5, 6, 7, 8, 10);

    @TempDir
    static Path folder;

    private final Database shop = Servers.database(Servers.embeddedDatabase())
            .sql("CREATE TABLE customer (id INT PRIMARY KEY, name TEXT);\nINSERT INTO customer VALUES (1, 'Ann')");
    private final List<SerializedFlowFile> files = STREAM.flowFiles(2_000);
    private List<NifiServer> nodes;

    /** Each processor in a flow of its own. */
    private record Joins(FolderFlow table, FlowProcessor tableJoin, FolderFlow window, FlowProcessor windowJoin) {
        List<String> versions() {
            return Stream.of(tableJoin, windowJoin)
                    .map(join -> join.entity().at("/component/bundle/version").asText())
                    .toList();
        }
    }

    UpgradeSystemTest() throws Exception {}

    @ParameterizedTest
    @ValueSource(strings = {"0.1.0", "0.2.0"})
    void onOneNode(String version) throws Exception {
        try (NifiServer nifi = NifiServer.launchFresh(1024)) {
            Path released = release(version);
            nifi.awaitProcessor("GetFile").install(released);
            nodes = List.of(nifi.awaitReady());
            nothingIsLostOrRepeated(version, nifi::awaitReady);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.1.0", "0.2.0"})
    void onACluster(String version) throws Exception {
        try (NifiCluster cluster = new NifiCluster(2, 768, release(version)).awaitReady()) {
            nodes = cluster.nodes();
            nothingIsLostOrRepeated(version, cluster::awaitReady);
        }
    }

    private void nothingIsLostOrRepeated(String version, Eventually.Check awaitReady) throws Exception {
        List<Joins> all = new ArrayList<>(List.of(create(Map.of(), Map.of())));
        if (!version.equals("0.1.0")) {
            all.add(create(Map.of("Content Format", "JSON"), Map.of("Content Format", "AVRO")));
        }
        for (Joins joins : all) {
            assertThat(joins.versions()).containsOnly(version);
            fillTheLoops(joins);
        }

        for (NifiServer node : nodes.reversed()) {
            node.process().stop();
        }
        for (NifiServer node : nodes) {
            Files.delete(
                    node.home().resolve("extensions").resolve(release(version).getFileName()));
            node.install(Project.nar());
            node.launch();
        }
        awaitReady.run();

        shop.sql("INSERT INTO customer VALUES (2, 'Bob')");
        for (Joins joins : all) {
            assertThat(joins.versions())
                    .containsOnly(Project.nar().toString().replaceAll(".*-nar-|\\.nar$", ""))
                    .doesNotContain(version);
            goOnUntouched(joins);
            takeTheChangelogsSteps(joins);
            finishExactly(joins);
        }
    }

    private Joins create(Map<String, String> tableFormat, Map<String, String> windowFormat) throws Exception {
        NifiClient nifi = nodes.getFirst().client();
        FolderFlow table = new FolderFlow(nifi, "table", Servers.address(shop), Format.JSON, Format.JSON);
        FolderFlow window = new FolderFlow(nifi, "window", null, Format.AVRO, Format.AVRO);
        for (FolderFlow flow : List.of(table, window)) {
            // Each node gets an inbox of its own.
            for (NifiServer node : nodes) {
                Files.createDirectories(node.home().resolve(flow.group.id()));
            }
            flow.source.set(Map.of("Input Directory", flow.group.id()));
        }
        return new Joins(
                table,
                table.join(Map.of("customer", "/customer_id", "Late Row Wait", "1 hour"))
                        .set(tableFormat),
                window,
                window.windowJoin(OrdersAndPayments.PROPERTIES)
                        .set(Map.of("Idle Timeout", "1 hour"))
                        .set(windowFormat));
    }

    private void fillTheLoops(Joins joins) throws Exception {
        // The releases need their input in order.
        joins.window.queue("input").firstInFirstOut();
        joins.table.group.start();
        joins.window.group.start();
        for (int node = 0; node < nodes.size(); node++) {
            String sales = "[" + OnShopFlow.sales(1, 2).replace("\n", ",") + "]";
            send(joins.table, node, new SerializedFlowFile("sales", sales.getBytes(StandardCharsets.UTF_8)));
        }
        // A release joins only what one node gets, so orders and their payments go to the same.
        for (int file : EARLY_FILES) {
            send(joins.window, file / 2, files.get(file));
        }
        awaitPairs(joins, 8_000);
        Eventually.holds(() -> {
            assertThat(joins.table.output("success")).hasSameSizeAs(nodes);
            assertThat(joins.table.queue("wait").size()).isEqualTo(nodes.size());
            assertThat(joins.window.queue("window").size()).isGreaterThanOrEqualTo(nodes.size());
            assertThat(joins.window.queue("input").size()).isZero();
        });
        for (NifiServer node : nodes) {
            Flows.awaitSavedAsRunning(node, joins.tableJoin);
            Flows.awaitSavedAsRunning(node, joins.windowJoin);
        }
    }

    private void goOnUntouched(Joins joins) throws Exception {
        assertThat(joins.windowJoin
                        .entity()
                        .at("/component/config/properties/Cluster Routing")
                        .asText())
                .isEqualTo("NONE");
        send(joins.window, 4, files.get(9));
        awaitPairs(joins, 10_000);
        Flows.awaitDrained(joins.table);
        assertThat(Flows.rows(joins.table.output("success"), OnShopFlow.SALE_AND_NAME))
                .containsExactlyInAnyOrderElementsOf(nodes.stream()
                        .flatMap(node -> Stream.of(List.of("0", "Ann"), List.of("1", "Bob")))
                        .toList());
    }

    private static void takeTheChangelogsSteps(Joins joins) throws Exception {
        joins.table.group.stop();
        joins.window.group.stop();
        joins.tableJoin.set(unset("Cache Expiration", "Missing Key Expiration"));
        joins.windowJoin
                .set(unset("Allowed Lateness"))
                .set(Map.of("Cluster Routing", "BY_KEY", "Flush When", "${filename:startsWith('end')}"));
        joins.window.queue("window").balanceByPartition().configure(Map.of("backPressureDataSizeThreshold", "11 GB"));
        joins.table.group.start();
        joins.window.group.start();
    }

    private static Map<String, String> unset(String... properties) {
        Map<String, String> nulls = new HashMap<>();
        Stream.of(properties).forEach(property -> nulls.put(property, null));
        return nulls;
    }

    private void finishExactly(Joins joins) throws Exception {
        for (String name : List.of("Anna", "Anne")) {
            joins.table.clear("success");
            shop.sql("UPDATE customer SET name = '%s' WHERE id = 1".formatted(name));
            send(
                    joins.table,
                    0,
                    new SerializedFlowFile("sale", OnShopFlow.sales(1).getBytes(StandardCharsets.UTF_8)));
            Flows.awaitDrained(joins.table);
            assertThat(joins.table.output("success"))
                    .singleElement()
                    .satisfies(file -> assertThat(file).content().contains(name));
        }
        // The last first, and payments never to the node of their orders.
        for (int file = files.size() - 1; file > EARLY_FILES.getLast(); file--) {
            send(joins.window, file / 2 + file % 2, files.get(file));
        }
        awaitPairs(joins, STREAM.orders());
        send(joins.window, 0, new SerializedFlowFile("end", new byte[0]));

        Eventually.holds(() -> STREAM.checkUnpaid(joins.window.contents("unmatched")));
        STREAM.checkPairs(joins.window.contents("success"));
        assertThat(List.of(joins.window.output("late"), joins.window.output("failure")))
                .allMatch(List::isEmpty);
        assertThat(List.of(joins.tableJoin.bulletins(), joins.windowJoin.bulletins()))
                .allMatch(List::isEmpty);
    }

    private static void awaitPairs(Joins joins, int orders) throws Exception {
        Eventually.holds(() -> {
            assertThat(joins.window.queue("success").size()).isZero();
            new OrdersAndPayments(0, orders).checkPairs(joins.window.contents("success"));
        });
    }

    private void send(FolderFlow flow, int turn, SerializedFlowFile file) throws Exception {
        NifiServer node = nodes.get(turn % nodes.size());
        node.drop(flow.group.id(), file);
        Eventually.holds(() -> assertThat(node.home().resolve(flow.group.id())).isEmptyDirectory());
    }

    private static Path release(String version) throws Exception {
        Path checkout = Files.createDirectories(folder.resolve(version));
        Path nar = checkout.resolve("nifi-mwjoin-nar/target/nifi-mwjoin-nar-" + version + ".nar");
        if (!Files.exists(nar)) {
            String script = "git -C \"$0\" archive %s | tar -x && bin/build".formatted(COMMITS.get(version));
            new ChildProcess(
                            "build",
                            List.of("bash", "-c", script, Project.root().toString()),
                            checkout,
                            checkout.resolve("build.log"))
                    .awaitSuccess();
        }
        return nar;
    }
}
