package io.mwjoin.windowjoin.exchange;

import io.mwjoin.clock.TimeService;
import io.mwjoin.windowjoin.plan.Partitioner;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.components.state.StateManager;
import org.apache.nifi.components.state.StateMap;
import org.apache.nifi.controller.NodeTypeProvider;
import org.jspecify.annotations.Nullable;

/** This node's access to the {@link ClusterState}. Owned by whichever thread has the trigger. */
public final class Coordinator {
    /** The key of local state under which a node keeps its id. NiFi gives a processor no name that tells nodes apart. */
    public static final String NODE_ID = "node";

    private static final Duration HEARTBEAT = Duration.ofSeconds(2);
    private static final Duration SILENCE = Duration.ofSeconds(15);
    /** Whether a silent node without partitions was offloaded cannot be told. A flush waits this long for its input. */
    static final Duration ABSENCE = Duration.ofMinutes(5);

    private static final int MAX_ATTEMPTS = 5;
    private static final int MAX_CHANNELS = 24;
    private static final int MAX_SILENT_NODES = 32;

    private final StateManager states;
    private final NodeTypeProvider nifi;
    private final Partitioner partitioner;
    private final TimeService time;
    private final String nodeId;
    private final WaitTimers<String> beats;
    private long reportedAt;

    public Coordinator(StateManager states, NodeTypeProvider nifi, Partitioner partitioner, TimeService time)
            throws IOException {
        this.states = states;
        this.nifi = nifi;
        this.partitioner = partitioner;
        this.time = time;
        this.beats = new WaitTimers<>(time);
        this.reportedAt = time.nanoTime() - HEARTBEAT.toNanos();
        this.nodeId = Objects.requireNonNullElseGet(states.getState(Scope.LOCAL).get(NODE_ID), () -> UUID.randomUUID()
                .toString());
        states.setState(Map.of(NODE_ID, nodeId), Scope.LOCAL);
    }

    public String nodeId() {
        return nodeId;
    }

    /** While this is false, NiFi quietly answers with local state when it is asked for the cluster's. */
    public boolean isConnected() {
        return nifi.isClustered() && nifi.isConnected();
    }

    /** Null if there are no heads yet for the present rule, or the node is not connected. */
    public @Nullable ClusterState read() throws IOException {
        return change(cluster -> cluster);
    }

    /** Makes an epoch the cluster's, unless another node was quicker. Its heads have to be committed already. */
    public void establish(String epoch) throws IOException {
        change(cluster -> cluster == null ? ClusterState.start(epoch, partitioner) : cluster);
    }

    /** Changes the state, if it is still of that epoch. Null if that fails. */
    public @Nullable ClusterState update(ClusterState known, UnaryOperator<ClusterState> update) throws IOException {
        return change(
                cluster -> cluster == null || !cluster.epoch().equals(known.epoch()) ? null : update.apply(cluster));
    }

    private @Nullable ClusterState change(Function<@Nullable ClusterState, @Nullable ClusterState> change)
            throws IOException {
        for (int attempt = 0; attempt < MAX_ATTEMPTS && isConnected(); attempt++) {
            StateMap stored = states.getState(Scope.CLUSTER);
            ClusterState parsed = ClusterState.parse(stored.toMap());
            ClusterState before = parsed != null && parsed.rule().equals(partitioner.rule()) ? parsed : null;
            ClusterState after = change.apply(before);
            if (after == null
                    || (isConnected()
                            && (after.equals(before) || states.replace(stored, after.toMap(), Scope.CLUSTER)))) {
                return after;
            }
        }
        return null;
    }

    /** Tells the others what this node has committed, if there is news or it is time to. Null if that fails. */
    public @Nullable ClusterState report(
            ClusterState known,
            String clearUntil,
            ClusterState.Status status,
            Map<Integer, Long> generations,
            Map<String, List<Long>> channels)
            throws IOException {
        beats.track(known.nodes().entrySet().stream().map(Coordinator::beatOf).toList());
        ClusterState.Node own = known.nodes().get(nodeId);
        if (own != null
                && own.status().equals(status)
                && time.nanoTime() - reportedAt < HEARTBEAT.toNanos()
                && known.advanced(gone(known)).equals(known)) {
            return known;
        }
        Map<String, List<Long>> latest = new LinkedHashMap<>(channels);
        if (own != null) {
            own.channels().entrySet().stream()
                    .limit(MAX_CHANNELS)
                    .forEach(former -> latest.putIfAbsent(former.getKey(), former.getValue()));
        }
        ClusterState.Node report = new ClusterState.Node(
                nifi.getCurrentNode().orElse(""),
                own == null ? 0 : own.beat() + 1,
                clearUntil,
                status,
                generations,
                latest);
        ClusterState reported = update(known, cluster -> {
            Map<String, ClusterState.Node> nodes = new TreeMap<>(cluster.nodes());
            silent(cluster).stream().skip(MAX_SILENT_NODES).forEach(nodes::remove);
            nodes.put(nodeId, report);
            return cluster.with(nodes).advanced(gone(cluster));
        });
        reportedAt = reported == null ? reportedAt : time.nanoTime();
        return reported;
    }

    private static String beatOf(Map.Entry<String, ClusterState.Node> node) {
        return node.getKey() + "/" + node.getValue().beat();
    }

    /** The ids of the other nodes that have stopped reporting. */
    Set<String> silent(ClusterState cluster) {
        return cluster.nodes().entrySet().stream()
                .filter(node -> !node.getKey().equals(nodeId) && beats.hasLasted(beatOf(node), SILENCE))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    private Set<String> gone(ClusterState cluster) {
        Set<String> gone = new HashSet<>(silent(cluster));
        cluster.nodes().entrySet().stream()
                .filter(node ->
                        node.getValue().status().partitions().isEmpty() && !beats.hasLasted(beatOf(node), ABSENCE))
                .forEach(node -> gone.remove(node.getKey()));
        return gone;
    }

    /** The nodes that are not silent, this one among them. */
    public List<ClusterState.Node> present(ClusterState cluster) {
        Set<String> silent = silent(cluster);
        return cluster.nodes().entrySet().stream()
                .filter(node -> !silent.contains(node.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** The markers that the nodes have reported. That of a node which is away counts, unless the node has left for good. */
    public List<String> markers(ClusterState cluster) {
        Set<String> gone = gone(cluster);
        boolean allAttended =
                cluster.partitionsWithout((id, node) -> !gone.contains(id)).isEmpty();
        return cluster.nodes().entrySet().stream()
                .filter(node -> !allAttended || !gone.contains(node.getKey()))
                .flatMap(node -> Stream.ofNullable(node.getValue().status().marker()))
                .toList();
    }

    public List<ClusterState.Status> statuses(ClusterState cluster) {
        return present(cluster).stream().map(ClusterState.Node::status).toList();
    }
}
