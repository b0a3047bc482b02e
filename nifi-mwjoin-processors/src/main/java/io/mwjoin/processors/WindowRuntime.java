package io.mwjoin.processors;

import io.mwjoin.record.BadJoinException;
import io.mwjoin.window.Side;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.StateManager;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.jspecify.annotations.Nullable;

/** What lives from a start of {@link WindowedStreamJoin} to its stop. Owned by whichever thread has the trigger. */
final class WindowRuntime {
    /** While no record comes, the clock is looked at this often. It spares the flow a hundred tiny FlowFiles a second. */
    private static final Duration IDLE_TICK = Duration.ofMillis(500);

    /** An offloaded node's FlowFiles arrive one by one, and make sense only together. */
    private static final Duration FOREIGN_PARTS_SETTLE = Duration.ofSeconds(5);

    /** After a fault, or a look at long queues that cannot move, it rests this many times as long as that took. */
    private static final int REST_FOR_EACH_FUTILE_TRY = 10;

    final Bulletins bulletins;
    private final WindowConfiguration configuration;
    private final WriteBehind.Helpers helpers;
    private final ComponentLog log;
    private final WindowStatistics statistics = new WindowStatistics();

    /** Null from the start of a trigger until its commit has succeeded. */
    private volatile @Nullable Windows committed;

    private @Nullable WindowInbox heldInbox;

    /** Whether the writer has refused a result, so that each is now tried on a spare writer first. */
    private boolean wary;

    private long tickedAt = System.nanoTime();
    private long restUntil = System.nanoTime();
    private Set<Long> foreignParts = Set.of();
    private long foreignPartsSince;

    WindowRuntime(WindowConfiguration configuration, ThreadFactory threads, ComponentLog log) {
        this.configuration = configuration;
        this.log = log;
        this.bulletins = new Bulletins(log);
        this.helpers = WriteBehind.Helpers.start(threads, configuration.engine().memoryBytes());
    }

    /** What has become of the relationship {@code window}. While it is full, NiFi hides all input. */
    enum Loop {
        OPEN,
        FULL,
        TERMINATED
    }

    private enum Outcome {
        JOINED,
        IDLE,
        /** Trying again at once would only repeat the work. */
        FUTILE
    }

    /** Returns whether any record was joined. */
    boolean trigger(ProcessSessionFactory sessions, Patience patience, Loop loop) {
        long start = System.nanoTime();
        if (start - restUntil < 0) {
            return false;
        }
        Outcome outcome = attempt(sessions, patience, loop);
        long end = System.nanoTime();
        restUntil = outcome == Outcome.FUTILE ? end + REST_FOR_EACH_FUTILE_TRY * (end - start) : end;
        return outcome == Outcome.JOINED;
    }

    private Outcome attempt(ProcessSessionFactory sessions, Patience patience, Loop loop) {
        try {
            Outcome outcome = commitOrRollBack(sessions, patience, loop);
            wary &= outcome != Outcome.JOINED;
            bulletins.resumed();
            return outcome;
        } catch (WindowOutputs.Spoilt e) {
            String cause = ContentFaults.describe("The Record Writer cannot write a result", e);
            if (!wary) {
                wary = true;
                return Outcome.IDLE;
            }
            bulletins.stoppage(new BadJoinException("window", cause));
        } catch (BadJoinException | IOException e) {
            bulletins.stoppage(e);
        } catch (Patience.Stopped e) {
            log.debug("Stopped in a batch, which is rolled back");
        }
        return Outcome.FUTILE;
    }

    private Outcome commitOrRollBack(ProcessSessionFactory sessions, Patience patience, Loop loop) throws IOException {
        Windows known = committed;
        committed = null;
        Windows windows = known != null ? known : new Windows(configuration.engine());
        WindowTrigger trigger =
                new WindowTrigger(sessions.createSession(), configuration, windows, patience, bulletins, log);
        WindowInbox inbox = Objects.requireNonNullElseGet(heldInbox, () -> new WindowInbox(sessions, configuration));
        heldInbox = null;
        boolean done = false;
        try {
            boolean joined = work(trigger, inbox, known == null, loop);
            heldInbox = committed != null && inbox.queuesAreLong() ? inbox : null;
            done = true;
            return joined
                    ? Outcome.JOINED
                    : known != null && !windows.stalled.isEmpty() ? Outcome.FUTILE : Outcome.IDLE;
        } finally {
            if (!done) {
                trigger.session().rollback();
            }
            if (heldInbox == null) {
                inbox.putBack();
            }
        }
    }

    private boolean work(WindowTrigger trigger, WindowInbox inbox, boolean recovering, Loop loop) throws IOException {
        Windows windows = trigger.windows();
        WindowOutputs outputs = new WindowOutputs(trigger, helpers, wary);
        WindowBatch batch;
        windows.writeTo(outputs);
        try {
            inbox.fill(windows);
            if (recovering || haveSettled(inbox.foreignParts)) {
                WindowRecovery.adoptAll(trigger);
            }
            inbox.sideless.forEach((flowFile, error) -> {
                inbox.handOver(flowFile, trigger.session());
                trigger.fail(flowFile, error);
            });
            Set<Side> waiting = loop == Loop.FULL ? Set.of(Side.values()) : inbox.waitingSides();
            if (!waiting.isEmpty() || System.nanoTime() - tickedAt >= IDLE_TICK.toNanos()) {
                tickedAt = System.nanoTime();
                windows.join.tick(waiting);
            }
            batch = new WindowBatch(trigger, inbox, loop != Loop.TERMINATED && inbox.queuesAreLong());
            outputs.transfer(batch.run());
            windows.log.write(trigger.session(), windows.join, windows.latestSchemas);
        } finally {
            outputs.release();
            windows.writeTo(null);
        }
        Map<Side, Long> arrivals = batch.arrivals();
        trigger.session().commitAsync(() -> {
            committed = windows;
            statistics.count(arrivals, outputs.counts);
        });
        return !arrivals.isEmpty();
    }

    private boolean haveSettled(Set<Long> parts) {
        if (!parts.equals(foreignParts)) {
            foreignParts = parts;
            foreignPartsSince = System.nanoTime();
        }
        return !parts.isEmpty() && System.nanoTime() - foreignPartsSince > FOREIGN_PARTS_SETTLE.toNanos();
    }

    Optional<PropertyDescriptor> publish(StateManager state) {
        return Optional.ofNullable(committed).map(windows -> statistics.publish(windows, state, bulletins));
    }

    /** After the last trigger. Terminate rolls the sessions back by itself. */
    void putInputsBack() {
        if (heldInbox != null) {
            heldInbox.putBack();
        }
    }

    /** Safe from any thread. */
    void stop() {
        helpers.stop();
    }
}
