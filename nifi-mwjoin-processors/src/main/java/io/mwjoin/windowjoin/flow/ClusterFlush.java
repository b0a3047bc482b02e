package io.mwjoin.windowjoin.flow;

import io.mwjoin.clock.TimeService;
import io.mwjoin.nifi.Queues;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.exchange.ClusterState;
import io.mwjoin.windowjoin.exchange.Coordinator;
import io.mwjoin.windowjoin.input.FlushMarker;
import io.mwjoin.windowjoin.input.QueuePosition;
import io.mwjoin.windowjoin.input.QueuedInputs;
import io.mwjoin.windowjoin.trigger.Loop;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.jspecify.annotations.Nullable;

/**
 * A sender's part in the flushes of a cluster. A flush has these steps:
 *
 * <ol>
 *   <li>Each node reports {@code clearUntil}, the position of its first marker, and none sends beyond the earliest.
 *   <li>The marker's node starts the flush, once it has sent the marker's own records.
 *   <li>A node has {@code ended} when it has sent all input from before the marker.
 *   <li>The flush is {@code sealed} in {@link ClusterState} when all nodes have ended.
 *   <li>A node has {@code flushed}, in {@link ClusterIntake}, when it has joined all that was sent to its partitions.
 *   <li>When all partitions are flushed, the next {@code batch} starts and the marker goes.
 * </ol>
 */
final class ClusterFlush {
    /** A FlowFile gets its queue date a little before it can be seen. */
    private static final Duration COMMIT_DELAY = Duration.ofMillis(500);

    /** Only the nodes that have reported are waited for, and they do not all start at the same moment. */
    private static final Duration BEFORE_SENDING = Duration.ofSeconds(2);

    private static final Duration BEFORE_ENDING = Duration.ofSeconds(10);

    private static final String MISSED =
            "Its batch was flushed while its node was away, so its partners have left the windows.";

    private final Coordinator coordinator;
    private final TimeService time;
    private final long startedAt;

    /** This node has no marker before it that is still to be flushed. */
    private QueuePosition clearUntil = QueuePosition.FIRST;

    private @Nullable String marker;

    /** The input up to it belongs to the present batch, on every node. */
    private QueuePosition limit = QueuePosition.FIRST;

    /** The flushes for which this node has sent all earlier input. Null until it has changed from what this node last reported. */
    private @Nullable Long ended;

    ClusterFlush(Coordinator coordinator, TimeService time) {
        this.coordinator = coordinator;
        this.time = time;
        this.startedAt = time.nanoTime();
    }

    String clearUntil() {
        return clearUntil.text();
    }

    @Nullable
    String marker() {
        return marker;
    }

    /** For how many flushes this node has sent all its input, in this run or an earlier one. */
    long ended(ClusterState cluster) {
        return ended == null ? reportedAsEnded(cluster) : ended;
    }

    private long reportedAsEnded(ClusterState cluster) {
        ClusterState.Node own = cluster.nodes().get(coordinator.nodeId());
        return own == null ? 0 : own.status().ended();
    }

    /** Looks at the queues, and takes the input that belongs to the present batch. */
    void fill(WindowJoinTrigger trigger, QueuedInputs inputs, ClusterState cluster) {
        QueuePosition seen = QueuePosition.lastAt(time.now().minus(COMMIT_DELAY));
        ClusterState.Flush flush = cluster.flush();
        limit = flush == null ? QueuePosition.LAST : position(flush.until());
        if (Objects.requireNonNull(trigger.configuration().flushWhen()).isSet()) {
            limit = Stream.concat(
                            coordinator.present(cluster).stream().map(node -> position(node.clearUntil())),
                            markers(cluster))
                    .reduce(hasRunFor(BEFORE_SENDING) ? limit : QueuePosition.FIRST, QueuePosition::orEarlier);
        }
        inputs.fill(limit);
        boolean seesInput = trigger.loop() == Loop.OPEN;
        if (ended(cluster) < cluster.batch()) {
            QueuePosition flushed = position(cluster.flushedUntil());
            boolean anyMissed = inputs.refuseUpTo(flushed, MISSED);
            if (seesInput && !anyMissed && !flushed.isAfter(limit)) {
                ended = cluster.batch();
            }
        }
        inputs.takeRefused(trigger.session(), trigger::fail);
        FlowFile first = inputs.marker();
        if (seesInput) {
            clearUntil = first == null ? seen : QueuePosition.of(first);
            marker = first == null ? null : clearUntil.text();
        }
        if (first != null && !QueuePosition.isKnown(first)) {
            // It gets its position when it is first seen, so that it cannot take in input that comes later.
            FlushMarker markers = new FlushMarker(trigger, inputs);
            Queues.take(trigger.session(), List.of(first))
                    .forEach(queued -> trigger.session().transfer(markers.keepPosition(queued)));
        }
    }

    private Stream<QueuePosition> markers(ClusterState cluster) {
        return coordinator.markers(cluster).stream()
                .map(ClusterFlush::position)
                .filter(position -> position.isAfter(position(cluster.flushedUntil())));
    }

    /** Whether all input up to a marker may be sent. Its flush starts only once its own records have gone. */
    boolean isDue(ClusterState cluster) {
        return cluster.flush() != null || markers(cluster).anyMatch(limit::equals);
    }

    private static QueuePosition position(String text) {
        return QueuePosition.parse(text).orElse(QueuePosition.FIRST);
    }

    private boolean hasRunFor(Duration duration) {
        return time.nanoTime() - startedAt >= duration.toNanos();
    }

    /** Whether the node has to wait for the next batch. */
    boolean hasEnded(ClusterState cluster) {
        ClusterState.Flush flush = cluster.flush();
        return flush != null && (flush.sealed() || reportedAsEnded(cluster) > cluster.batch());
    }

    /** Notes whether all is sent and committed. An offload can bring more input to a node that had ended. */
    void noteProgress(ClusterState cluster, boolean allSent) {
        ClusterState.Flush flush = cluster.flush();
        if (flush == null || flush.sealed()) {
            return;
        }
        if (!allSent) {
            ended = Math.min(ended(cluster), cluster.batch());
        } else if (limit.equals(position(flush.until())) && hasRunFor(BEFORE_ENDING)) {
            ended = cluster.batch() + 1;
        }
    }

    /** Takes a marker that has no records left to its next step. It stays until its flush is done, so that Clear State cannot lose that. */
    void advance(WindowJoinTrigger trigger, QueuedInputs inputs, ClusterState cluster) throws IOException {
        FlowFile bare = inputs.bareMarker();
        if (bare == null || !inputs.isMarker(bare)) {
            return;
        }
        FlushMarker markers = new FlushMarker(trigger, inputs);
        QueuePosition position = QueuePosition.of(bare);
        if (bare.getAttribute(WindowJoinRoutes.FLUSH_POSITION) == null) {
            // Without the attribute, a move to another node would make it ask for a second flush.
            inputs.takeBareMarker(trigger.session());
            trigger.session().transfer(markers.keepPosition(bare));
        } else if (!position.isAfter(position(cluster.flushedUntil()))) {
            markers.take();
        } else if (!position.isAfter(limit) && goesFirst(position, cluster)) {
            coordinator.update(cluster, state -> goesFirst(position, state) ? state.withFlush(position.text()) : state);
        }
    }

    /** A node that was away can bring a marker that is earlier than the flush which is under way. */
    private static boolean goesFirst(QueuePosition position, ClusterState cluster) {
        ClusterState.Flush flush = cluster.flush();
        return position.isAfter(position(cluster.flushedUntil()))
                && (flush == null || (!flush.sealed() && position(flush.until()).isAfter(position)));
    }
}
