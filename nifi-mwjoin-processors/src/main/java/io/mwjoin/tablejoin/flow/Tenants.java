package io.mwjoin.tablejoin.flow;

import io.mwjoin.nifi.ProcessorEnvironment;
import io.mwjoin.table.TableRegistry;
import io.mwjoin.table.copy.TableCopies;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.tablejoin.config.Connectors;
import io.mwjoin.tablejoin.config.TableJoinConfiguration;
import io.mwjoin.tablejoin.config.Tenant;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The tenants that have sent FlowFiles lately. An idle tenant is let go,
 * with its threads and cached rows. Where no attribute picks a table there is one tenant, for good. Thread-safe.
 */
final class Tenants {
    private static final int MAX_TENANTS = 256;
    private static final Duration MAX_IDLE = Duration.ofMinutes(10);

    private static final class Entry {
        final TenantTables tables;
        int leases;
        long usedAt;

        Entry(TenantTables tables) {
            this.tables = tables;
        }
    }

    private final TableJoinConfiguration configuration;
    private final TableRegistry registry;
    private final Connectors connectors;
    private final TableCopies copies;
    private final ProcessorEnvironment environment;
    private final Map<Tenant, Entry> entries = new HashMap<>();

    Tenants(TableJoinConfiguration configuration, TableRegistry registry, ProcessorEnvironment environment) {
        this.configuration = configuration;
        this.registry = registry;
        this.connectors = new Connectors(configuration, environment.time(), environment.threads(), environment.log());
        this.copies = new TableCopies(
                environment.folder(configuration.diskBudget()),
                configuration.joins().stream()
                        .filter(TableJoinConfiguration.Join::copied)
                        .map(TableJoinConfiguration.Join::identity)
                        .toList(),
                configuration.engineSettings(),
                environment.time());
        this.environment = environment;
    }

    /** The tenant's tables, which stay open until the matching call of {@link #giveBack}. Throws if its attributes can name none. */
    synchronized TenantTables lease(Tenant tenant) throws TableException {
        Entry entry = entries.get(tenant);
        if (entry == null) {
            entry = new Entry(new TenantTables(tenant, configuration, registry, connectors, copies, environment));
            entries.put(tenant, entry);
        }
        entry.leases++;
        return entry.tables;
    }

    /** A tenant that is not {@code known} to the database is let go at once, so that wrong attributes push no real tenant out. */
    synchronized void giveBack(Tenant tenant, boolean known) {
        Entry entry = Objects.requireNonNull(entries.get(tenant));
        entry.leases--;
        entry.usedAt = environment.time().nanoTime();
        if (!known && entry.leases == 0) {
            release(tenant);
        } else if (entries.size() > MAX_TENANTS) {
            releasable()
                    .min(Comparator.comparingLong(each -> each.getValue().usedAt - entry.usedAt))
                    .map(Map.Entry::getKey)
                    .ifPresent(this::release);
        }
    }

    synchronized void releaseIdle() {
        long now = environment.time().nanoTime();
        releasable()
                .filter(each -> now - each.getValue().usedAt >= MAX_IDLE.toNanos())
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::release);
        copies.deleteExpired();
    }

    private Stream<Map.Entry<Tenant, Entry>> releasable() {
        return entries.entrySet().stream().filter(each -> each.getValue().leases == 0 && configuration.hasTenants());
    }

    private void release(Tenant tenant) {
        Objects.requireNonNull(entries.remove(tenant)).tables.release();
    }

    /** Whether one of its tables keeps all its FlowFiles queued. */
    synchronized boolean isBlocked(Tenant tenant) {
        Entry entry = entries.get(tenant);
        return entry != null && entry.tables.isBlocked();
    }
}
