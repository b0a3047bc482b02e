package io.mwjoin.tablejoin.flow;

import io.mwjoin.clock.Scheduler;
import io.mwjoin.clock.TimeService;
import io.mwjoin.format.ContentFormat;
import io.mwjoin.nifi.ProcessorEnvironment;
import io.mwjoin.table.JoinEngine;
import io.mwjoin.table.TableRegistry;
import io.mwjoin.table.fetch.TableHealth;
import io.mwjoin.table.lookup.EngineSettings;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.tablejoin.config.TableJoinConfiguration;
import io.mwjoin.tablejoin.config.Tenant;
import io.mwjoin.tablejoin.statistics.CounterReporter;
import io.mwjoin.tablejoin.statistics.StatisticsPublisher;
import io.mwjoin.tablejoin.statistics.StatisticsReport;
import io.mwjoin.tablejoin.statistics.TaskMetrics;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/**
 * What lives from a start of {@code MultiWaySemiStreamJoin} to its stop, and is shared by all its tasks. Thread-safe.
 */
public final class TableJoinRuntime implements AutoCloseable {
    /** The statistics properties before there are any figures. */
    public static final List<PropertyDescriptor> NO_STATISTICS = StatisticsReport.NONE.properties();

    /** Longer than it takes to give up on a query when the network is silent. */
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(4);

    private static final Duration TICK = Duration.ofMillis(500);

    private final TableJoinConfiguration configuration;
    private final ProcessorEnvironment environment;
    private final ContentFormat format;
    private final boolean needsNoContent;
    private final Scheduler scheduler;
    private final JoinEngine engine;
    private final TableRegistry registry;
    private final Tenants tenants;
    private final ParkedFlowFiles parked;
    private final LargeRecordPermit.Shared largeRecords;
    private final TaskMetrics metrics;
    private final QueueTimes queueTimes;
    private final CounterReporter counters = new CounterReporter();
    private final StatisticsPublisher statistics;
    private final TriggerMonitor monitor;
    private final List<TimeService.Timer> timers = new CopyOnWriteArrayList<>();

    /** Where no attribute picks a table. It is leased for good. */
    private final @Nullable TenantTables singleTenant;

    /**
     * Starts describing the tables, unless attributes pick them. {@code display} is given the statistics properties whenever they change. {@code forget} is
     * given this runtime once it has stopped by itself, so that its cache can be collected.
     */
    public TableJoinRuntime(
            TableJoinConfiguration configuration,
            ProcessorEnvironment environment,
            ProcessContext context,
            Consumer<List<PropertyDescriptor>> display,
            Consumer<TableJoinRuntime> forget) {
        this.configuration = configuration;
        this.environment = environment;
        EngineSettings settings = configuration.engineSettings();
        TimeService time = environment.time();
        int tasks = Math.max(1, context.getMaxConcurrentTasks());
        this.format = configuration
                .format()
                .create(configuration.layout(), configuration.nativeTimes(), settings.memoryBytes(), environment);
        this.needsNoContent = configuration.graph().needsNoContent();
        this.scheduler = environment.newScheduler();
        // Each task can be waiting for the tables of another tenant.
        this.engine = new JoinEngine(
                settings,
                configuration.joins().size() * (configuration.hasTenants() ? tasks : 1),
                time::nanoTime,
                environment.threads());
        this.registry = new TableRegistry(engine, scheduler, time::nanoTime);
        this.tenants = new Tenants(configuration, registry, environment);
        this.parked = new ParkedFlowFiles(tenant -> configuration.hasTenants() && tenants.isBlocked(tenant), time);
        this.largeRecords = new LargeRecordPermit.Shared(settings, tasks);
        this.metrics = new TaskMetrics(time);
        this.queueTimes =
                new QueueTimes(engine, time, configuration.joins().stream().anyMatch(join -> join.freshness()
                        .followsQueue()));
        this.monitor = new TriggerMonitor(
                environment, context, configuration.lateRowWait().isPositive());
        this.statistics = new StatisticsPublisher(
                engine, metrics, this::blockedReason, settings, context.getStateManager(), display, environment);
        this.singleTenant = configuration.hasTenants() ? null : describeSingleTenant();
        timers.add(scheduler.repeat(() -> tick(forget), TICK, TICK));
        timers.add(scheduler.repeat(statistics::publish, StatisticsPublisher.INTERVAL, StatisticsPublisher.INTERVAL));
    }

    /** A fault is posted even if no FlowFile is waiting. */
    private TenantTables describeSingleTenant() {
        try {
            TenantTables tables = tenants.lease(Tenant.SINGLE);
            tables.describeSoon();
            return tables;
        } catch (TableException e) {
            throw new IllegalStateException("No attribute picks a table, so every name is known", e);
        }
    }

    private void tick(Consumer<TableJoinRuntime> forget) {
        if (monitor.isAbandoned()) {
            stopByItself(forget);
            return;
        }
        tenants.releaseIdle();
        registry.retryAndCancel();
        monitor.reportStalls();
    }

    /** Does all that a stop does, because one that comes later will no longer find this runtime. */
    private void stopByItself(Consumer<TableJoinRuntime> forget) {
        try {
            close();
            statistics.publish();
        } finally {
            forget.accept(this);
        }
    }

    TableJoinConfiguration configuration() {
        return configuration;
    }

    ProcessorEnvironment environment() {
        return environment;
    }

    boolean needsNoContent() {
        return needsNoContent;
    }

    ContentFormat format() {
        return format;
    }

    /** Whether a trigger should leave the database alone for now, because it has been failing. */
    boolean isBackingOff() {
        return singleTenant != null
                && singleTenant.tables.stream()
                        .anyMatch(table -> table.blocks() && table.health().isPausing());
    }

    JoinEngine engine() {
        return engine;
    }

    Tenants tenants() {
        return tenants;
    }

    ParkedFlowFiles parked() {
        return parked;
    }

    QueueTimes queueTimes() {
        return queueTimes;
    }

    TableRegistry registry() {
        return registry;
    }

    TriggerMonitor monitor() {
        return monitor;
    }

    LargeRecordPermit.Shared largeRecords() {
        return largeRecords;
    }

    /** Why no record is joined at present, if that is not for lack of input, in the words of the statistics. */
    private Optional<String> blockedReason() {
        return monitor.waitsForDatabase()
                ? Optional.of("database")
                : registry.recentFault().map(fault -> fault == TableHealth.State.DOWN ? "database" : "error");
    }

    TaskMetrics metrics() {
        return metrics;
    }

    void reportCounters(ProcessSession session) {
        counters.report(session, engine);
    }

    /** The runtime closes itself soon, unless triggers go on. */
    public void unscheduled() {
        monitor.unscheduled();
    }

    /** Does not wait for any thread, and may be called again. */
    @Override
    public void close() {
        timers.forEach(TimeService.Timer::cancel);
        format.stop();
        registry.close();
        scheduler.close();
    }

    /**
     * After {@link #close}: publishes the last figures, and waits briefly for the connections to return to their pools.
     */
    public void awaitStop() throws InterruptedException {
        statistics.publish();
        if (!scheduler.awaitTermination(STOP_TIMEOUT) || !engine.awaitTermination(STOP_TIMEOUT)) {
            environment
                    .log()
                    .warn(
                            "A query is still running. It has been cancelled, and its connection returns to the pool when the driver lets go.");
        }
    }
}
