package io.mwjoin.testbed.bench;

import io.mwjoin.table.lookup.EngineSettings;
import io.mwjoin.table.lookup.FetchMethod;
import io.mwjoin.table.lookup.Strategy;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.testbed.bench.TableEngineRun.Input;
import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.workload.PaperTable;
import io.mwjoin.testbed.workload.ZipfKeys;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** The experiment of Naeem, Nguyen and Weber on the engine alone: the three strategies, beside a join to one table. */
record PaperExperiment(BenchmarkDatabase server, int passes) {
    private static final long MEMORY = 128 << 20;

    /** The paper gives neither the size of its queue nor its threshold. */
    private static final int CONCURRENT_QUEUE = 15_000;

    private static final int THRESHOLD = 2;
    private static final int PAGED_TUPLES = 100_000;
    private static final int TUPLES = 500_000;
    private static final List<PaperTable> TABLES = Workload.STANDARD.paperTables();

    void run(Path folder) throws Exception {
        JdbcAddress database = server.with(TABLES);
        Figures figures = new Figures();
        for (boolean paged : List.of(true, false)) {
            Map<String, TableEngineRun> engines = engines(database, paged);
            Map<String, List<Double>> rates = new LinkedHashMap<>();
            // The engines take turns. The first pass warms up.
            for (int pass = 0; pass <= passes; pass++) {
                for (Map.Entry<String, TableEngineRun> engine : engines.entrySet()) {
                    rates.computeIfAbsent(engine.getKey(), name -> new ArrayList<>())
                            .add(engine.getValue().tuplesPerSecond(paged ? PAGED_TUPLES : TUPLES));
                }
            }
            rates.forEach((name, all) ->
                    figures.add((paged ? "paged: " : "defaults: ") + name + ": tuples/s", all.subList(1, all.size())));
            for (TableEngineRun engine : engines.values()) {
                engine.close();
            }
        }
        figures.write(folder.resolve("paper.csv"));
    }

    private static Map<String, TableEngineRun> engines(JdbcAddress database, boolean paged) throws TableException {
        Map<String, TableEngineRun> engines = new LinkedHashMap<>();
        // Each of the paper's hash tables holds two thirds as many tuples as the queue of Concurrent.
        int hashTable = CONCURRENT_QUEUE * 2 / 3;
        engines.put(
                "one table", new TableEngineRun(database, inputs(1), settings(Strategy.SEQUENTIAL, paged, hashTable)));
        for (Strategy strategy : Strategy.values()) {
            int waiting = strategy == Strategy.CONCURRENT ? CONCURRENT_QUEUE : 2 * hashTable;
            engines.put(strategy.name(), new TableEngineRun(database, inputs(2), settings(strategy, paged, waiting)));
        }
        return engines;
    }

    /** The smallest keys are the hottest, which favours pages. The paper does not say where its hot keys lie. */
    private static List<Input> inputs(int tables) {
        return TABLES.subList(0, tables).stream()
                .map(table -> new Input(
                        table.name(),
                        new ZipfKeys(
                                table.size(),
                                1,
                                ZipfKeys.Placement.CLUSTERED,
                                table.name().hashCode())))
                .toList();
    }

    private static EngineSettings settings(Strategy strategy, boolean paged, int waiting) {
        return new EngineSettings(
                strategy,
                paged ? FetchMethod.PAGE : FetchMethod.ADAPTIVE,
                MEMORY,
                1,
                paged ? OptionalInt.of(waiting) : OptionalInt.empty(),
                OptionalInt.empty(),
                paged ? OptionalInt.of(THRESHOLD) : OptionalInt.empty());
    }
}
