package io.mwjoin.windowjoin.input;

import io.mwjoin.windowjoin.entry.Side;
import org.jspecify.annotations.Nullable;

/** One side's records for one trigger. */
public interface Feed {
    /** What ordering and memory checks need to know of a side's next record. */
    record NextRecord(long flowFileId, long time, long bytes) {}

    Side side();

    @Nullable
    NextRecord head();

    /** Passes the next record on. False only where a FlowFile that could be read before no longer can. */
    boolean passOn();

    /** Whether there are more records than this trigger can have. The other side must not run ahead of them. */
    boolean isCutShort();

    /** The time spent on getting to the first record, which another trigger would have to spend again. */
    default long nanosSkipping() {
        return 0;
    }
}
