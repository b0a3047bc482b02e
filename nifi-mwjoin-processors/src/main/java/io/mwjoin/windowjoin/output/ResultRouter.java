package io.mwjoin.windowjoin.output;

import io.mwjoin.format.JoinedRecord;
import io.mwjoin.format.PackedSchema;
import io.mwjoin.windowjoin.engine.ResultListener;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of the join's results, for streams and batches alike: a pair, a pair with a missing side, or a record on its own.
 * A subclass has the FlowFiles that they go into.
 */
abstract sealed class ResultRouter implements ResultListener<HeldRecord> permits WindowJoinOutputs, BatchOutputs {
    final WindowJoinTrigger trigger;
    long pairs;

    ResultRouter(WindowJoinTrigger trigger) {
        this.trigger = trigger;
    }

    /** The fields that this side has in a result which lacks it. Null if none are known. */
    abstract @Nullable PackedSchema schemaOfMissing(Side side);

    /** {@code either} is one of the pair's records. */
    abstract void writePair(
            @Nullable PackedSchema left,
            @Nullable PackedSchema right,
            HeldRecord either,
            boolean afterTimeout,
            JoinedRecord pair);

    abstract void writeUnmatched(Side side, HeldRecord item);

    @Override
    public final void paired(HeldRecord left, HeldRecord right, boolean afterTimeout) {
        pairs++;
        writePair(left.schema(), right.schema(), left, afterTimeout, JoinedRecord.pair(left.packed(), right.packed()));
    }

    @Override
    public final void partnerless(Side side, HeldRecord item) {
        if (!trigger.configuration().joinType().keeps(side)) {
            writeUnmatched(side, item);
        } else if (side == Side.LEFT) {
            writePair(item.schema(), schemaOfMissing(Side.RIGHT), item, false, JoinedRecord.pair(item.packed(), null));
        } else {
            writePair(schemaOfMissing(Side.LEFT), item.schema(), item, false, JoinedRecord.pair(null, item.packed()));
        }
    }
}
