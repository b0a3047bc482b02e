package io.mwjoin.windowjoin.flow;

import io.mwjoin.clock.TimeService;
import io.mwjoin.nifi.Bulletins;
import io.mwjoin.nifi.ProcessorEnvironment;
import io.mwjoin.windowjoin.config.WindowJoinConfiguration;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.trigger.Loop;
import java.time.Duration;

/** The bulletins about a loop that is full or terminated, and about input that has to wait. Owned by whichever thread has the trigger. */
final class QueueWarnings {
    /** A side that waits for the other less long than this is only taking turns with it. */
    private static final Duration HELD_BACK_WARNING = Duration.ofSeconds(3);

    private final WindowJoinConfiguration configuration;
    private final Bulletins bulletins;
    private final TimeService time;
    private long lastUnhindered;

    QueueWarnings(WindowJoinConfiguration configuration, ProcessorEnvironment environment) {
        this.configuration = configuration;
        this.bulletins = environment.bulletins();
        this.time = environment.time();
        this.lastUnhindered = time.nanoTime();
    }

    void warnIfHeldBack(Intake.Summary batch) {
        Side side = batch.heldBack();
        if (side == null || batch.arrivals().containsKey(side)) {
            lastUnhindered = time.nanoTime();
        } else if (time.nanoTime() - lastUnhindered >= HELD_BACK_WARNING.toNanos()) {
            bulletins.warn(
                    "held back",
                    "The %s side stays queued until the %s side catches up or has been silent for Idle Timeout, because the records that wait for it take all that they may of %s. Raise a budget, or lower Idle Timeout."
                            .formatted(side.label(), side.other().label(), configuration.describeBudgets()));
        }
    }

    /** Warns of a loop that is valid, but almost certainly not meant. */
    void warnOfSetUp(Loop loop) {

        if (loop == Loop.TERMINATED && configuration.partitioner() == null && !configuration.isBatch()) {
            bulletins.warn(
                    "The relationship window is terminated, so a stop loses the records in the windows. Connect it back to this processor.");
        } else if (loop == Loop.FULL) {
            long needed = configuration.diskBudget()
                    + configuration.memory().budget() * (configuration.partitioner() == null ? 4 : 8);
            bulletins.warn(
                    "The window connection is full, so NiFi holds all input back. Set its Size Threshold to %d GB, which is enough for %s, and its Back Pressure Object Threshold to 10,000 or more.%s"
                            .formatted(
                                    Math.ceilDiv(needed, 1 << 30),
                                    configuration.describeBudgets(),
                                    configuration.partitioner() == null
                                            ? ""
                                            : " On a cluster it also fills while a node is away."));
        }
    }
}
