package io.mwjoin.windowjoin.input;

import io.mwjoin.format.Content;
import io.mwjoin.format.RecordInput;
import io.mwjoin.record.BadContentException;
import io.mwjoin.value.Names;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

/** What becomes of the FlowFile that asks for a flush. It stays queued until the flush is done. */
public final class FlushMarker {
    private final WindowJoinTrigger trigger;
    private final QueuedInputs inputs;

    /** The marker, once all its records are joined. */
    private @Nullable FlowFile joinedMarker;

    public FlushMarker(WindowJoinTrigger trigger, QueuedInputs inputs) {
        this.trigger = trigger;
        this.inputs = inputs;
    }

    /** Removes an input whose records are all joined. The marker is kept until the flush. */
    void retire(FlowFile input) {
        if (inputs.isMarker(input)) {
            joinedMarker = input;
        } else {
            trigger.session().remove(input);
        }
    }

    /** Prepares an input that stays queued. The marker notes its place in the queue, which it would otherwise lose. */
    public FlowFile keepPosition(FlowFile input) {
        if (!inputs.isMarker(input)) {
            return input;
        }
        // A marker that was balanced to this node has to come after all input that was sent ahead of it, on any node.
        QueuePosition position =
                QueuePosition.isKnown(input) || trigger.configuration().partitioner() == null
                        ? QueuePosition.of(input)
                        : QueuePosition.lastAt(trigger.environment().time().now());
        return trigger.session().putAttribute(input, WindowJoinRoutes.FLUSH_POSITION, position.text());
    }

    /** Removes the marker, and returns whether there was one. A marker that has gone to failure does not count. */
    public boolean take() {
        FlowFile marker = joinedMarker != null ? joinedMarker : inputs.takeBareMarker(trigger.session());
        if (marker == null) {
            return false;
        }

        if (joinedMarker == null && hasRecords(marker)) {
            trigger.fail(
                    marker,
                    "The windows were flushed, but this FlowFile's own records were not joined. "
                            + QueuedInputs.noSide(
                                    trigger.configuration().sideName(marker),
                                    trigger.configuration().names()));
        } else {
            trigger.session().remove(marker);
        }
        return true;
    }

    /**
     * Queues a joined marker again, because earlier input is left. Its content is removed, so that later triggers need
     * not read past it.
     */
    public void postpone(Relationship queue) {
        if (joinedMarker != null) {
            trigger.session().transfer(trigger.session().write(keepPosition(joinedMarker), out -> {}), queue);
        }
    }

    /**
     * Whether a marker without a side has records. They are most likely a mistake and must not vanish, while any other
     * content is only a signal.
     */
    private boolean hasRecords(FlowFile marker) {
        return marker.getSize() > 0 && Stream.of(Side.values()).anyMatch(side -> hasRecordsOf(side, marker));
    }

    private boolean hasRecordsOf(Side side, FlowFile marker) {
        try (RecordInput<Content> input = trigger.read(marker, side)) {
            return input.next(1, Long.MAX_VALUE) != null;
        } catch (BadContentException e) {
            trigger.log()
                    .debug(
                            "The FlowFile that flushes has no records. {}",
                            Names.message(String.valueOf(e.getMessage())));
            return false;
        }
    }
}
