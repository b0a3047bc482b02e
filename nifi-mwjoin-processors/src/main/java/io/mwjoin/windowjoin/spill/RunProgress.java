package io.mwjoin.windowjoin.spill;

import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.time.DueQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * How far time has come through one run. In the heap each record has its place in the queues for expiry and for reports. A run
 * is in order, so a cursor stands in for each.
 *
 * <p>A record is <em>awaited</em> until it has been paired or reported. Where a left record chooses its partner, it also is
 * until it has been visited, and again whenever a further candidate has come.
 */
final class RunProgress<T> {
    /** Never stored, so that a restart visits the records again. */
    private static final int VISITED = 128;

    private static final int MAX_STEPS = 16;

    /** The positions up to one were passed at this clock time. */
    private record Step(long position, long clock) {}

    final Run<T> run;
    final long lastPosition;

    /** The positions of the first record, and of the first that may be awaited. */
    long oldestPosition;

    long awaitedPosition;

    /** Whether all its records' waits are over. */
    boolean overdue;

    /** The clock time at which its records are reported if their times are jumps that the streams have not made. */
    long deadline;

    private final boolean chooses;
    private final List<Step> steps = new ArrayList<>();
    private int cursor;

    RunProgress(Run<T> run, boolean chooses, long deadline) {
        this.run = run;
        this.chooses = chooses;
        this.deadline = deadline;
        this.lastPosition = run.positionAt(run.end() - 1);
        this.oldestPosition = run.positionAt(run.start());
        moveCursor(run.start());
    }

    long order() {
        return run.firstSequence;
    }

    private boolean isAwaited(int number) {
        return (run.flags().get(number) & (chooses ? WindowEntry.MATCHED | VISITED : WindowEntry.ACCOUNTED)) == 0;
    }

    /** Moves the cursor to the first awaited record from this one on. */
    void moveCursor(int from) {
        cursor = Math.max(from, run.start());
        while (cursor < run.end() && !isAwaited(cursor)) {
            cursor++;
        }
        awaitedPosition = cursor < run.end() ? run.positionAt(cursor) : Long.MAX_VALUE;
    }

    int cursor() {
        return cursor;
    }

    boolean isVisited(int number) {
        return (run.flags().get(number) & VISITED) != 0;
    }

    /** Has the unpaired records with these numbers visited again. */
    void awaitAgain(int from, int to) {
        IntStream.range(from, to).filter(this::isVisited).forEach(number -> run.flags()
                .put(number, run.flags().get(number) & ~VISITED));
        if (from < cursor) {
            moveCursor(from);
        }
    }

    /** Visits the awaited records up to this position, once the time has been past them for long enough. See {@link DueQueue}. */
    void release(long position, DueQueue.Progress progress, Consumer<WindowEntry<T>> visitor) {
        long passed = Math.min(position, lastPosition);
        if (steps.isEmpty() || steps.getLast().position < passed) {
            if (steps.size() == MAX_STEPS) {
                IntStream.range(0, MAX_STEPS / 2).forEach(steps::remove);
            }
            steps.add(new Step(passed, progress.clock()));
        }
        long released = Long.MIN_VALUE;
        while (!steps.isEmpty() && steps.getFirst().clock <= progress.passedBy()) {
            released = steps.removeFirst().position;
        }
        while (awaitedPosition <= Math.min(released, position)) {
            visit(cursor, visitor);
            moveCursor(cursor + 1);
        }
    }

    /** The clock time at which the next record in line was passed, if it has been. */
    OptionalLong passedAt() {
        return steps.stream()
                .filter(step -> step.position >= awaitedPosition)
                .mapToLong(Step::clock)
                .findFirst();
    }

    void visit(int number, Consumer<WindowEntry<T>> visitor) {
        if (number >= run.start() && isAwaited(number)) {
            visitor.accept(run.entry(number));
            run.flags().put(number, run.flags().get(number) | VISITED);
        }
    }
}
