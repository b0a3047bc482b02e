package io.mwjoin.windowjoin.exchange;

import io.mwjoin.clock.TimeService;
import io.mwjoin.windowjoin.state.JoinState;
import io.mwjoin.windowjoin.state.StateLog;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/** The partitions whose windows are in this node's heap. The heap is only a cache of their FlowFiles. */
public final class OwnedPartitions {
    /** When a node comes or goes, NiFi hides all FlowFiles for a moment, even those that stay. */
    private static final Duration REBALANCING = Duration.ofSeconds(3);

    /** A partition has gone to another node, or has been there. The windows have to be read again. */
    public static final class Moved extends RuntimeException {}

    private final SortedMap<Integer, Partition> owned = new TreeMap<>();
    private final ExchangeWarnings warnings;
    private final WaitTimers<Integer> missing;

    public OwnedPartitions(ExchangeWarnings warnings, TimeService time) {
        this.warnings = warnings;
        this.missing = new WaitTimers<>(time);
    }

    /**
     * Whether all their FlowFiles are here. Nothing in the windows may change otherwise.
     *
     * @throws Moved if they will not come back as they were
     */
    public boolean areIntact(LoopContents contents) {
        List<Integer> incomplete = new ArrayList<>();
        owned.forEach((number, partition) -> {
            QueuedPartition queued = contents.partitions().get(number);
            if (queued != null && queued.generation() > partition.generation()) {
                warnings.noteMove();
                throw new Moved();
            }
            if (queued == null || queued.generation() < partition.generation() || !queued.isComplete()) {
                incomplete.add(number);
            }
        });
        if (!missing.track(incomplete).thatHaveLasted(REBALANCING).isEmpty()) {
            warnings.noteMove();
            throw new Moved();
        }
        return incomplete.isEmpty();
    }

    /** The further partitions that can be taken on. A head that is older than one which a node has had is a copy. */
    public List<QueuedPartition> arrived(LoopContents contents, ClusterState cluster) {
        return contents.partitions().values().stream()
                .filter(queued -> !owned.containsKey(queued.number())
                        && queued.isComplete()
                        && queued.generation() >= cluster.generationOf(queued.number()))
                .toList();
    }

    /** Takes a partition on, and returns the log that its records have to be restored into. {@code holder} has its head. */
    public StateLog adopt(QueuedPartition queued, ProcessSession holder, JoinState state) throws IOException {
        Partition partition = new Partition(queued, holder, state.newLog());
        owned.put(queued.number(), partition);
        return partition.log();
    }

    public List<QueuedPartition> queued(LoopContents contents) {
        return contents.partitions().values().stream()
                .filter(queued -> owned.containsKey(queued.number()))
                .toList();
    }

    /** The FlowFiles that a commit for these partitions may need, apart from their current parts. */
    public static Stream<FlowFile> flowFilesOf(List<QueuedPartition> partitions) {
        return partitions.stream().flatMap(queued -> Stream.of(
                        Stream.of(queued.head()),
                        queued.outdated().stream(),
                        queued.pieces().stream().map(Piece::flowFile))
                .flatMap(Function.identity()));
    }

    /** What is left over from moves and crashes: outdated heads and parts, and copies of pieces that are joined. */
    public List<FlowFile> leftovers(LoopContents contents) {
        return queued(contents).stream()
                .flatMap(queued -> Stream.concat(
                        queued.outdated().stream(),
                        queued.pieces().stream().filter(this::hasJoined).map(Piece::flowFile)))
                .toList();
    }

    boolean hasJoined(Piece piece) {
        return piece.end() <= get(piece.partition()).position(piece.channel());
    }

    public Partition get(int number) {
        return Objects.requireNonNull(owned.get(number));
    }

    public Set<Integer> numbers() {
        return Collections.unmodifiableSet(owned.keySet());
    }

    /** The number of flushes that all of them have had. */
    public long flushed() {
        return owned.values().stream().mapToLong(Partition::batch).min().orElse(Long.MAX_VALUE);
    }

    public void startBatch(long next) {
        owned.values().forEach(partition -> partition.startBatch(next));
    }

    public Map<Integer, Long> generations() {
        return owned.entrySet().stream().collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue()
                .generation()));
    }

    /** Writes the logs and the heads of those that have changed. {@code holder} has the heads. */
    public void store(
            JoinState state,
            ProcessSession session,
            ProcessSession holder,
            LoopContents contents,
            ClusterState cluster) {
        List<QueuedPartition> changed = queued(contents).stream()
                .filter(queued -> get(queued.number()).startCommit(cluster.epoch()))
                .toList();
        state.store(session);
        for (QueuedPartition queued : changed) {
            holder.migrate(session, List.of(queued.head()));
            get(queued.number()).writeHead(session, queued.head(), cluster);
        }
    }
}
