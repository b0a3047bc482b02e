package io.mwjoin.testbed.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.mwjoin.testbed.network.LookupServer;
import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.FlowQueue;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.FolderFlow.Format;
import io.mwjoin.testbed.nifi.NifiClient;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.workload.ZipfKeys;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** RestLookupService at 20 ms a call, behind the join and behind LookupRecord, with as many calls at a time. Each starts with an empty cache. */
final class ServiceRates {
    private static final int CALLS = 32;
    private static final int RECORDS = 100_000;
    private static final int FILE = 250;

    /** LookupRecord caches nothing, so its rate does not depend on the number of records. */
    private static final int RIVALS_RECORDS = 2 * CALLS * FILE;

    private final Figures figures = new Figures();

    void run(NifiServer nifi, Path folder) throws Exception {
        try (LookupServer server = new LookupServer(Duration.ofMillis(20))) {
            for (int keys : List.of(10_000, 1_000_000)) {
                measure(nifi, server, keys, true);
                measure(nifi, server, keys, false);
            }
        }
        figures.write(folder.resolve("service.csv"));
    }

    private void measure(NifiServer nifi, LookupServer server, int keys, boolean ours) throws Exception {
        int records = ours ? RECORDS : RIVALS_RECORDS;
        try (FolderFlow flow = new FolderFlow(nifi.client(), "service", null, Format.JSON, Format.JSON)) {
            String service = server.addServiceTo(flow, "EVALUATED");
            FlowProcessor lookup = ours
                    ? flow.unconnectedJoin(Map.of(
                                    "Content Format",
                                    "AUTOMATIC",
                                    "c",
                                    "/k",
                                    "c.service",
                                    service,
                                    "Concurrent Queries",
                                    "" + CALLS))
                            .configure(Map.of("autoTerminatedRelationships", List.of("unmatched", "failure")))
                    : flow.group
                            .processor(
                                    Variant.LOOKUP_RECORD,
                                    Variant.lookupRecord(flow.reader, flow.writer, service, "k", "c"))
                            .tasks(CALLS)
                            .configure(Map.of("autoTerminatedRelationships", List.of("failure")));
            FlowQueue input = flow.group.connect(flow.source, "success", lookup);
            FlowProcessor sink = flow.sink(lookup, "success", "success");
            flow.group.services("ENABLED");
            ZipfKeys zipf = new ZipfKeys(keys, 1, ZipfKeys.Placement.SCATTERED, 1);
            int files = records / FILE;
            for (int file = 0; file < files; file++) {
                flow.send(
                        file + ".json",
                        IntStream.generate(zipf)
                                .limit(FILE)
                                .mapToObj(key -> "{\"k\":" + key + "}")
                                .collect(Collectors.joining(",", "[", "]")));
            }
            flow.source.start();
            input.awaitSize(files, Duration.ofMinutes(3));
            lookup.awaitValid();
            long callsBefore = server.calls.get();
            long start = System.nanoTime();
            lookup.runStatus("RUNNING");
            flow.queue("success").awaitSize(files, Duration.ofMinutes(3));
            String name = (ours ? "mwjoin" : "LookupRecord") + ": " + keys + " keys: ";
            figures.add(name + "records/s", records * 1e9 / (System.nanoTime() - start));
            figures.add(name + "calls per 1000 records", 1000.0 * (server.calls.get() - callsBefore) / records);
            sink.start();
            flow.queue("success").awaitSize(0, Duration.ofMinutes(3));
            check(flow, records);
        }
    }

    private static void check(FolderFlow flow, int records) throws IOException {
        int right = 0;
        for (byte[] content : flow.contents("success")) {
            for (JsonNode record : NifiClient.JSON.readTree(content)) {
                right += record.at("/c/name").asText().equals("Name " + record.get("k")) ? 1 : 0;
            }
        }
        if (right != records) {
            throw new AssertionError(right + " of " + records + " records are right");
        }
    }
}
