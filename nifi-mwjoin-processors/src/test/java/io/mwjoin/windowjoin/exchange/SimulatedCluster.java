package io.mwjoin.windowjoin.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Contents;
import io.mwjoin.harness.ManualTime;
import io.mwjoin.harness.WindowRunner;
import io.mwjoin.processors.WindowedStreamJoin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.components.state.StateManager;
import org.apache.nifi.state.MockStateManager;
import org.apache.nifi.util.MockFlowFile;

/**
 * Several nodes that run the processor on one clock, with the {@code window} loop balanced between them. As in NiFi,
 * a FlowFile takes a while to reach another node and can be overtaken, and it stays on its own while the other is away.
 */
final class SimulatedCluster implements AutoCloseable {
    static final Duration STEP = Duration.ofMillis(250);

    /** The connection's Load Balance Strategy. */
    enum Balance {
        BY_PARTITION,
        BY_ANOTHER_ATTRIBUTE,
        ROUND_ROBIN,
        SINGLE_NODE,
        NONE
    }

    final ManualTime time = new ManualTime();
    final AtomicLong ids = new AtomicLong();
    final StateManager state = new MockStateManager(new WindowedStreamJoin());

    /** The nodes among which NiFi balances. One that is dead or disconnected stays among them until it is offloaded. */
    final List<SimulatedNode> members = new ArrayList<>();

    int backPressure = 10_000;

    private final List<SimulatedNode> all = new ArrayList<>();
    private final Map<String, List<MockFlowFile>> outputs = new HashMap<>();
    private final Random random;
    private String properties = """
            Left Key = /k
            Right Key = /k
            Left Time = /t
            Right Time = /t
            Left Window = 10 secs
            Right Window = 0 secs
            Flush When = ${flush}
            """;
    private Balance balance = Balance.BY_PARTITION;
    private long queued;
    private long steps;

    SimulatedCluster(long seed) {
        this.random = new Random(seed);
    }

    String properties() {
        return properties;
    }

    /** Running nodes are restarted. */
    SimulatedCluster set(String more) throws IOException {
        properties += more + "\n";
        for (SimulatedNode node : members) {
            node.start();
        }
        return this;
    }

    SimulatedCluster start(int nodes) throws IOException {
        for (int node = 0; node < nodes; node++) {
            add();
        }
        return this;
    }

    SimulatedNode add() throws IOException {
        SimulatedNode node = new SimulatedNode(this);
        all.add(node);
        node.start();
        reconnect(node);
        return node;
    }

    /** Its processor is not told, and keeps what it has in its heap. */
    void offload(SimulatedNode node) {
        members.remove(node);
        node.connected = false;
        node.inputs.forEach(input -> anyMember().inputs.add(received(input)));
        node.inputs.clear();
        rebalance();
    }

    void reconnect(SimulatedNode node) {
        node.connected = true;
        if (!members.contains(node)) {
            members.add(node);
            rebalance();
        }
    }

    /** Some of the FlowFiles that it was sending have arrived, but it has not been told, and will send them again. */
    void kill(SimulatedNode node) {
        node.kill();
        node.outgoing.stream()
                .filter(transfer ->
                        transfer.target().isReachable() && transfer.target() != node && random.nextInt(3) == 0)
                .forEach(transfer -> transfer.target().loop.add(received(transfer.flowFile())));
    }

    void loseHead(int partition) {
        members.forEach(node -> node.loop.removeIf(
                flowFile -> LoopContents.isHead(flowFile) && ExchangeAttributes.partition(flowFile) == partition));
    }

    SimulatedCluster balance(Balance strategy) {
        balance = strategy;
        rebalance();
        return this;
    }

    private void rebalance() {
        for (SimulatedNode node : all) {
            List<MockFlowFile> flowFiles = new ArrayList<>(node.loop);
            node.outgoing.forEach(transfer -> flowFiles.add(transfer.flowFile()));
            node.loop.clear();
            node.outgoing.clear();
            flowFiles.forEach(flowFile -> send(node, flowFile, targetOf(node, flowFile)));
        }
    }

    private SimulatedNode targetOf(SimulatedNode source, MockFlowFile flowFile) {
        return switch (balance) {
            case BY_PARTITION -> memberFor(flowFile.getAttribute("mwjoin.partition"));
            case BY_ANOTHER_ATTRIBUTE -> memberFor(flowFile.getAttribute("mwjoin.window.log"));
            case ROUND_ROBIN -> anyMember();
            case SINGLE_NODE -> members.getFirst();
            case NONE -> members.contains(source) ? source : anyMember();
        };
    }

    private SimulatedNode memberFor(String value) {
        return members.get(Math.floorMod(Objects.hashCode(value), members.size()));
    }

    SimulatedNode anyMember() {
        return members.get(random.nextInt(members.size()));
    }

    private void send(SimulatedNode source, MockFlowFile flowFile, SimulatedNode target) {
        int delay = random.nextInt(random.nextInt(30) == 0 ? 16 : 3);
        source.outgoing.add(new SimulatedNode.Transfer(flowFile, target, time.nanoTime() + delay * STEP.toNanos()));
    }

    void transferred(SimulatedNode source, String relationship, MockFlowFile flowFile) {
        if (!relationship.equals("window")) {
            flowFiles(relationship).add(flowFile);
            return;
        }
        SimulatedNode target = targetOf(source, flowFile);
        if (target == source) {
            source.loop.add(flowFile);
        } else {
            send(source, flowFile, target);
        }
    }

    /** A FlowFile from another node has a new id, and no queue date. */
    MockFlowFile received(MockFlowFile sent) {
        MockFlowFile copy = new MockFlowFile(ids.getAndIncrement(), sent);
        copy.setLastEnqueuedDate(0);
        return copy;
    }

    void queue(SimulatedNode node, String side, String records) {
        queue(node, Map.of("join.side", side), Contents.strict(Contents.json(records)));
    }

    void queueMarker(SimulatedNode node) {
        queue(node, Map.of("flush", "true"), "");
    }

    void queue(SimulatedNode node, Map<String, String> attributes, String content) {
        time.pass(Duration.ofMillis(2));
        MockFlowFile flowFile = new MockFlowFile(ids.getAndIncrement());
        flowFile.putAttributes(attributes);
        flowFile.setData(content.getBytes(StandardCharsets.UTF_8));
        flowFile.setLastEnqueuedDate(time.now().toEpochMilli());
        flowFile.setEnqueuedIndex(queued++);
        node.inputs.add(flowFile);
    }

    /** Moves the clock, delivers what is due, and triggers each node. */
    void step() {
        time.pass(STEP);
        for (SimulatedNode node : all) {
            node.outgoing.removeIf(transfer -> {
                boolean arrives = node.isRunning()
                        && transfer.dueAt() <= time.nanoTime()
                        && (transfer.target() == node || transfer.target().isReachable());
                return arrives && transfer.target().loop.add(received(transfer.flowFile()));
            });
        }
        steps++;
        members.stream()
                .filter(node -> node.isRunning() && steps % node.stepsPerTrigger == 0)
                .forEach(node -> node.trigger(false));
    }

    SimulatedCluster passSeconds(int seconds) {
        for (long step = 0; step < Duration.ofSeconds(seconds).dividedBy(STEP); step++) {
            step();
        }
        return this;
    }

    /** Flushes through one node, and runs until no record is left on any. */
    SimulatedCluster drain() {
        queueMarker(anyMember());
        return awaitEmpty();
    }

    SimulatedCluster awaitEmpty() {
        for (int second = 0; second < 400 && !unfinished().isEmpty(); second++) {
            passSeconds(1);
        }
        assertThat(unfinished()).as("%s%n%s", bulletins(), clusterState()).isEmpty();
        return this;
    }

    /** The attributes of all FlowFiles but the heads. */
    private List<Map<String, String>> unfinished() {
        return all.stream()
                .flatMap(node -> Stream.of(
                        node.inputs.stream(),
                        node.loop.stream(),
                        node.outgoing.stream().map(SimulatedNode.Transfer::flowFile)))
                .flatMap(Function.identity())
                .filter(flowFile -> !LoopContents.isHead(flowFile))
                .map(MockFlowFile::getAttributes)
                .toList();
    }

    private Map<String, String> clusterState() {
        try {
            return state.getState(Scope.CLUSTER).toMap();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<MockFlowFile> flowFiles(String relationship) {
        return outputs.computeIfAbsent(relationship, name -> new ArrayList<>());
    }

    List<String> outcomes() {
        return WindowRunner.outcomes(this::flowFiles);
    }

    List<String> bulletins() {
        return all.stream().flatMap(node -> node.bulletins().stream()).toList();
    }

    @Override
    public void close() {
        all.forEach(SimulatedNode::kill);
    }
}
