package io.mwjoin.testbed.nifi;

import com.fasterxml.jackson.databind.JsonNode;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.system.Project;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Nodes on loopback. The first runs ZooKeeper, and so has to stay. */
public final class NifiCluster implements AutoCloseable {
    private final List<NifiServer> nodes = new ArrayList<>();
    private final int zooKeeper = Machine.freePort();
    private final String sensitivePropertiesKey = UUID.randomUUID().toString();
    private final int firstNodes;
    private final int heapMegabytes;
    private final Path nar;
    private final String[] jvmOptions;

    public NifiCluster(int size, int heapMegabytes, String... jvmOptions) throws IOException {
        this(size, heapMegabytes, Project.nar(), jvmOptions);
    }

    public NifiCluster(int size, int heapMegabytes, Path nar, String... jvmOptions) throws IOException {
        this.nar = nar;
        this.firstNodes = size;
        this.heapMegabytes = heapMegabytes;
        this.jvmOptions = jvmOptions;
        for (int node = 0; node < size; node++) {
            add();
        }
    }

    /** Launches a further node. Call {@link #awaitReady} before using it. */
    public NifiServer add() throws IOException {
        NifiServer node = new NifiServer(heapMegabytes, properties(nodes.isEmpty()), nar, jvmOptions);
        Files.write(
                node.home().resolve("conf/zookeeper.properties"),
                List.of(
                        "tickTime=2000",
                        "dataDir=./state/zookeeper",
                        "clientPort=" + zooKeeper,
                        "clientPortAddress=" + Machine.LOOPBACK,
                        "admin.enableServer=false"));
        nodes.add(node);
        node.launch();
        return node;
    }

    private Map<String, String> properties(boolean runsZooKeeper) throws IOException {
        return Map.ofEntries(
                Map.entry("nifi.cluster.is.node", "true"),
                Map.entry("nifi.sensitive.props.key", sensitivePropertiesKey),
                Map.entry("nifi.cluster.protocol.is.secure", "false"),
                Map.entry("nifi.cluster.protocol.heartbeat.interval", "2 sec"),
                Map.entry("nifi.cluster.protocol.heartbeat.missable.max", "30"),
                Map.entry("nifi.cluster.node.address", Machine.LOOPBACK),
                Map.entry("nifi.cluster.node.protocol.port", Integer.toString(Machine.freePort())),
                Map.entry("nifi.cluster.node.read.timeout", "60 sec"),
                Map.entry("nifi.cluster.load.balance.host", Machine.LOOPBACK),
                Map.entry("nifi.cluster.load.balance.port", Integer.toString(Machine.freePort())),
                Map.entry("nifi.cluster.flow.election.max.candidates", Integer.toString(firstNodes)),
                Map.entry("nifi.zookeeper.connect.string", Machine.LOOPBACK + ":" + zooKeeper),
                Map.entry("nifi.state.management.provider.cluster", "zookeeper-provider"),
                Map.entry("nifi.state.management.embedded.zookeeper.start", Boolean.toString(runsZooKeeper)),
                Map.entry("nifi.state.management.embedded.zookeeper.properties", "./conf/zookeeper.properties"));
    }

    public NifiCluster awaitReady() throws IOException, InterruptedException {
        for (NifiServer node : nodes) {
            awaitStatus(node, "CONNECTED");
            node.awaitReady();
        }
        return this;
    }

    public List<NifiServer> nodes() {
        return List.copyOf(nodes);
    }

    public NifiClient client() {
        return nodes.getFirst().client();
    }

    /** Its processors go on running, and its FlowFiles stay. */
    public void disconnect(NifiServer node) throws Exception {
        request(node, "DISCONNECTING");
        awaitStatus(node, "DISCONNECTED");
    }

    /** Takes a node out, as an operator would: its processors are terminated and its queues move to the others. */
    public void offload(NifiServer node) throws Exception {
        disconnect(node);
        long before = offloadsOf(node);
        request(node, "OFFLOADING");
        // A node that is very quick can keep the status OFFLOADING.
        node.process().awaitReady(() -> offloadsOf(node) > before);
    }

    private static long offloadsOf(NifiServer node) throws IOException {
        try (Stream<String> lines = Files.lines(node.log(), StandardCharsets.ISO_8859_1)) {
            return lines.filter(line -> line.contains("Node offloaded due to")).count();
        }
    }

    public void connect(NifiServer node) throws Exception {
        request(node, "CONNECTING");
        awaitStatus(node, "CONNECTED");
    }

    private void request(NifiServer node, String status) {
        String id = describe(node).get("nodeId").asText();
        peerOf(node).put("/controller/cluster/nodes/" + id, Map.of("node", Map.of("nodeId", id, "status", status)));
    }

    private void awaitStatus(NifiServer node, String status) throws IOException, InterruptedException {
        node.process().awaitReady(() -> describe(node).path("status").asText().equals(status));
    }

    /** A node that is not connected answers no question about the cluster. */
    private NifiClient peerOf(NifiServer node) {
        return nodes.stream()
                .filter(other -> !other.equals(node))
                .findFirst()
                .orElse(node)
                .client();
    }

    private JsonNode describe(NifiServer server) {
        for (JsonNode node : peerOf(server).get("/controller/cluster").at("/cluster/nodes")) {
            if (node.get("apiPort").asInt() == server.port()) {
                return node;
            }
        }
        return NifiClient.JSON.missingNode();
    }

    @Override
    public void close() {
        nodes.reversed().forEach(NifiServer::close);
    }
}
