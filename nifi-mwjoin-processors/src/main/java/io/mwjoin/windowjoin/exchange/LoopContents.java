package io.mwjoin.windowjoin.exchange;

import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.nifi.flowfile.FlowFile;

/**
 * The {@code window} FlowFiles that are queued on this node, sorted by their attributes alone. Those of another epoch,
 * or of none, are <em>foreign</em>: their records have to be partitioned again.
 */
public record LoopContents(
        Map<Integer, QueuedPartition> partitions,
        List<FlowFile> foreignHeads,
        List<FlowFile> foreignParts,
        List<Piece> foreignPieces) {
    public static LoopContents of(Collection<FlowFile> flowFiles, String epoch) {
        LoopContents contents =
                new LoopContents(new TreeMap<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        QueuedPartition foreign =
                new QueuedPartition(-1, contents.foreignHeads, contents.foreignParts, contents.foreignPieces);
        for (FlowFile flowFile : flowFiles) {
            QueuedPartition target = epoch.equals(flowFile.getAttribute(ExchangeAttributes.EPOCH))
                    ? contents.partitions.computeIfAbsent(
                            ExchangeAttributes.partition(flowFile),
                            number -> new QueuedPartition(
                                    number, new ArrayList<>(), new ArrayList<>(), new ArrayList<>()))
                    : foreign;
            if (isHead(flowFile)) {
                target.heads().add(flowFile);
            } else if (flowFile.getAttribute(ExchangeAttributes.CHANNEL) != null) {
                target.pieces().add(Piece.of(flowFile));
            } else {
                target.parts().add(flowFile);
            }
        }
        return contents;
    }

    public static boolean isOfExchange(FlowFile flowFile) {
        return flowFile.getAttribute(ExchangeAttributes.EPOCH) != null;
    }

    /** A head holds no records. */
    public static boolean isHead(FlowFile flowFile) {
        return isOfExchange(flowFile)
                && flowFile.getAttribute(ExchangeAttributes.CHANNEL) == null
                && flowFile.getAttribute(WindowJoinRoutes.NUMBER) == null;
    }

    public boolean hasForeignRecords() {
        return !foreignParts.isEmpty() || !foreignPieces.isEmpty();
    }
}
