package io.mwjoin.table;

import io.mwjoin.clock.Scheduler;
import io.mwjoin.table.fetch.TableHealth;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The tables that are in use. Tenants that mean the same table share it, and it is closed when the last of them lets go. The registry also tries
 * the tables that have a fault again, and keeps those that hang from taking all of a pool's connections. Thread-safe.
 */
public final class TableRegistry implements AutoCloseable {
    /** For each pool: how many connections the tables may hold that hang, or are tried again. A single table may hold more. NiFi's pool has eight connections by default. */
    private static final int MAX_HELD_CONNECTIONS = 2;

    private static final Duration MIN_SLOW_CALL_THRESHOLD = Duration.ofMillis(500);

    private static final class Entry {
        final Table table;
        int users;

        Entry(Table table) {
            this.table = table;
        }
    }

    private final JoinEngine engine;
    private final Scheduler scheduler;
    private final LongSupplier clock;
    private final Map<Object, Entry> entries = new LinkedHashMap<>();
    private boolean closed;

    public TableRegistry(JoinEngine engine, Scheduler scheduler, LongSupplier clock) {
        this.engine = engine;
        this.scheduler = scheduler;
        this.clock = clock;
    }

    /** The table with this key, which is made if it is new. Every call needs one of {@link #release}. */
    public synchronized Table acquire(Object key, Supplier<Table.Definition> definition) {
        Entry entry =
                entries.computeIfAbsent(key, same -> new Entry(new Table(definition.get(), engine, scheduler, clock)));
        entry.users++;
        if (closed) {
            entry.table.close();
        }
        return entry.table;
    }

    public synchronized void release(Object key) {
        Entry entry = Objects.requireNonNull(entries.get(key));
        if (--entry.users == 0) {
            entries.remove(key);
            entry.table.close();
        }
    }

    private synchronized List<Table> tables() {
        return entries.values().stream().map(entry -> entry.table).toList();
    }

    /** A fault that some table has, or has had lately. */
    public Optional<TableHealth.State> recentFault() {
        return tables().stream()
                .flatMap(table -> Stream.ofNullable(table.health().recentFault()))
                .findFirst();
    }

    /** How long other tenants wait for this table. Where many hang at once, they would otherwise wait for each in turn. */
    public Duration slowCallThresholdOf(Table table) {
        Duration own = table.health().slowCallThreshold();
        long down = tables().stream()
                .filter(other -> other.health().state() == TableHealth.State.DOWN)
                .count();
        return own.compareTo(TableHealth.FIRST_SLOW_CALL_THRESHOLD) > 0
                ? own
                : Collections.max(List.of(MIN_SLOW_CALL_THRESHOLD, own.dividedBy(down + 1)));
    }

    /** Cancels the calls that hang beyond the limit, and starts the retries that are due. Never waits. */
    public synchronized void retryAndCancel() {
        if (!closed) {
            tables().stream()
                    .collect(Collectors.groupingBy(
                            table -> table.definition.connector().pool()))
                    .values()
                    .forEach(TableRegistry::retryAndCancel);
        }
    }

    private static void retryAndCancel(List<Table> ofOnePool) {
        List<Table> due = ofOnePool.stream()
                .filter(Table::isDueForRetry)
                .sorted(Comparator.comparingInt(Table::retries))
                .toList();
        int held = 0;
        for (Table table : ofOnePool) {
            TableHealth health = table.health();
            if (table.definition.amongTenants() && (health.hangs() || (health.hasFault() && health.isBusy()))) {
                // A retry that hangs is cancelled for those that wait, so that a recovered table is soon found.
                boolean makesWay = (held > 0 && held + health.calls() > MAX_HELD_CONNECTIONS)
                        || (health.hasFault() && health.hangs() && !due.isEmpty());
                if (makesWay) {
                    table.cancel();
                } else {
                    held += health.calls();
                }
            }
        }
        for (Table table : due) {
            if (!table.definition.amongTenants() || held++ < MAX_HELD_CONNECTIONS) {
                table.retry();
            }
        }
    }

    /** Closes the engine too. Does not wait for any thread. */
    @Override
    public synchronized void close() {
        closed = true;
        engine.close();
        tables().forEach(Table::close);
    }
}
