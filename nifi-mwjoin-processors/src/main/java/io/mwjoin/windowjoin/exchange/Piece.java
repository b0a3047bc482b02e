package io.mwjoin.windowjoin.exchange;

import io.mwjoin.windowjoin.entry.Side;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.nifi.flowfile.FlowFile;
import org.jspecify.annotations.Nullable;

/**
 * The records of one round that belong to one partition.
 *
 * <p>A node sends on three <em>channels</em>: one for each side's input, and one for records that have been in a window
 * before. A channel numbers its records, and sends them in <em>rounds</em>. The numbers let a partition take its pieces in order
 * and only once, although NiFi reorders them, and sends one again if a node died before it was acknowledged.
 *
 * @param after the end of the partition's previous piece on this channel
 * @param end the number of the first record after the round
 * @param batch how many flushes had been completed when it was sent
 * @param time the earliest time in the round
 */
public record Piece(FlowFile flowFile, int partition, String channel, long after, long end, long batch, long time) {
    private static final String HELD = "held";

    static Piece of(FlowFile flowFile) {
        return new Piece(
                flowFile,
                ExchangeAttributes.partition(flowFile),
                String.valueOf(flowFile.getAttribute(ExchangeAttributes.CHANNEL)),
                ExchangeAttributes.number(flowFile, ExchangeAttributes.AFTER),
                ExchangeAttributes.number(flowFile, ExchangeAttributes.END),
                ExchangeAttributes.number(flowFile, ExchangeAttributes.BATCH),
                ExchangeAttributes.number(flowFile, ExchangeAttributes.TIME));
    }

    static String channelOf(String sender, @Nullable Side side) {
        return sender + "/" + (side == null ? HELD : side.label());
    }

    /** Null for a channel of records that have been in a window. */
    static @Nullable Side sideOf(String channel) {
        return Stream.of(Side.values())
                .filter(side -> channel.endsWith(side.label()))
                .findFirst()
                .orElse(null);
    }

    public @Nullable Side side() {
        return sideOf(channel);
    }

    /** For each partition, the end of its latest piece in this round or an earlier one. */
    List<Long> ends() {
        return ExchangeAttributes.list(flowFile, ExchangeAttributes.ENDS).stream()
                .map(NumberUtils::toLong)
                .toList();
    }
}
