package io.mwjoin.windowjoin.input;

import io.mwjoin.record.BadContentException;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

/**
 * One input FlowFile's records. A new FlowFile is read to its end before any of them is given out, so that a bad one
 * leaves the windows unchanged. One that is too large to keep in memory meanwhile is read twice.
 */
final class InputFlowFile {
    /** An arrival, and its place in the queue. */
    private static final int READY_RECORD_BYTES = 48;

    final FlowFile flowFile;
    private final WindowJoinTrigger trigger;
    private final Side side;
    private final Deque<Arrival<HeldRecord>> ready = new ArrayDeque<>();
    private @Nullable ArrivalReader pass;
    private boolean allAreReady;

    /** How many records have been taken, in this trigger and in earlier ones. */
    private long offset;

    /** The time spent on getting to the first record, which another trigger would have to spend again. */
    private long nanosSkipping;

    private @Nullable String error;

    InputFlowFile(WindowJoinTrigger trigger, Side side, FlowFile flowFile) {
        this.trigger = trigger;
        this.side = side;
        this.flowFile = flowFile;
        this.offset = Math.max(
                NumberUtils.toLong(flowFile.getAttribute(WindowJoinRoutes.OFFSET)),
                trigger.state().offsetOf(uuid(flowFile)));
        if (offset == 0 && !isPartlyJoined(flowFile)) {
            validate();
        }
    }

    static boolean isPartlyJoined(FlowFile flowFile) {
        return flowFile.getAttribute(WindowJoinRoutes.OFFSET) != null;
    }

    static String uuid(FlowFile flowFile) {
        return String.valueOf(flowFile.getAttribute(CoreAttributes.UUID.key()));
    }

    private void validate() {
        long room = trigger.configuration()
                .memory()
                .readAhead(trigger.state().join().bytes());
        allAreReady = true;
        for (Arrival<HeldRecord> arrival = read(0); arrival != null; arrival = read(0)) {
            room -= READY_RECORD_BYTES + arrival.bytes();
            allAreReady &= room >= 0;
            if (allAreReady) {
                ready.add(arrival);
            }
        }
        if (error != null) {
            ready.clear();
        }
    }

    /** The next record. Null at the end of the FlowFile, and after a fault. */
    @Nullable
    Arrival<HeldRecord> peek() {
        if (ready.isEmpty() && !allAreReady && error == null) {
            Arrival<HeldRecord> arrival = read(offset);
            allAreReady = arrival == null;
            if (arrival != null) {
                ready.add(arrival);
            }
        }
        return ready.peek();
    }

    Arrival<HeldRecord> take() {
        offset++;
        return ready.remove();
    }

    boolean isStarted() {
        return offset > 0;
    }

    long nanosSkipping() {
        return nanosSkipping;
    }

    /** Null at the end, and after a fault. If no pass is under way, one starts at the record {@code first}. */
    private @Nullable Arrival<HeldRecord> read(long first) {
        ArrivalReader current = pass;
        if (current == null) {
            current = new ArrivalReader(trigger, side, flowFile);
            pass = current;
        }
        try {
            nanosSkipping += current.openAt(first);
            Arrival<HeldRecord> arrival = current.next();
            if (arrival != null) {
                return arrival;
            }
        } catch (BadContentException e) {
            error = e.getMessage();
        }
        release();
        return null;
    }

    /**
     * Removes or routes the FlowFile, and returns whether any of its records has been joined. One with records left goes back to its queue. In a long queue NiFi would swap it out behind later ones, so there it is held instead, and the windows store its offset. */
    boolean finish(FlushMarker marker, QueuedInputs inputs, boolean holds) {
        boolean atEnd = peek() == null;
        release();
        ProcessSession session = trigger.session();
        boolean held = holds && !atEnd;
        trigger.state().noteOffset(uuid(flowFile), held ? offset : 0);
        if (error != null) {
            trigger.fail(
                    offset == 0
                            ? flowFile
                            : session.putAttribute(flowFile, WindowJoinRoutes.OFFSET, Long.toString(offset)),
                    error);
        } else if (atEnd) {
            marker.retire(flowFile);
        } else if (held) {
            inputs.takeBack(side, flowFile, session, offset);
        } else {
            session.transfer(
                    session.putAttribute(marker.keepPosition(flowFile), WindowJoinRoutes.OFFSET, Long.toString(offset)),
                    Relationship.SELF);
        }
        return offset > 0;
    }

    /** Closes the stream, also ahead of a rollback. */
    void release() {
        if (pass != null) {
            pass.close();
            pass = null;
        }
    }
}
