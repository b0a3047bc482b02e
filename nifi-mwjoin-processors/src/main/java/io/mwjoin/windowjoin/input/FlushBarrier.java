package io.mwjoin.windowjoin.input;

import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import org.apache.nifi.flowfile.FlowFile;
import org.jspecify.annotations.Nullable;

/**
 * Holds back the input that was queued after the first <em>marker</em>, which is a FlowFile for which Flush When is
 * true.
 */
final class FlushBarrier {
    private @Nullable QueuePosition position;
    private @Nullable FlowFile marker;

    /** Null while no marker has been seen. */
    @Nullable
    QueuePosition position() {
        return position;
    }

    @Nullable
    FlowFile marker() {
        return marker;
    }

    /** The marker must be one that the barrier does not hold back. */
    void raiseAt(FlowFile first) {
        marker = first;
        position = QueuePosition.of(first);
    }

    void lower() {
        position = null;
        marker = null;
    }

    boolean isMarker(FlowFile flowFile) {
        return position != null && position.equals(QueuePosition.of(flowFile));
    }

    /** A partly joined input came before the marker, whatever date it got when it was put back. */
    boolean holdsBack(FlowFile flowFile, boolean partlyJoined) {
        return position != null
                && (!partlyJoined || flowFile.getAttribute(WindowJoinRoutes.FLUSH_POSITION) != null)
                && QueuePosition.of(flowFile).isAfter(position);
    }
}
