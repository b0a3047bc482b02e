package io.mwjoin.source.jdbc;

import io.mwjoin.source.TableRequest;
import io.mwjoin.source.jdbc.connection.Connections;
import io.mwjoin.source.jdbc.poll.ChangeFeed;
import io.mwjoin.source.jdbc.query.RowLimits;
import io.mwjoin.source.jdbc.query.TableDescriber;
import io.mwjoin.source.jdbc.query.TableDescription;
import io.mwjoin.table.Connector;
import io.mwjoin.table.TableSchema;
import io.mwjoin.table.lookup.EngineSettings;
import io.mwjoin.table.lookup.Source;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.value.Names;
import java.sql.Connection;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.processor.exception.ProcessException;
import org.jspecify.annotations.Nullable;

/** Describes and opens a database table. All its calls count towards Concurrent Queries, so that a lock on one table keeps no other waiting. Thread-safe. */
public final class JdbcConnector implements Connector {
    /**
     * What all of a processor's tables share.
     *
     * @param nativeTimes whether joined times go to PutDatabaseRecord in NiFi's own types
     * @param debug is offered a line about each query
     */
    public record Settings(
            RowLimits limits,
            Duration queryTimeout,
            int concurrentQueries,
            boolean nativeTimes,
            LongSupplier clock,
            Consumer<Supplier<String>> debug) {
        public static Settings of(
                EngineSettings engine,
                Duration queryTimeout,
                boolean nativeTimes,
                LongSupplier clock,
                Consumer<Supplier<String>> debug) {
            return new Settings(
                    new RowLimits(engine), queryTimeout, engine.concurrentQueries(), nativeTimes, clock, debug);
        }
    }

    /** The database is the name for a DBCPConnectionPoolLookup, or null for a plain pool. */
    public record Pool(DBCPService service, @Nullable String database) {}

    private final TableRequest request;
    private final Pool pool;
    private final Settings settings;
    private final long changeFeedBytes;
    private final Consumer<String> warnings;
    private final Connections connections;
    private volatile @Nullable TableDescription described;

    public JdbcConnector(
            TableRequest request, Pool pool, Settings settings, long changeFeedBytes, Consumer<String> warnings) {
        this.request = request;
        this.pool = pool;
        this.settings = settings;
        this.changeFeedBytes = changeFeedBytes;
        this.warnings = warnings;
        this.connections =
                new Connections(this::connect, settings.queryTimeout(), settings.concurrentQueries(), settings.debug());
    }

    /** The pool gets no other attribute, since the cache would mix the databases that another one picked. */
    private Connection connect() throws TableException {
        String database = pool.database();
        if (database == null) {
            return pool.service().getConnection();
        }
        try {
            return pool.service().getConnection(Map.of(TableRequest.DATABASE_ATTRIBUTE, database));
        } catch (ProcessException e) {
            // Only its wording tells an unknown name from a database that is down.
            if (e.getCause() == null
                    && String.valueOf(e.getMessage()).endsWith("found for " + TableRequest.DATABASE_ATTRIBUTE)) {
                throw TableException.unknownTenant(
                        "Join '%s': the DBCPConnectionPoolLookup has no pool named %s. Correct the FlowFile's attribute %s, or add that pool."
                                .formatted(request.join(), Names.quote(database), TableRequest.DATABASE_ATTRIBUTE));
            }
            throw e;
        }
    }

    @Override
    public TableSchema describe() throws TableException {
        TableDescription table = TableDescriber.describe(connections, request);
        if (settings.nativeTimes() && !table.equals(described)) {
            TableChecks.shiftedOnLoad(connections, table).ifPresent(warnings);
        }
        described = table;
        return table;
    }

    @Override
    public Source open(TableSchema schema) {
        TableDescription table = (TableDescription) schema;
        Stream.of(
                        TableWarnings.onKeyIndex(table),
                        TableWarnings.onSearchedKey(table),
                        TableWarnings.onUpdatedColumn(table))
                .flatMap(Optional::stream)
                .forEach(warnings);
        Connections own = connections.sharingTheLimit();
        return new JdbcTable(
                table,
                own,
                settings.limits(),
                warnings,
                table.updated() == null ? null : new ChangeFeed(table, own, changeFeedBytes, settings.clock()));
    }

    @Override
    public void verify(TableSchema schema, Checks checks) {
        new JdbcVerifier((TableDescription) schema, connections, settings.limits(), checks)
                .verify(settings.nativeTimes());
    }

    @Override
    public Object pool() {
        return pool;
    }

    @Override
    public void cancel() {
        connections.cancelAll();
    }

    @Override
    public void close() {
        connections.close();
    }
}
