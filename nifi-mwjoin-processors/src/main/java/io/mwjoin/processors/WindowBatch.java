package io.mwjoin.processors;

import io.mwjoin.window.Arrival;
import io.mwjoin.window.Side;
import io.mwjoin.window.WindowJoin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;

/** One trigger's work: merges the two sides' records by time into the join, until they run out or it is time to commit. */
final class WindowBatch {
    private static final Duration LONGEST_BATCH = Duration.ofMillis(500);

    /** A FlowFile that is taken up again is read from its start. Working this much longer keeps the total time linear. */
    private static final int WORK_FOR_EACH_SKIP = 10;

    private final WindowTrigger trigger;
    private final WindowJoin<WindowRecord> join;
    private final SideFeed left;
    private final SideFeed right;
    private final boolean restOnLoop;
    private final List<FlowFile> joined = new ArrayList<>();

    /** See {@link WindowInput#finish} for {@code restOnLoop}. */
    WindowBatch(WindowTrigger trigger, WindowInbox inbox, boolean restOnLoop) {
        this.restOnLoop = restOnLoop;
        this.trigger = trigger;
        this.join = trigger.windows().join;
        this.left = new SideFeed(Side.LEFT, trigger, inbox, joined);
        this.right = new SideFeed(Side.RIGHT, trigger, inbox, joined);
    }

    /** Returns the FlowFiles that had a part in it. If this throws, the session has to be rolled back. */
    List<FlowFile> run() {
        try {
            boolean more = step();
            long start = System.nanoTime();
            while (more
                    && trigger.patience().isScheduled()
                    && System.nanoTime() - start
                            < Math.max(
                                    LONGEST_BATCH.toNanos(),
                                    WORK_FOR_EACH_SKIP * (left.nanosSkipping() + right.nanosSkipping()))) {
                more = step();
            }
            left.finish(restOnLoop);
            right.finish(restOnLoop);
            return joined;
        } finally {
            left.release();
            right.release();
        }
    }

    /** The sides that had records, with how many. */
    Map<Side, Long> arrivals() {
        return Stream.of(left, right)
                .filter(feed -> feed.taken > 0)
                .collect(Collectors.toMap(feed -> feed.side, feed -> feed.taken));
    }

    /** Returns whether there may be another. */
    private boolean step() {
        SideFeed.Head leftHead = left.head();
        SideFeed.Head rightHead = right.head();
        boolean leftFirst = leftHead != null && (rightHead == null || leftHead.isBefore(rightHead));
        SideFeed.Head first = leftFirst ? leftHead : rightHead;
        if (first == null || (leftHead == null && left.isCutShort()) || (rightHead == null && right.isCutShort())) {
            return false;
        }
        SideFeed feed = leftFirst ? left : right;
        SideFeed.Head second = leftFirst ? rightHead : leftHead;
        if (second != null) {
            join.foresee(feed.side.other(), first.time());
        }
        WindowJoin.Room room = join.makeRoom(feed.side, first.time(), first.bytes());
        if (room == WindowJoin.Room.NONE) {
            reportFull(first);
        }
        Arrival<WindowRecord> arrival = room == WindowJoin.Room.ENOUGH ? feed.take() : null;
        if (arrival != null) {
            trigger.windows().latestSchemas.put(feed.side, arrival.item().record.getSchema());
            join.add(arrival);
        }
        return arrival != null;
    }

    private void reportFull(SideFeed.Head next) {
        long budget = trigger.configuration().engine().memoryBytes();
        long needed = Math.max(join.bytesNeeded() / 4 * 5, (budget + next.bytes()) / 2 * 3);
        trigger.bulletins()
                .warn(
                        "full",
                        "The windows, with what was read ahead, do not fit in the Memory Budget of %s, so FlowFiles stay queued. They need about %d MB. Raise Memory Budget, shorten the windows or Allowed Lateness, or set Overload Policy to Shed."
                                .formatted(LiveFigures.megabytes(budget), Math.ceilDiv(needed, 1 << 20)));
    }
}
