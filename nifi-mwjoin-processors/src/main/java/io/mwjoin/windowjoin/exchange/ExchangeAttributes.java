package io.mwjoin.windowjoin.exchange;

import io.mwjoin.stored.StoredFormat;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.nifi.flowfile.FlowFile;

/**
 * The attributes of the exchange's FlowFiles. A piece's content is that of a part. A head's is JSON, with the partition's number of flushes and
 * its position in each channel, and its attributes name the partition's log and parts.
 */
public final class ExchangeAttributes {

    /** On all: the id of one set of heads. Records of another epoch, or of none, are partitioned again. */
    static final String EPOCH = "mwjoin.window.epoch";

    /** On heads and parts: the number of the partition's commit that wrote it. */
    static final String GENERATION = "mwjoin.window.generation";

    /** On pieces, as are all below: the sender's id, and {@code left}, {@code right} or {@code held}. */
    static final String CHANNEL = "mwjoin.window.channel";

    /** The channel's record number at which the partition's previous piece ended. */
    static final String AFTER = "mwjoin.window.after";

    /** The one at which this round ends. */
    static final String END = "mwjoin.window.end";

    /** Those at which each partition's latest piece ends. */
    static final String ENDS = "mwjoin.window.ends";

    /** How many flushes had been completed. */
    static final String BATCH = "mwjoin.window.batch";

    /** The round's earliest time. */
    static final String TIME = "mwjoin.window.time";

    /** NiFi's hash spreads the bare numbers badly. A search found this suffix, with which they are nearly even on 2 to 12 nodes. */
    private static final String SUFFIX = "-5sapt";

    private ExchangeAttributes() {}

    /** The attributes that all of a partition's FlowFiles have. More may be added to the map. */
    static Map<String, String> of(String epoch, int partition) {
        return new HashMap<>(Map.of(
                WindowJoinRoutes.FORMAT,
                StoredFormat.WINDOW.version(),
                EPOCH,
                epoch,
                WindowJoinRoutes.PARTITION,
                balancedBy(partition)));
    }

    /** The value of the attribute by which the loop is balanced. */
    public static String balancedBy(int partition) {
        return partition + SUFFIX;
    }

    static long number(FlowFile flowFile, String attribute) {
        return NumberUtils.toLong(flowFile.getAttribute(attribute));
    }

    static int partition(FlowFile flowFile) {
        return NumberUtils.toInt(
                StringUtils.substringBefore(flowFile.getAttribute(WindowJoinRoutes.PARTITION), SUFFIX));
    }

    static List<String> list(FlowFile flowFile, String attribute) {
        return List.of(StringUtils.split(Objects.requireNonNullElse(flowFile.getAttribute(attribute), ""), ','));
    }
}
