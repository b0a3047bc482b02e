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

/** The attributes of the exchange's FlowFiles. docs/stored-flowfiles.md says what they mean. */
public final class ExchangeAttributes {
    static final String EPOCH = "mwjoin.window.epoch";
    static final String GENERATION = "mwjoin.window.generation";
    static final String CHANNEL = "mwjoin.window.channel";
    static final String AFTER = "mwjoin.window.after";
    static final String END = "mwjoin.window.end";
    static final String ENDS = "mwjoin.window.ends";
    static final String BATCH = "mwjoin.window.batch";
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
