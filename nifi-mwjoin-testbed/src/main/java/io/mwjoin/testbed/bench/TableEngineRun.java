package io.mwjoin.testbed.bench;

import io.mwjoin.source.TableRequest;
import io.mwjoin.source.jdbc.JdbcTable;
import io.mwjoin.source.jdbc.connection.Connections;
import io.mwjoin.source.jdbc.query.RowLimits;
import io.mwjoin.source.jdbc.query.TableDescriber;
import io.mwjoin.source.jdbc.query.TableDescription;
import io.mwjoin.table.JoinEngine;
import io.mwjoin.table.KeySource;
import io.mwjoin.table.PendingChunk;
import io.mwjoin.table.PendingChunks;
import io.mwjoin.table.TableStage;
import io.mwjoin.table.fetch.KeyColumn;
import io.mwjoin.table.fetch.StageDefinition;
import io.mwjoin.table.fetch.TableHealth;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.table.lookup.EngineSettings;
import io.mwjoin.table.lookup.Freshness;
import io.mwjoin.table.lookup.ReadOptions;
import io.mwjoin.table.lookup.Source;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.types.ValueType;
import io.mwjoin.value.PackedRow;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.dbcp2.BasicDataSource;

/** An engine alone on real tables, with one stream of keys: no NiFi, and no records. */
final class TableEngineRun implements AutoCloseable {
    private static final ReadOptions ANY_ANSWER = new ReadOptions(0, false, false);
    private static final int CHUNK_TUPLES = 1_000;
    private static final int TUPLE_BYTES = 20;
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    record Input(String table, IntSupplier keys) {}

    private final List<Input> sources;
    private final List<ValueType[]> types = new ArrayList<>();
    private final BasicDataSource pool = new BasicDataSource();
    private final JoinEngine engine;
    private final List<TableStage> stages;

    TableEngineRun(JdbcAddress database, List<Input> sources, EngineSettings settings) throws TableException {
        this.sources = sources;
        pool.setUrl(database.url());
        pool.setUsername(database.user());
        List<StageDefinition> tables = new ArrayList<>();
        for (Input source : sources) {
            Connections connections = new Connections(pool::getConnection, TIMEOUT, 1);
            TableDescription table = TableDescriber.describe(
                    connections,
                    new TableRequest(
                            source.table,
                            TableRequest.Name.parse(source.table),
                            List.of(),
                            false,
                            List.of(),
                            null,
                            TableRequest.RowsPerKey.ONE,
                            List.of(),
                            List.of(),
                            null,
                            null,
                            ZoneId.systemDefault()));
            types.add(table.fetched().stream().map(Column::kind).toArray(ValueType[]::new));
            Source rows = new JdbcTable(table, connections, new RowLimits(settings), System.err::println);
            tables.add(new StageDefinition(
                    source.table,
                    rows,
                    List.of(),
                    new Freshness(Duration.ofHours(1), Duration.ofHours(1), Duration.ZERO),
                    new TableHealth(System::nanoTime, System.err::println)));
        }
        this.engine = new JoinEngine(
                settings,
                tables.size(),
                System::nanoTime,
                Thread.ofPlatform().daemon().factory());
        this.stages = TableStage.inVisitingOrder(IntStream.range(0, tables.size())
                .mapToObj(join -> engine.open(join, tables.get(join)))
                .toList());
    }

    double tuplesPerSecond(int tuples) throws TableException, InterruptedException {
        List<long[]> stream = Stream.generate(() -> sources.stream()
                        .mapToLong(source -> source.keys.getAsInt())
                        .toArray())
                .limit(tuples)
                .toList();
        long start = System.nanoTime();
        try (PendingChunks<Tuples> pending = engine.newPendingChunks(stages)) {
            for (int sent = 0; sent < tuples || !pending.isEmpty(); ) {
                PendingChunk<Tuples> joined = pending.poll();
                int size = Math.min(Math.min(CHUNK_TUPLES, pending.room()), tuples - sent);
                if (joined != null) {
                    check(joined);
                } else if (size > 0) {
                    pending.add(new Tuples(stream.subList(sent, sent + size)));
                    sent += size;
                } else {
                    pending.await(TIMEOUT);
                }
            }
        }
        return tuples * 1e9 / (System.nanoTime() - start);
    }

    private void check(PendingChunk<Tuples> joined) {
        for (int tuple = joined.from(); tuple < joined.to(); tuple++) {
            long[] keys = joined.source().keys().get(tuple);
            for (int table = 0; table < types.size(); table++) {
                if (!Integer.valueOf((int) keys[table])
                        .equals(new PackedRow(
                                        types.get(table),
                                        joined.resultAt(table, tuple).data())
                                .values()[0])) {
                    throw new IllegalStateException("A wrong row for " + Arrays.toString(keys));
                }
            }
        }
    }

    /** Each tuple has one key for each table. */
    private record Tuples(List<long[]> keys) implements KeySource {
        @Override
        public int size() {
            return keys.size();
        }

        @Override
        public long heapBytes() {
            return (long) TUPLE_BYTES * size();
        }

        @Override
        public ReadOptions options() {
            return ANY_ANSWER;
        }

        @Override
        public boolean hasOneKeyEach(int table) {
            return true;
        }

        @Override
        public void findKeys(PendingChunk<?> tuples, int table, KeyColumn column) {
            for (int tuple = tuples.from(); tuple < tuples.to(); tuple++) {
                column.add(keys.get(tuple)[table]);
                column.endRecord();
            }
        }

        @Override
        public void tooManyKeys(int table, int limit) {
            throw new IllegalStateException("A tuple has one key");
        }
    }

    @Override
    public void close() throws SQLException {
        engine.close();
        pool.close();
    }
}
