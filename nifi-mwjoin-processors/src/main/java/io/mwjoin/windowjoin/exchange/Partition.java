package io.mwjoin.windowjoin.exchange;

import com.fasterxml.jackson.core.JacksonException;
import io.mwjoin.record.ConfigurationException;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.state.StateLog;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/**
 * A partition whose windows are in this node's heap. Its <em>head</em> is the one FlowFile that every commit for it has to take
 * and rewrite, so no two nodes can both go on with it.
 */
public final class Partition {
    /** The channels of earlier starts are remembered for a while, in case a copy of one of their pieces comes. */
    private static final int FORMER_CHANNELS = 64;

    /**
     * A head's content.
     *
     * @param batch how many flushes the partition has had
     * @param positions for each channel, the number below which its records are joined. The latest channel is last
     */
    record Progress(long batch, Map<String, Long> positions) {}

    private final int number;
    private final StateLog log;
    private final SequencedMap<String, Long> positions;
    private long generation;
    private long batch;
    private boolean changed = true;

    Partition(QueuedPartition queued, ProcessSession session, StateLog log) throws IOException {
        Progress progress;
        try (InputStream in = session.read(queued.head())) {
            progress = ClusterState.JSON.readValue(in, Progress.class);
        } catch (JacksonException e) {
            throw new ConfigurationException(
                    "The head of partition %d cannot be read. Connect window straight back to the processor, stop the processor, and clear its state."
                            .formatted(queued.number()));
        }
        this.number = queued.number();
        this.generation = queued.generation();
        this.log = log;
        this.positions = new LinkedHashMap<>(progress.positions);
        this.batch = progress.batch;
    }

    /** Puts the heads of a new epoch on the loop. */
    public static void createHeads(ProcessSession session, String epoch, int partitions) {
        for (int number = 0; number < partitions; number++) {
            write(session, session.create(), new Progress(0, Map.of()), ExchangeAttributes.of(epoch, number));
        }
    }

    public StateLog log() {
        return log;
    }

    public long batch() {
        return batch;
    }

    long generation() {
        return generation;
    }

    public long position(String channel) {
        return positions.getOrDefault(channel, 0L);
    }

    public void advance(String channel, long position) {
        positions.putLast(channel, position);
        changed = true;
    }

    void startBatch(long next) {
        batch = next;
        changed = true;
    }

    /** Call it before the log is written. Returns whether the head has to be written too. */
    boolean startCommit(String epoch) {
        boolean anyChange = changed || log.isChanged();
        changed = false;
        if (anyChange) {
            generation++;
            log.label(labels(epoch));
        }
        return anyChange;
    }

    private Map<String, String> labels(String epoch) {
        Map<String, String> labels = ExchangeAttributes.of(epoch, number);
        labels.put(ExchangeAttributes.GENERATION, Long.toString(generation));
        return labels;
    }

    void writeHead(ProcessSession session, FlowFile head, ClusterState cluster) {
        Set<String> current = cluster.channels().keySet();
        List.copyOf(positions.reversed().keySet()).stream()
                .filter(channel -> !current.contains(channel))
                .skip(FORMER_CHANNELS)
                .forEach(positions::remove);
        Map<String, String> attributes = labels(cluster.epoch());
        attributes.put(WindowJoinRoutes.LOG, log.id());
        attributes.put(WindowJoinRoutes.PARTS, log.partNumbers());
        write(session, head, new Progress(batch, positions), attributes);
    }

    private static void write(
            ProcessSession session, FlowFile head, Progress progress, Map<String, String> attributes) {
        FlowFile written = session.write(head, out -> out.write(ClusterState.JSON.writeValueAsBytes(progress)));
        session.transfer(session.putAllAttributes(written, attributes), WindowJoinRoutes.WINDOW);
    }
}
