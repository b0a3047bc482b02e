package io.mwjoin.testbed.nifi;

import com.fasterxml.jackson.databind.JsonNode;
import io.mwjoin.testbed.system.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

/** Two nodes on loopback. The first runs ZooKeeper, and so has to stay. */
public final class NifiCluster implements AutoCloseable {
    public final NifiServer first;
    public final NifiServer second;

    public NifiCluster(int heapMegabytes) throws IOException {
        int zooKeeper = Machine.freePort();
        first = new NifiServer(heapMegabytes, node(zooKeeper, true));
        second = new NifiServer(heapMegabytes, node(zooKeeper, false));
        Files.write(
                first.home().resolve("conf/zookeeper.properties"),
                List.of(
                        "tickTime=2000",
                        "dataDir=./state/zookeeper",
                        "clientPort=" + zooKeeper,
                        "clientPortAddress=" + Machine.LOOPBACK,
                        "admin.enableServer=false"));
        first.launch();
        second.launch();
    }

    private static Map<String, String> node(int zooKeeper, boolean runsZooKeeper) throws IOException {
        return Map.ofEntries(
                Map.entry("nifi.cluster.is.node", "true"),
                Map.entry("nifi.cluster.protocol.is.secure", "false"),
                Map.entry("nifi.cluster.protocol.heartbeat.interval", "2 sec"),
                Map.entry("nifi.cluster.protocol.heartbeat.missable.max", "30"),
                Map.entry("nifi.cluster.node.address", Machine.LOOPBACK),
                Map.entry("nifi.cluster.node.protocol.port", Integer.toString(Machine.freePort())),
                Map.entry("nifi.cluster.node.read.timeout", "60 sec"),
                Map.entry("nifi.cluster.load.balance.host", Machine.LOOPBACK),
                Map.entry("nifi.cluster.load.balance.port", Integer.toString(Machine.freePort())),
                Map.entry("nifi.cluster.flow.election.max.candidates", "2"),
                Map.entry("nifi.zookeeper.connect.string", Machine.LOOPBACK + ":" + zooKeeper),
                Map.entry("nifi.state.management.provider.cluster", "zookeeper-provider"),
                Map.entry("nifi.state.management.embedded.zookeeper.start", Boolean.toString(runsZooKeeper)),
                Map.entry("nifi.state.management.embedded.zookeeper.properties", "./conf/zookeeper.properties"));
    }

    public NifiCluster awaitReady() throws IOException, InterruptedException {
        first.process()
                .awaitReady(() ->
                        status(first).equals("CONNECTED") && status(second).equals("CONNECTED"));
        first.awaitReady();
        second.awaitReady();
        return this;
    }

    public NifiClient client() {
        return first.client();
    }

    /** Takes the second node out, as an operator would: its processors are terminated and its queues move over. */
    public void offloadSecond() throws Exception {
        change(second, "DISCONNECTING", "DISCONNECTED");
        change(second, "OFFLOADING", "OFFLOADED");
    }

    private void change(NifiServer server, String request, String outcome) throws Exception {
        String id = node(server).get("nodeId").asText();
        client().put("/controller/cluster/nodes/" + id, Map.of("node", Map.of("nodeId", id, "status", request)));
        first.process().awaitReady(() -> status(server).equals(outcome));
    }

    private String status(NifiServer server) {
        return node(server).path("status").asText();
    }

    private JsonNode node(NifiServer server) {
        for (JsonNode node : client().get("/controller/cluster").at("/cluster/nodes")) {
            if (node.get("apiPort").asInt() == server.port()) {
                return node;
            }
        }
        return NifiClient.JSON.missingNode();
    }

    @Override
    public void close() {
        second.close();
        first.close();
    }
}
