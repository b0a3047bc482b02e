package io.mwjoin.windowjoin.flow;

import io.mwjoin.windowjoin.engine.WindowJoin;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.input.Feed;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One trigger's work: merges the two sides' records by time into the join, until they run out or it is time to commit.
 */
final class FeedMerger {
    private static final Duration MAX_BATCH_DURATION = Duration.ofMillis(500);

    /**
     * A FlowFile that is resumed is read from its start. A batch runs at least this many times as long as that took,
     * which keeps the total time linear.
     */
    private static final int WORK_PER_SKIP_FACTOR = 10;

    private final WindowJoinTrigger trigger;
    private final WindowJoin<HeldRecord> join;
    private final Feed left;
    private final Feed right;
    private final BiPredicate<Side, Long> hasPassed;
    private long leftArrivals;
    private long rightArrivals;
    private boolean exhausted;
    private boolean awaitingRecords;
    private @Nullable Side heldBack;

    /** {@code hasPassed} says whether a side that has run out has nothing more to come up to a time. */
    FeedMerger(WindowJoinTrigger trigger, Feed left, Feed right, BiPredicate<Side, Long> hasPassed) {
        this.trigger = trigger;
        this.join = trigger.state().join();
        this.left = left;
        this.right = right;
        this.hasPassed = hasPassed;
    }

    /**
     * Joins the batch. {@code tick} is given the sides that have records waiting, at the start and when none are left.
     * If this throws, the session has to be rolled back.
     */
    void run(Consumer<Set<Side>> tick) {
        tick.accept(Stream.of(left, right)
                .filter(feed -> feed.head() != null || feed.isCutShort())
                .map(Feed::side)
                .collect(Collectors.toSet()));
        boolean more = step();
        long start = trigger.nanoTime();
        while (more && trigger.stopSignal().isScheduled() && trigger.nanoTime() - start < maxNanos()) {
            more = step();
        }
        if (exhausted) {
            tick.accept(Set.of());
        }
    }

    private long maxNanos() {
        return Math.max(
                MAX_BATCH_DURATION.toNanos(), WORK_PER_SKIP_FACTOR * (left.nanosSkipping() + right.nanosSkipping()));
    }

    /** Whether both sides have run out. */
    boolean isExhausted() {
        return exhausted;
    }

    /** Whether it has stopped because a side is {@linkplain Feed#isCutShort cut short}. */
    boolean isAwaitingRecords() {
        return awaitingRecords;
    }

    /** The side that has to wait for the other to catch up, if one has. */
    @Nullable
    Side heldBack() {
        return heldBack;
    }

    /** How many records were added, for each side that had any. */
    Map<Side, Long> arrivals() {
        Map<Side, Long> arrivals = new EnumMap<>(Map.of(Side.LEFT, leftArrivals, Side.RIGHT, rightArrivals));
        arrivals.values().removeIf(records -> records == 0);
        return arrivals;
    }

    /** Joins the next record, and returns whether there may be another. */
    private boolean step() {
        Feed.NextRecord leftHead = left.head();
        Feed.NextRecord rightHead = right.head();
        awaitingRecords = (leftHead == null && left.isCutShort()) || (rightHead == null && right.isCutShort());
        if (awaitingRecords) {
            return false;
        }
        boolean leftFirst = leftHead != null && (rightHead == null || goesFirst(leftHead, rightHead));
        Feed.NextRecord first = leftFirst ? leftHead : rightHead;
        if (first == null) {
            exhausted = true;
            return false;
        }
        Feed feed = leftFirst ? left : right;
        WindowJoin.Room room = join.makeRoom(feed.side(), first.time(), first.bytes());
        if (room == WindowJoin.Room.RESERVED_FOR_OTHER_SIDE
                && hasPassed.test(feed.side().other(), first.time())) {
            join.stopWaitingFor(feed.side().other());
            room = join.makeRoom(feed.side(), first.time(), first.bytes());
        }
        if (room == WindowJoin.Room.NONE) {
            reportFull(first);
        } else if (room == WindowJoin.Room.RESERVED_FOR_OTHER_SIDE) {
            heldBack = feed.side();
        }
        if (room != WindowJoin.Room.ENOUGH || !feed.passOn()) {
            return false;
        }
        leftArrivals += leftFirst ? 1 : 0;
        rightArrivals += leftFirst ? 0 : 1;
        return true;
    }

    private boolean goesFirst(Feed.NextRecord leftHead, Feed.NextRecord rightHead) {
        int order = Long.compare(join.rank(Side.LEFT, leftHead.time()), join.rank(Side.RIGHT, rightHead.time()));
        order = order != 0 ? order : Long.compare(leftHead.time(), rightHead.time());
        return order != 0 ? order < 0 : leftHead.flowFileId() < rightHead.flowFileId();
    }

    private void reportFull(Feed.NextRecord next) {
        long budget = trigger.configuration().memory().budget();
        long needed = Math.max(join.bytesNeeded() / 4 * 5, (budget + next.bytes()) / 2 * 3);
        trigger.bulletins()
                .warn(
                        "full",
                        "The windows, with what was read ahead, do not fit in %s, so FlowFiles stay queued. They need about %d MB. Raise a budget, shorten the windows%s, or set Overload Policy to Shed."
                                .formatted(
                                        trigger.configuration().describeBudgets(),
                                        Math.ceilDiv(needed, 1 << 20),
                                        trigger.configuration().engineSettings().lateness() > 0
                                                ? " or Allowed Lateness"
                                                : ""));
    }
}
