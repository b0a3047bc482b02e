package io.mwjoin.testbed.systemtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Contents;
import io.mwjoin.harness.Eventually;
import io.mwjoin.testbed.network.LookupServer;
import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.FolderFlow.Format;
import io.mwjoin.testbed.support.Servers;
import io.mwjoin.testbed.system.Machine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** NiFi's own lookup services behind the join, with no pool. */
class LookupServiceSystemTest {
    @AutoClose
    private final LookupServer server = new LookupServer(Duration.ZERO);

    @AutoClose
    private final FolderFlow flow = new FolderFlow(Servers.nifi().client(), "services", null, Format.JSON, Format.JSON);

    LookupServiceSystemTest() throws Exception {}

    @Test
    void restAndCsvInOneStepThroughErrorsAndAnOutage(@TempDir Path folder) throws Exception {
        String csv = flow.group.service(
                "org.apache.nifi.lookup.CSVRecordLookupService",
                Map.of(
                        "csv-file",
                        Files.writeString(folder.resolve("stores.csv"), "code,city\n007,Oslo\n")
                                .toString(),
                        "lookup-key-column",
                        "code"));
        FlowProcessor join = flow.join(Flows.atDefaults("""
c = /k
c.service = %s
store = /s
store.service = %s
tenant = ${filename:substringBefore('.')}
tenant.service = %1$s
tenant.into = ATTRIBUTES
Concurrent Queries = 4
Row Faults = REJECT_RECORD
Reason Field = why
""".formatted(server.addServiceTo(flow, "EVALUATED"), csv)));
        flow.group.services("ENABLED");
        assertThat(join.verify().findValuesAsText("outcome")).containsOnly("SUCCESSFUL");
        server.statuses.putAll(Map.of("2", 404, "3", 500, "4", 400));
        flow.group.start();
        flow.send(
                "a.json",
                IntStream.rangeClosed(1, 4)
                        .mapToObj(key -> "{\"k\":" + key + ",\"s\":\"007\"}\n")
                        .collect(Collectors.joining()));
        Flows.awaitDrained(flow);

        assertThat(flow.output("success").getFirst())
                .hasContent(
                        "{\"k\":1,\"s\":\"007\",\"c\":{\"name\":\"Name 1\",\"tags\":[1,2]},\"store\":{\"city\":\"Oslo\"}}");
        assertThat(Files.readAllLines(flow.output("unmatched").getFirst()))
                .map(line -> Contents.json(line).get("why").asText())
                .containsExactly("c:NO_ROW", "c:BAD_ROW", "c:BAD_ROW");

        server.statuses.put(LookupServer.ALL, 429);
        flow.send("b.csv", "k,s\n5,007\n");
        Eventually.holds(() -> assertThat(join.bulletins()).anyMatch(bulletin -> bulletin.contains("HTTP 429")));
        server.statuses.clear();
        Flows.awaitDrained(flow);
        assertThat(flow.output("success").getLast())
                .hasContent("k,s,c_name,c_tags,store_city\n5,007,Name 5,\"[1,2]\",Oslo");
    }

    @Test
    void aRowGoesIntoTheAttributesOfAnyFile() throws Exception {
        FlowProcessor join = flow.join(Flows.atDefaults(
                "c = ${filename}\nc.into = ATTRIBUTES\nc.service = " + server.addServiceTo(flow, "EVALUATED")));
        flow.group.services("ENABLED");
        flow.source.start();
        join.start();
        flow.send("photo", "\0 not a record");
        Eventually.holds(() -> assertThat(flow.queue("success").attributes())
                .singleElement()
                .matches(attributes -> attributes.path("c.name").asText().equals("Name photo")));
    }

    @Test
    void aRestServiceThatHidesErrorsIsRefused() throws Exception {
        assertRefused(server.addServiceTo(flow, "RETURNED"), "Response Handling Strategy to Evaluated");
    }

    @Test
    void aUrlThatCutsKeysShortIsRefusedAndTheProposedOneKeepsThem() throws Exception {
        String service = server.addServiceTo(flow, "EVALUATED");
        flow.group.configureService(service, Map.of("rest-lookup-url", server.url() + "${key:trim()}"));
        String problem = assertRefused(service, "would get the row of A");

        flow.group.services("DISABLED");
        flow.group.configureService(
                service,
                Map.of("rest-lookup-url", server.url() + problem.replaceAll(".*URL, write (.*?})\\. .*", "$1")));
        flow.group.start();
        flow.send("keys.csv", "k\nA#2\nB ?+C\n");
        Flows.awaitDrained(flow);
        assertThat(Flows.csvRows(flow.output("success")))
                .containsExactly("A#2,Name A#2,\"[1,2]\"", "B ?+C,Name B ?+C,\"[1,2]\"");
    }

    @Test
    void aCacheWhoseOutageWouldLookLikeMissesIsRefused() throws Exception {
        String client = flow.group.service(
                "org.apache.nifi.distributed.cache.client.MapCacheClientService",
                Map.of("Server Hostname", Machine.LOOPBACK, "Server Port", Integer.toString(Machine.freePort())));
        assertRefused(
                flow.group.service(
                        "org.apache.nifi.lookup.DistributedMapCacheLookupService",
                        Map.of("distributed-map-cache-service", client)),
                "while its cache is down");
    }

    private String assertRefused(String service, String problem) throws Exception {
        FlowProcessor join = flow.join(Flows.atDefaults("c = /k\nc.service = " + service));
        flow.group.services("ENABLED");
        Eventually.holds(
                () -> assertThat(join.entity().at("/component/validationErrors").toString())
                        .contains(problem));
        return join.entity().at("/component/validationErrors").toString();
    }
}
