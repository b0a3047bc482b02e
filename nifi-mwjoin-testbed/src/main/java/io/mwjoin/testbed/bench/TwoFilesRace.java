package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.FlowQueue;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.FolderFlow.Format;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.system.Folders;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.workload.TwoFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Two unsorted CSV files in a heap of 512 MB: beside JoinEnrichment's SQL until that fails, and beside DuckDB with as much memory. */
final class TwoFilesRace {
    private static final List<Integer> SMALL_MEGABYTES = List.of(50, 100);
    private static final int LARGE_MEGABYTES = 2048;
    private static final Duration RIVAL_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration KILL_AFTER = Duration.ofSeconds(20);
    private static final List<String> SIDES = List.of("left", "right");

    private final Figures figures = new Figures();

    private static TwoFiles filesOf(int megabytes) {
        return new TwoFiles((int) (((long) megabytes << 20) / TwoFiles.ROW_BYTES));
    }

    void run(Path folder) throws Exception {
        try (NifiServer nifi = Benchmark.launch(Benchmark.SMALL_HEAP_MEGABYTES, null)) {
            ours(nifi, SMALL_MEGABYTES.getFirst());
            for (int megabytes : SMALL_MEGABYTES) {
                figures.add("mwjoin: " + megabytes + " MB: ms", ours(nifi, megabytes));
            }

            figures.add("mwjoin after a kill: " + LARGE_MEGABYTES + " MB: ms", ours(nifi, LARGE_MEGABYTES));
            raceEnrichment(nifi);
        }
        duckDb(LARGE_MEGABYTES);
        figures.write(folder.resolve("two-files.csv"));
    }

    private static double ours(NifiServer nifi, int megabytes) throws Exception {
        TwoFiles files = filesOf(megabytes);
        Path scratch = Folders.scratch("files");
        try (FolderFlow flow = new FolderFlow(nifi.client(), "two files", null, Format.CSV, Format.CSV)) {
            FlowProcessor join = flow.windowJoin(TwoFiles.PROPERTIES);
            for (String side : SIDES) {
                flow.send(files.write(scratch, side));
            }
            flow.source.start();
            flow.queue("input").awaitSize(2, Duration.ofMinutes(10));
            if (megabytes == LARGE_MEGABYTES) {
                Machine.await("the inbox", Duration.ofMinutes(1), Duration.ofMillis(50), () -> flow.unsent() == 0);
                join.start();
                Thread.sleep(KILL_AFTER);
                nifi.process().kill();
                nifi.launch();
                nifi.awaitReady();
            }
            double millis = timeOf(flow, join, Duration.ofMinutes(30));
            check(flow, files, true);
            return millis;
        } finally {
            Folders.delete(scratch);
        }
    }

    private static double timeOf(FolderFlow flow, FlowProcessor join, Duration timeout) throws Exception {
        join.awaitValid();
        long start = System.nanoTime();
        join.runStatus("RUNNING");
        flow.queue("success").awaitSize(1, timeout);
        return (System.nanoTime() - start) / 1e6;
    }

    private static void check(FolderFlow flow, TwoFiles files, boolean inOrder) throws Exception {
        for (FlowProcessor sink : flow.group.processors("PutFile")) {
            sink.start();
        }
        flow.queue("success").awaitSize(0, Duration.ofMinutes(10));
        files.check(flow.output("success").getFirst(), inOrder);
    }

    /** It comes last, because NiFi is of no more use once its heap has run out. */
    private void raceEnrichment(NifiServer nifi) throws Exception {
        enrichment(nifi, SMALL_MEGABYTES.getFirst());
        for (int megabytes : SMALL_MEGABYTES) {
            try {
                figures.add("JoinEnrichment: " + megabytes + " MB: ms", enrichment(nifi, megabytes));
            } catch (IOException | RuntimeException e) {
                System.out.printf(
                        "  JoinEnrichment fails at %d MB, %s an OutOfMemoryError in the log%n",
                        megabytes, Files.readString(nifi.log()).contains("OutOfMemoryError") ? "with" : "without");
                nifi.process().kill();
                return;
            }
        }
    }

    /** Its reader takes every field as text, which is faster than inferring a schema. */
    private static double enrichment(NifiServer nifi, int megabytes) throws Exception {
        TwoFiles files = filesOf(megabytes);
        Path scratch = Folders.scratch("files");
        FolderFlow flow = new FolderFlow(nifi.client(), "enrichment", null, Format.CSV, Format.CSV);
        flow.group.configureService(flow.reader, Map.of("schema-access-strategy", "csv-header-derived"));
        flow.group.services("ENABLED");
        FlowProcessor join = flow.group
                .processor(
                        FolderFlow.STANDARD + "JoinEnrichment",
                        Map.of(
                                "Original Record Reader",
                                flow.reader,
                                "Enrichment Record Reader",
                                flow.reader,
                                "Record Writer",
                                flow.writer,
                                "Join Strategy",
                                "SQL",
                                "SQL",
                                "SELECT o.*, e.right_code, e.right_text FROM original o JOIN enrichment e ON o.id = e.id"))
                .configure(Map.of("autoTerminatedRelationships", List.of("original", "timeout", "failure")));
        flow.sink(join, "joined", "success");
        for (String side : SIDES) {
            FlowProcessor role = flow.group.processor(
                    FolderFlow.STANDARD + "GenerateFlowFile",
                    Map.of(
                            "enrichment.group.id",
                            "1",
                            "enrichment.role",
                            side.equals("left") ? "ORIGINAL" : "ENRICHMENT"));
            FlowProcessor fetch = flow.group
                    .processor(
                            FolderFlow.STANDARD + "FetchFile",
                            Map.of(
                                    "File to Fetch",
                                    files.write(scratch, side).toString(),
                                    "Completion Strategy",
                                    "Delete File"))
                    .configure(Map.of(
                            "autoTerminatedRelationships", List.of("not.found", "permission.denied", "failure")));
            flow.group.connect(role, "success", fetch);
            FlowQueue fetched = flow.group.connect(fetch, "success", join);
            role.awaitValid();
            role.runStatus("RUN_ONCE");
            fetch.start();
            fetched.awaitSize(1, Duration.ofMinutes(1));
        }
        double millis = timeOf(flow, join, RIVAL_TIMEOUT);
        check(flow, files, false);
        flow.close();
        return millis;
    }

    private void duckDb(int megabytes) throws IOException {
        TwoFiles files = filesOf(megabytes);
        Path scratch = Folders.scratch("duckdb");
        Path joined = scratch.resolve("joined.csv");
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "SET memory_limit = '%dMiB'; SET temp_directory = '%s'; SET preserve_insertion_order = false"
                            .formatted(Benchmark.SMALL_HEAP_MEGABYTES, scratch.resolve("spill")));
            String query = "COPY (SELECT * FROM read_csv('%s') l JOIN read_csv('%s') r USING (id)) TO '%s'"
                    .formatted(files.write(scratch, "left"), files.write(scratch, "right"), joined);
            long start = System.nanoTime();
            statement.execute(query);
            double millis = (System.nanoTime() - start) / 1e6;
            files.check(joined, false);
            figures.add("DuckDB: " + megabytes + " MB: ms", millis);
        } catch (SQLException e) {
            System.out.printf("  DuckDB fails at %d MB: %s%n", megabytes, e.getMessage());
        } finally {
            Folders.delete(scratch);
        }
    }
}
