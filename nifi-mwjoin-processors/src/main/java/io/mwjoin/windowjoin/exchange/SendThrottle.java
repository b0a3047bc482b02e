package io.mwjoin.windowjoin.exchange;

import io.mwjoin.windowjoin.entry.Side;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;

/**
 * Keeps the nodes abreast in time while they send a backlog. A node that ran ahead would fill the windows with later
 * records, and make those of the slower nodes late.
 */
public final class SendThrottle {
    /** A node may be this many triggers ahead, so that it need not wait for the others' reports. */
    private static final int LEAD = 2;

    /** For each side that has input left, the times of its latest triggers' last rounds. */
    private final Map<Side, Deque<Long>> recent = new EnumMap<>(Side.class);

    public boolean allows(Side side, List<ClusterState.Status> nodes) {
        Deque<Long> times = recent.get(side);
        return nodes.stream().noneMatch(node -> node.saturated().contains(side) || node.heldBack() == side)
                && (times == null
                        || times.size() < LEAD
                        || nodes.stream()
                                .allMatch(node ->
                                        Collections.min(times) <= node.backlog().getOrDefault(side, Long.MAX_VALUE)));
    }

    /**
     * Whether a node that has none of this side's records should stop waiting for them. Its own keys may just be rare on
     * that side, so it asks how far the senders have come. If another node waits for the opposite side, neither would ever get any.
     */
    public static boolean hasPassed(Side side, long time, List<ClusterState.Status> nodes, boolean flushing) {
        return nodes.stream().anyMatch(node -> node.heldBack() == side)
                || (nodes.stream().noneMatch(ClusterState.Status::blocked)
                        && nodes.stream()
                                .flatMap(
                                        node -> Stream.ofNullable(node.backlog().get(side)))
                                .min(Long::compare)
                                .map(sent -> sent >= time)
                                .orElse(flushing));
    }

    /** Notes the pieces that a trigger has sent, and whether it has left input of that side. */
    public void note(Side side, List<FlowFile> pieces, boolean moreIsQueued) {
        if (!moreIsQueued) {
            recent.remove(side);
            return;
        }
        Deque<Long> times = recent.computeIfAbsent(side, unused -> new ArrayDeque<>());
        if (!pieces.isEmpty()) {
            times.add(Piece.of(pieces.getLast()).time());
        }
        if (times.size() > LEAD) {
            times.remove();
        }
    }

    /** For each side that has input left, the time that it has reached. */
    public Map<Side, Long> backlog() {
        return recent.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        side -> Objects.requireNonNullElse(side.getValue().peekLast(), Long.MIN_VALUE)));
    }
}
