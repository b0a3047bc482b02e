package io.mwjoin.windowjoin.flow;

import io.mwjoin.clock.TimeService;
import io.mwjoin.disk.DamagedFileException;
import io.mwjoin.format.ContentFormat;
import io.mwjoin.format.OutputFactory;
import io.mwjoin.nifi.ProcessorEnvironment;
import io.mwjoin.nifi.StopSignal;
import io.mwjoin.record.ConfigurationException;
import io.mwjoin.windowjoin.batch.WaitingBatches;
import io.mwjoin.windowjoin.config.WindowJoinConfiguration;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.exchange.Coordinator;
import io.mwjoin.windowjoin.exchange.ExchangeWarnings;
import io.mwjoin.windowjoin.exchange.OwnedPartitions;
import io.mwjoin.windowjoin.flow.Intake.Outcome;
import io.mwjoin.windowjoin.input.QueuedInputs;
import io.mwjoin.windowjoin.output.WindowJoinOutputs;
import io.mwjoin.windowjoin.plan.PairCondition;
import io.mwjoin.windowjoin.plan.Partitioner;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.state.JoinState;
import io.mwjoin.windowjoin.state.RunFiles;
import io.mwjoin.windowjoin.trigger.Loop;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.StateManager;
import org.apache.nifi.controller.NodeTypeProvider;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.jspecify.annotations.Nullable;

/** What lives from a start of {@code WindowedStreamJoin} to its stop. Owned by whichever thread has the trigger. */
public final class WindowJoinRuntime {
    /** The statistics property before there are any figures. */
    public static final PropertyDescriptor NO_STATISTICS = WindowJoinStatistics.NONE;

    /** On a cluster each trigger reads cluster state and can send a piece to every partition, so they are made no more often. */
    private static final Duration EXCHANGE_INTERVAL = Duration.ofMillis(100);

    /** The other nodes would take a longer pause for silence. */
    private static final Duration MAX_EXCHANGE_PAUSE = Duration.ofSeconds(2);

    /** After a blocked attempt, the runtime backs off for this many times the attempt's duration. */
    private static final int BACKOFF_FACTOR = 10;

    private final WindowJoinConfiguration configuration;
    private final ProcessorEnvironment environment;
    private final TimeService time;

    private final Map<Side, ContentFormat> formats = new EnumMap<>(Side.class);
    private final @Nullable BiPredicate<HeldRecord, HeldRecord> condition;
    private final RunFiles files;
    private final AtomicLong countedAsHeld;
    private final WindowJoinStatistics statistics = new WindowJoinStatistics();
    private final Function<JoinState, Intake> intakes;
    private final QueueWarnings warnings;

    /** Null from the start of a trigger until its commit has succeeded. */
    private volatile @Nullable Intake committed;
    /** Kept from one trigger to the next only while the queues are long. See {@link QueuedInputs}. */
    private @Nullable QueuedInputs heldInputs;

    private long backoffUntil;

    /** {@code countedAsHeld} is what the counter Records Held stands at, which outlives a stop. */
    public WindowJoinRuntime(
            WindowJoinConfiguration configuration,
            ProcessorEnvironment environment,
            AtomicLong countedAsHeld,
            StateManager states,
            NodeTypeProvider node)
            throws IOException {
        this.countedAsHeld = countedAsHeld;
        this.configuration = configuration;
        this.environment = environment;
        this.time = environment.time();
        this.files = new RunFiles(
                environment.folder(configuration.diskBudget()), configuration, environment.bulletins(), time);

        for (Side side : Side.values()) {
            formats.put(
                    side,
                    configuration
                            .input(side)
                            .format()
                            .create(
                                    configuration.layout(),
                                    false,
                                    configuration.memory().budget(),
                                    environment));
        }
        PairCondition tests = new PairCondition(
                configuration.condition(), configuration.names(), configuration.zone(), environment.bulletins()::warn);
        this.condition = configuration.condition().isEmpty() ? null : tests::holds;
        this.intakes = intakes(states, node);
        this.backoffUntil = time.nanoTime();
        this.warnings = new QueueWarnings(configuration, environment);
    }

    private Function<JoinState, Intake> intakes(StateManager states, NodeTypeProvider node) throws IOException {
        Partitioner partitioner = configuration.partitioner();
        Duration batchTimeout = configuration.batchTimeout();
        if (batchTimeout != null) {
            WaitingBatches batches = new WaitingBatches(
                    configuration.groups(), configuration.names(), batchTimeout, partitioner != null, time);
            return state -> new BatchIntake(state, batches, files, time);
        }
        if (partitioner == null) {
            return state -> new LocalIntake(state, time);
        }
        Coordinator coordinator = new Coordinator(states, node, partitioner, time);
        ExchangeWarnings exchangeWarnings = new ExchangeWarnings(environment.bulletins(), time);
        return state -> new ClusterIntake(state, coordinator, partitioner, exchangeWarnings, time);
    }

    /** Returns whether any record was joined, or the windows were flushed. */
    public boolean trigger(ProcessSessionFactory sessions, StopSignal stopSignal, Loop loop) {
        long start = time.nanoTime();
        if (start - backoffUntil < 0) {
            return false;
        }
        Outcome outcome = attempt(sessions, stopSignal, loop);
        long end = time.nanoTime();
        long pause = outcome == Outcome.BLOCKED ? BACKOFF_FACTOR * (end - start) : 0;
        backoffUntil = end
                + (configuration.partitioner() == null
                        ? pause
                        : Math.clamp(
                                pause,
                                Math.max(0, EXCHANGE_INTERVAL.toNanos() - (end - start)),
                                MAX_EXCHANGE_PAUSE.toNanos()));
        return outcome == Outcome.JOINED;
    }

    private Outcome attempt(ProcessSessionFactory sessions, StopSignal stopSignal, Loop loop) {
        try {
            Outcome outcome = commitOrRollBack(sessions, stopSignal, loop);
            environment.bulletins().resumed();
            return outcome;
        } catch (ConfigurationException | IOException e) {
            environment.bulletins().postBlocked(e);
        } catch (DamagedFileException | InternalError e) {
            // Compiled code reports a mapped file that was cut short with an error, and a little late.
            environment.log().debug("The batch is rolled back", e);
            files.repair();
        } catch (StopSignal.Stopped e) {
            environment.log().debug("Stopped in a batch, which is rolled back");
        } catch (OwnedPartitions.Moved e) {
            environment.log().debug("Partitions have moved, so the windows are read again");
        }
        return Outcome.BLOCKED;
    }

    private Outcome commitOrRollBack(ProcessSessionFactory sessions, StopSignal stopSignal, Loop loop)
            throws IOException {
        Intake intake = Objects.requireNonNullElseGet(
                committed,
                () -> intakes.apply(new JoinState(
                        configuration, Objects.requireNonNull(formats.get(Side.LEFT)), condition, files, time)));
        committed = null;
        ProcessSession session = sessions.createSession();
        WindowJoinTrigger trigger = new WindowJoinTrigger(
                sessions,
                session,
                loop,
                configuration,
                formats,
                new OutputFactory(session, null, environment.log()),
                intake.state,
                stopSignal,
                environment);
        QueuedInputs inputs =
                Objects.requireNonNullElseGet(heldInputs, () -> new QueuedInputs(sessions, configuration));
        heldInputs = null;
        boolean done = false;
        try {
            Intake.Summary batch = joinAndCommit(trigger, intake, inputs);
            warnings.warnIfHeldBack(batch);
            heldInputs = committed != null && inputs.queuesAreLong() ? inputs : null;
            done = true;
            return batch.outcome();
        } finally {
            if (!done) {
                trigger.session().rollback();
                intake.state.close();
                files.rolledBack();
            }
            intake.release();
            if (heldInputs == null) {
                if (done && committed != null) {
                    inputs.saveOffsets();
                }
                inputs.putBack();
            }
        }
    }

    private Intake.Summary joinAndCommit(WindowJoinTrigger trigger, Intake intake, QueuedInputs inputs)
            throws IOException {
        JoinState state = trigger.state();
        WindowJoinOutputs outputs = new WindowJoinOutputs(trigger);
        Intake.Summary batch;
        state.sendResultsTo(outputs);
        try {
            batch = intake.join(trigger, inputs, outputs);
            outputs.transfer(batch.joined());
        } catch (ConfigurationException e) {
            // What a crash has left behind may be what leaves the windows no room.
            files.sweep(inputs.onLoop(), state);
            throw e;
        } finally {
            state.sendResultsTo(null);
            outputs.release();
        }
        intake.store(trigger.session());
        long held = Stream.of(Side.values())
                .mapToLong(side -> state.join().statistics(side).records())
                .sum();
        if (held != countedAsHeld.get()) {
            trigger.session().adjustCounter("Records Held", held - countedAsHeld.get(), false);
        }
        files.sweep(inputs.onLoop(), state);
        boolean flushPending = inputs.hasMarker();
        trigger.session().commitAsync(() -> {
            countedAsHeld.set(held);
            committed = intake;
            files.committed();
            statistics.count(batch.arrivals(), outputs.counts(), outputs.incidents());
            outputs.incidents().post(environment.bulletins(), flushPending);
        });
        return batch;
    }

    /**
     * Updates View State, and returns the property that shows the statistics. Empty while there is no committed state.
     */
    public Optional<PropertyDescriptor> publish(StateManager stateManager) {
        return Optional.ofNullable(committed).map(intake -> statistics.publish(intake, stateManager, environment));
    }

    public void warnOfSetUp(Loop loop) {
        warnings.warnOfSetUp(loop);
    }

    /** Call it after the last trigger. Terminate needs no such call, because it rolls the sessions back itself. */
    public void finish() {
        Optional.ofNullable(committed).ifPresent(intake -> intake.state.close());
        if (heldInputs != null) {
            heldInputs.saveOffsets();
            heldInputs.putBack();
        }
    }

    /** Safe from any thread. */
    public void stop() {
        formats.values().forEach(ContentFormat::stop);
    }
}
