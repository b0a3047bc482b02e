package io.mwjoin.windowjoin.input;

import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.nifi.flowfile.FlowFile;
import org.jspecify.annotations.Nullable;

/** One side's input for one trigger, FlowFile after FlowFile. */
public final class SideFeed implements Feed {
    private final Side side;
    private final Consumer<Arrival<HeldRecord>> sink;
    private final WindowJoinTrigger trigger;
    private final QueuedInputs inputs;
    private final FlushMarker marker;
    private final Consumer<FlowFile> joined;
    private @Nullable InputFlowFile input;
    private @Nullable NextRecord head;

    /**
     * {@code stalled} is the record at which the last trigger stopped on this side, if any. {@code joined} is given
     * each FlowFile that has a part in the join.
     */
    public SideFeed(
            Side side,
            WindowJoinTrigger trigger,
            QueuedInputs inputs,
            FlushMarker marker,
            @Nullable NextRecord stalled,
            Consumer<FlowFile> joined,
            Consumer<Arrival<HeldRecord>> sink) {
        this.sink = sink;
        this.marker = marker;
        this.side = side;
        this.trigger = trigger;
        this.inputs = inputs;
        this.joined = joined;
        FlowFile first = inputs.peek(side);
        this.head = stalled != null && first != null && first.getId() == stalled.flowFileId() ? stalled : null;
    }

    @Override
    public Side side() {
        return side;
    }

    @Override
    public @Nullable NextRecord head() {
        if (head == null) {
            Arrival<HeldRecord> next = peek();
            head = next == null
                    ? null
                    : new NextRecord(Objects.requireNonNull(input).flowFile.getId(), next.time(), next.bytes());
        }
        return head;
    }

    @Override
    public boolean passOn() {
        head = null;
        if (peek() == null) {
            return false;
        }
        sink.accept(Objects.requireNonNull(input).take());
        return true;
    }

    private @Nullable Arrival<HeldRecord> peek() {
        while (true) {
            Arrival<HeldRecord> next = input == null ? null : input.peek();
            if (next != null) {
                return next;
            }
            finishInput(false);
            FlowFile flowFile = inputs.take(side, trigger.session());
            if (flowFile == null) {
                return null;
            }
            input = new InputFlowFile(trigger, side, flowFile);
        }
    }

    @Override
    public long nanosSkipping() {
        return input == null ? 0 : input.nanosSkipping();
    }

    @Override
    public boolean isCutShort() {
        return inputs.isCutShort(side);
    }

    /** Whether the next record is not the first of its FlowFile. */
    public boolean isWithinInput() {
        return input != null && input.isStarted();
    }

    /** An input with records left is queued again, unless the join {@code holds} it. Returns the record that had to wait, if there is one. */
    @Nullable
    public NextRecord finish(boolean holds) {
        finishInput(holds);
        return head;
    }

    private void finishInput(boolean holds) {
        if (input != null && input.finish(marker, inputs, holds)) {
            joined.accept(input.flowFile);
        }
        input = null;
    }

    public void release() {
        if (input != null) {
            input.release();
        }
    }
}
