package io.mwjoin.windowjoin.exchange;

import io.mwjoin.clock.TimeService;
import io.mwjoin.nifi.Bulletins;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Says what the exchange is waiting for, once that has taken longer than a move between nodes should. */
public final class ExchangeWarnings {
    private static final Duration QUIET = Duration.ofSeconds(10);
    private static final String IF_LOST =
            " If it is set so and no node is away, FlowFiles of that connection were lost: stop the processor and clear its state.";

    /** A node that comes or goes causes one or two moves. More, each soon after the last, come of balancing by something else. */
    private static final int MOVES_IN_A_ROW = 4;

    private static final Duration SOON = Duration.ofSeconds(20);

    private final Bulletins bulletins;
    private final TimeService time;
    private final WaitTimers<Boolean> connected;
    private final WaitTimers<Set<Integer>> unattended;
    private int moves;
    private long movedAt;

    public ExchangeWarnings(Bulletins bulletins, TimeService time) {
        this.bulletins = bulletins;
        this.time = time;
        this.connected = new WaitTimers<>(time);
        this.unattended = new WaitTimers<>(time);
    }

    public void checkConnection(Coordinator coordinator) {
        if (connected.track(List.of(coordinator.isConnected())).hasLasted(false, QUIET)) {
            bulletins.warn(
                    "This node is not connected to the cluster, so its input and its partitions wait. Connect it, or offload it.");
        }
    }

    void noteMove() {
        moves = time.nanoTime() - movedAt < SOON.toNanos() ? moves + 1 : 1;
        movedAt = time.nanoTime();
        if (moves >= MOVES_IN_A_ROW) {
            bulletins.warn("Partitions keep moving between the nodes, so their records wait. "
                    + WindowJoinRoutes.BALANCE_THE_LOOP);
        }
    }

    /** {@code stranded} are the partitions of which this node has some FlowFiles, but not all. */
    public void checkPartitions(Coordinator coordinator, ClusterState cluster, Set<Integer> stranded, Inbox inbox) {
        Set<String> silent = coordinator.silent(cluster);
        for (String id : silent) {
            ClusterState.Node node = Objects.requireNonNull(cluster.nodes().get(id));
            Set<Integer> its = cluster.partitionsWithout((other, unused) -> !silent.contains(other));
            its.retainAll(node.status().partitions());
            if (!its.isEmpty()) {
                bulletins.warn(
                        "away " + id,
                        "The node %s is away, so its %s. They go on when it is back, or has been offloaded."
                                .formatted(node.host(), waiting(its)));
            } else if (node.status().partitions().isEmpty() && cluster.flush() != null) {
                bulletins.warn(
                        "The node %s is away, and may have input. The flush waits for it, for %d minutes at most. After that, its earlier input goes to failure when it is back."
                                .formatted(node.host(), Coordinator.ABSENCE.toMinutes()));
            }
        }
        Set<Integer> lost = cluster.partitionsWithout((id, node) -> true);
        lost.addAll(stranded);
        // While partitions are being restored, the set keeps changing.
        if (unattended.track(List.of(lost)).hasLasted(lost, QUIET) && !lost.isEmpty()) {
            bulletins.warn(
                    "stranded",
                    "The %s, because their FlowFiles are not on one node. %s"
                                    .formatted(waiting(lost), WindowJoinRoutes.BALANCE_THE_LOOP)
                            + IF_LOST);
        }
        if (inbox.hasGivenUpWaiting()) {
            bulletins.warn(
                    "Records that were sent to this node's partitions have not arrived, so it reports no record as partnerless. "
                            + WindowJoinRoutes.BALANCE_THE_LOOP + IF_LOST);
        }
    }

    private static String waiting(Set<Integer> partitions) {
        return "partitions (%s) wait".formatted(StringUtils.join(partitions, ", "));
    }
}
