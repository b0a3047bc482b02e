package io.mwjoin.testbed.systemtests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.mwjoin.harness.Eventually;
import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.FolderFlow.Format;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.processors.SerializedFlowFile;
import io.mwjoin.testbed.support.Servers;
import io.mwjoin.testbed.support.Soak;
import io.mwjoin.testbed.system.Folders;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.workload.Encoding;
import io.mwjoin.testbed.workload.OrdersAndPayments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WindowJoinSystemTest {
    private static final String FLUSH_WHEN = "${filename:startsWith('end')}";
    private static final SerializedFlowFile END = new SerializedFlowFile("end", new byte[0]);

    /** GetFile takes the files that it finds in no particular order. */
    private static void sendAlone(FolderFlow flow, SerializedFlowFile flowFile) throws Exception {
        flow.send(flowFile);
        Machine.await("a file", Duration.ofMinutes(1), Duration.ofMillis(5), () -> flow.unsent() == 0);
    }

    private static FolderFlow flow(NifiServer nifi) throws IOException {
        return new FolderFlow(nifi.client(), "window", null, Format.AVRO, Format.AVRO);
    }

    @Test
    void theWindowsOutliveAKill() throws Exception {
        noPairIsLostOrRepeated(new OrdersAndPayments(0, 400_000, Encoding.JSON), "JSON", true);
    }

    @Test
    @Soak
    void theWindowsOutliveAStopAndTwoKills() throws Exception {
        noPairIsLostOrRepeated(new OrdersAndPayments(0, 1_500_000), "RECORDS", false, true, true);
    }

    /** Each interruption is a kill, or else a stop. */
    private static void noPairIsLostOrRepeated(OrdersAndPayments stream, String format, boolean... kills)
            throws Exception {
        NifiServer nifi = Servers.nifi();
        try (FolderFlow flow = flow(nifi)) {
            FlowProcessor join = flow.windowJoin(OrdersAndPayments.PROPERTIES)
                    .set(Map.of("Idle Timeout", "1 sec", "Flush When", FLUSH_WHEN, "Content Format", format))
                    .configure(Map.of("schedulingPeriod", "1 sec"));
            // GetFile and PutFile may repeat a file after a crash, so only the join runs meanwhile.
            flow.group.services("ENABLED");
            flow.source.start();
            for (SerializedFlowFile flowFile : stream.flowFiles(25_000)) {
                sendAlone(flow, flowFile);
            }
            sendAlone(flow, END);
            flow.source.stop();
            join.start();
            for (boolean kill : kills) {
                if (kill) {
                    Flows.awaitSavedAsRunning(nifi, join);
                }
                int before = flow.queue("success").size();
                Eventually.holds(() -> assertThat(flow.queue("success").size()).isGreaterThan(before));
                assertThat(List.of(
                                flow.queue("input").size(), flow.queue("window").size()))
                        .as("the stream is not over")
                        .doesNotContain(0);
                if (kill) {
                    nifi.process().kill();
                    nifi.launch();
                    nifi.awaitReady();
                } else {
                    join.stop();
                    join.start();
                }
            }
            // The pause between triggers only made room for the interruptions.
            join.stop();
            join.configure(Map.of("schedulingPeriod", "0 sec"));
            flow.group.start();
            Flows.awaitDrained(flow);
            stream.checkPairs(flow.contents("success"));
            stream.checkUnpaid(flow.contents("unmatched"));
            assertThat(flow.output("late")).isEmpty();
            assertThat(join.bulletins()).isEmpty();
        }
    }

    @Test
    void windowsOnDiskOutliveAKillAndNameTheBackPressureThatTheyNeed() throws Exception {
        NifiServer nifi = Servers.nifi();
        OrdersAndPayments stream = new OrdersAndPayments(0, 400_000, Encoding.JSON);
        try (FolderFlow flow = flow(nifi)) {
            FlowProcessor join = flow.windowJoin(OrdersAndPayments.PROPERTIES)
                    .set(Map.of(
                            "Content Format",
                            "JSON",
                            "Memory Budget",
                            "8 MB",
                            "Idle Timeout",
                            "1 hour",
                            "Flush When",
                            FLUSH_WHEN));
            flow.queue("input").firstInFirstOut();
            flow.queue("window").configure(Map.of("backPressureDataSizeThreshold", "10 MB"));
            flow.group.services("ENABLED");
            flow.source.start();
            for (SerializedFlowFile flowFile : stream.flowFiles("left", 25_000)) {
                sendAlone(flow, flowFile);
            }
            join.start();
            Eventually.holds(() ->
                    assertThat(join.bulletins()).anyMatch(bulletin -> bulletin.contains("Size Threshold to 11 GB")));
            flow.source.stop();
            join.stop();
            flow.queue("window").configure(Map.of("backPressureDataSizeThreshold", "11 GB"));
            join.configure(Map.of("schedulingPeriod", "1 sec")).start();
            Flows.awaitSavedAsRunning(nifi, join);

            nifi.process().kill();
            Path files = nifi.home().resolve("work/mwjoin").resolve(join.id());
            Files.write(Folders.list(files).getFirst(), new byte[1_000]);
            nifi.launch();
            nifi.awaitReady();

            // NiFi saves its flow a little later, so the kill may have undone the new threshold.
            join.stop();
            flow.queue("window").configure(Map.of("backPressureDataSizeThreshold", "11 GB"));
            join.configure(Map.of("schedulingPeriod", "0 sec"));
            flow.group.start();
            for (SerializedFlowFile flowFile : stream.flowFiles("right", 25_000)) {
                sendAlone(flow, flowFile);
            }
            sendAlone(flow, END);
            Flows.awaitDrained(flow);
            stream.checkPairs(flow.contents("success"));
            stream.checkUnpaid(flow.contents("unmatched"));
        }
    }

    @Test
    void aBacklogAfterAPauseIsJoinedAndAFlushLetsItRunAgain() throws Exception {
        OrdersAndPayments stream = new OrdersAndPayments(0, 60_000);
        List<SerializedFlowFile> flowFiles = stream.flowFiles(20_000);
        try (FolderFlow flow = flow(Servers.nifi())) {
            FlowProcessor join = flow.windowJoin(OrdersAndPayments.PROPERTIES)
                    .set(Map.of("Idle Timeout", "1 sec", "Flush When", FLUSH_WHEN));
            flow.queue("input").firstInFirstOut();
            flow.group.start();
            sendAlone(flow, flowFiles.getFirst());
            Eventually.holds(() -> assertThat(join.localState()).containsEntry("records.to.unmatched", "20000"));
            for (SerializedFlowFile flowFile : flowFiles.subList(1, flowFiles.size())) {
                sendAlone(flow, flowFile);
            }
            sendAlone(flow, END);
            Flows.awaitDrained(flow);
            stream.checkPairs(flow.contents("success"));

            join.stop();
            List.of("success", "unmatched").forEach(flow::clear);
            for (int replay = 0; replay < 2; replay++) {
                for (SerializedFlowFile flowFile : flowFiles) {
                    sendAlone(flow, flowFile);
                }
                sendAlone(flow, END);
            }
            join.start();
            Flows.awaitDrained(flow);
            join.stop();
            assertThat(join.localState())
                    .containsEntry("records.to.success", "108000")
                    .containsEntry("records.to.unmatched", "12000")
                    .doesNotContainKey("records.to.late");
            assertThat(join.bulletins()).isEmpty();
        }
    }

    @Test
    void aHotKeyHoldsNeitherTheTriggerNorAStop() throws Exception {
        try (FolderFlow flow = flow(Servers.nifi())) {
            FlowProcessor join = flow.windowJoin(OrdersAndPayments.PROPERTIES)
                    .set(Map.of(
                            "Left Key",
                            "substringAfter(substring(/note, 0, 5), 'left')",
                            "Right Key",
                            "substringAfter(substring(/note, 0, 6), 'right')",
                            "Left Window",
                            "1 hour"));
            flow.group.services("ENABLED");
            flow.source.start();
            for (SerializedFlowFile flowFile : new OrdersAndPayments(0, 50_000).flowFiles(50_000)) {
                flow.send(flowFile);
            }
            Eventually.holds(() -> assertThat(flow.queue("input").size()).isEqualTo(2));
            join.start();
            // Over two billion pairs are due, and they come a commit at a time.
            Eventually.holds(() -> assertThat(flow.queue("success").size()).isGreaterThan(1));
            assertTimeout(Duration.ofSeconds(10), join::stop);
            assertThat(flow.queue("input").size()).isPositive();
        }
    }

    @Test
    void retryOnAResultIsRefused() throws Exception {
        try (FolderFlow flow = flow(Servers.nifi())) {
            FlowProcessor join = flow.windowJoin(OrdersAndPayments.PROPERTIES)
                    .configure(Map.of("retriedRelationships", List.of("unmatched")));
            flow.group.start();
            Eventually.holds(() ->
                    assertThat(join.bulletins()).anyMatch(bulletin -> bulletin.contains("Retry is set on unmatched")));
        }
    }
}
