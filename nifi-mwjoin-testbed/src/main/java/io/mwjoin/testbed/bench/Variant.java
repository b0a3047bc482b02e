package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.nifi.Bundle;
import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.NifiClient;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.workload.PaperTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A flow that is measured, at one task count. */
record Variant(Kind kind, int tasks) {
    static final String LOOKUP_RECORD = FolderFlow.STANDARD + "LookupRecord";
    static final Variant DEFAULTS = new Variant(Kind.DEFAULTS, 1);
    static final Variant DIRECT = new Variant(Kind.DIRECT, 1);
    static final Variant CHAIN_DEFAULTS = new Variant(Kind.CHAIN_DEFAULTS, 1);
    static final Variant CHAIN = new Variant(Kind.CHAIN, 4);

    private static final Map<String, String> EXPIRATIONS =
            Map.of("Cache Expiration", "5 mins", "Missing Key Expiration", "10 secs");

    enum Kind {
        /** A pool and the joins, and nothing else. It is to be compared with {@link #CHAIN_DEFAULTS}. */
        DEFAULTS("mwjoin defaults"),
        /** Like all further kinds of mwjoin it has expirations, because the tuned rivals cache too. */
        DIRECT("mwjoin with expirations"),
        /** With a Record Reader and Writer. */
        ADAPTIVE("mwjoin with a reader"),
        /** With Concurrent Queries 4. */
        CONCURRENT("mwjoin with 4 queries"),
        /** With a copy of each table on disk. */
        COPY("mwjoin with a copy"),
        /** The build that {@code --baseline} names, set up as {@link #DIRECT}. */
        BASELINE("baseline"),
        /** LookupRecord and its service at their defaults, which cache nothing. */
        CHAIN_DEFAULTS("chain defaults"),
        CHAIN("tuned chain"),
        BATCHING("plain batching"),
        /** Its tasks are the parallelism of its job. */
        FLINK("Flink");

        final String label;

        Kind(String label) {
            this.label = label;
        }
    }

    /** A rival runs with the task counts at which it has been fastest on two cores. */
    static List<Variant> of(Workload workload) {
        if (workload.equals(Workload.DISTANT)) {
            return List.of(
                    DIRECT, new Variant(Kind.CONCURRENT, 1), new Variant(Kind.COPY, 1), new Variant(Kind.BATCHING, 4));
        }
        List<Variant> variants = new ArrayList<>(List.of(
                DEFAULTS,
                DIRECT,
                new Variant(Kind.ADAPTIVE, 1),
                CHAIN,
                new Variant(Kind.BATCHING, 2),
                new Variant(Kind.BATCHING, 4)));
        if (workload.equals(Workload.STANDARD)) {
            variants.addAll(List.of(
                    new Variant(Kind.COPY, 1), CHAIN_DEFAULTS, new Variant(Kind.FLINK, 4), new Variant(Kind.FLINK, 8)));
        } else if (workload.equals(Workload.CACHED)) {
            variants.addAll(List.of(new Variant(Kind.FLINK, 2), new Variant(Kind.FLINK, 4)));
        }
        return variants;
    }

    String label() {
        return kind.label + ", " + tasks + (tasks == 1 ? " task" : " tasks");
    }

    Rig start(NifiClient nifi, Workload workload, JdbcAddress database) throws Exception {
        if (kind == Kind.FLINK) {
            return FlinkRig.lookupJoin(workload, database, tasks);
        }
        MeasuredFlow flow = new MeasuredFlow(nifi, label());
        build(flow, workload.paperTables(), database);
        flow.start();
        if (kind == Kind.COPY) {
            awaitCopies(flow.group.processors("MultiWaySemiStreamJoin").getFirst(), workload.paperTables());
        }
        return flow;
    }

    private static void awaitCopies(FlowProcessor join, List<PaperTable> tables) throws Exception {
        for (PaperTable table : tables) {
            Machine.await("a copy", Duration.ofMinutes(5), Duration.ofMillis(500), () -> Integer.toString(table.size())
                    .equals(join.localState().get(table.name() + ".copy.rows")));
        }
    }

    private void build(MeasuredFlow flow, List<PaperTable> tables, JdbcAddress database) {
        Map<String, String> pool = new HashMap<>(database.poolProperties());
        pool.put("Max Total Connections", "64");
        pool.put("dbcp-max-idle-conns", "64");
        String poolId = flow.group.service("org.apache.nifi.dbcp.DBCPConnectionPool", pool);
        Map<String, String> properties =
                new HashMap<>(Map.of("Database Connection Pooling Service", poolId, "Memory Budget", "128 MB"));
        if (kind == Kind.ADAPTIVE || kind == Kind.BATCHING) {
            properties.putAll(Map.of("Record Reader", flow.reader, "Record Writer", flow.writer));
        }
        switch (kind) {
            case DEFAULTS, DIRECT, ADAPTIVE, CONCURRENT, COPY, BASELINE -> join(flow, tables, properties);
            case BATCHING -> {
                properties.put("Tables", tables.stream().map(PaperTable::name).collect(Collectors.joining(",")));
                tune(flow.append(MeasuredFlow.PROCESSORS + "PlainBatching", properties));
            }
            case CHAIN, CHAIN_DEFAULTS -> tables.forEach(table -> lookUp(flow, poolId, table));
            case FLINK -> throw new IllegalStateException("Flink runs outside NiFi");
        }
    }

    private void join(MeasuredFlow flow, List<PaperTable> tables, Map<String, String> properties) {
        if (kind != Kind.DEFAULTS) {
            properties.putAll(EXPIRATIONS);
        }
        if (kind == Kind.BASELINE) {
            properties.put("Content Format", "JSON");
        }
        if (kind == Kind.CONCURRENT) {
            properties.put("Concurrent Queries", "4");
        }
        for (PaperTable table : tables) {
            properties.put(table.name(), "/" + table.keyField());
            if (kind == Kind.COPY) {
                properties.put(table.name() + ".copy", "true");
                properties.put(table.name() + ".cache.expiration", "1 hour");
            }
        }
        Bundle bundle = kind == Kind.BASELINE ? Bundle.BASELINE : Bundle.CURRENT;
        flow.append(flow.group.processor(bundle, FolderFlow.JOIN, properties), "unmatched", "failure")
                .tasks(tasks);
    }

    private void lookUp(MeasuredFlow flow, String pool, PaperTable table) {
        String service = flow.group.service(
                "org.apache.nifi.lookup.db.DatabaseRecordLookupService",
                Map.of(
                        "dbrecord-lookup-dbcp-service", pool,
                        "dbrecord-lookup-table-name", table.name(),
                        "dbrecord-lookup-key-column", "id",
                        "dbrecord-lookup-value-columns", String.join(",", PaperTable.COLUMNS),
                        "dbrecord-lookup-cache-size",
                                Integer.toString(kind == Kind.CHAIN ? Workload.RIVALS_CACHED_ROWS : 0)));
        tune(flow.append(
                LOOKUP_RECORD,
                lookupRecord(flow.reader, flow.writer, service, table.keyField(), table.name()),
                "failure"));
    }

    static Map<String, String> lookupRecord(String reader, String writer, String service, String key, String result) {
        return Map.of(
                "record-reader", reader,
                "record-writer", writer,
                "lookup-service", service,
                "result-record-path", "/" + result,
                "key", "/" + key);
    }

    /** A Run Duration lets small FlowFiles share a commit. */
    private void tune(FlowProcessor rival) {
        rival.tasks(tasks).configure(Map.of("runDurationMillis", kind == Kind.CHAIN_DEFAULTS ? 0 : 25));
    }
}
