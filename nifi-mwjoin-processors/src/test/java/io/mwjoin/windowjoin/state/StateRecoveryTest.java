package io.mwjoin.windowjoin.state;

import static io.mwjoin.harness.JoinRunner.column;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.mwjoin.harness.ClockedWindowJoin;
import io.mwjoin.harness.Contents;
import io.mwjoin.harness.WindowRunner;
import io.mwjoin.windowjoin.engine.ReferenceJoin;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The windows outlive the processor in the FlowFiles of its loop. */
class StateRecoveryTest {
    private static final Map<String, String> FORMAT_ONE = Map.of(
            "mwjoin.window.format",
            "1",
            "mwjoin.window.log",
            "a",
            "mwjoin.window.number",
            "4",
            "mwjoin.window.parts",
            "4");
    private static final String CONTENT_OF_FORMAT_ONE = """
[{"watermark": 12000, "newestTimes": [12000, 12000], "horizons": [2000, 2000], "latestSchemas": [0, 0], "marks": {},
  "schemas": ["[{\\"fields\\": [{\\"name\\": \\"k\\", \\"type\\": {\\"kind\\": \\"INT\\"}}]}]"]},
 [0, 0, 1000, 1000, 0, 0, {"k": 1}], [1, 0, 11000, 11000, 0, 0, {"k": 2}], [2, 0, 11000, 11000, 1, 0, {"k": 3}], [3, 1, 12000, 12000, 0, 0, {"k": 4}]]""";

    @AutoClose
    private final ClockedWindowJoin clock = new ClockedWindowJoin();

    private final WindowRunner join = clock.join;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void restartsAtAnyPointLoseAndRepeatNothing(int seed) throws Exception {
        ReferenceJoin script = ReferenceJoin.random(seed, 250, seed % 3 == 0, seed % 2 == 0, 15);
        String unit = script.countBased() ? "" : " millis";
        join.set("Window Type = %s\nLeft Window = %s\nRight Window = %s\nAllowed Lateness = %d millis"
                .formatted(
                        script.countBased() ? "COUNT" : "TIME",
                        script.leftSpan() + unit,
                        script.rightSpan() + unit,
                        script.lateness()));
        if (script.tolerance() != null) {
            join.set("Key Tolerance = " + script.tolerance());
        }
        Random restarts = new Random(seed);
        for (ReferenceJoin.Event event : script.events()) {
            join.queue(
                            event.side().label(),
                            "[{id: %d, k: %s, t: %d}]".formatted(event.id(), event.key(), event.time()))
                    .trigger();
            if (restarts.nextInt(10 * seed) == 0) {
                join.stop();
            }
        }
        if (!script.countBased()) {
            join.drain();
        }
        script.checkInOrderOfEvents(join.outcomes());
        assertThat(join.bulletins())
                .allMatch(bulletin -> bulletin.contains("went to late") || bulletin.contains("Wild Times"));
    }

    @Test
    void manyCommitsLeaveFewFlowFilesThatKeepEveryFlag() throws Exception {
        for (int key = 0; key < 300; key++) {
            join.queue(key < 200 ? "left" : "right", "[{k: %d, t: 1}]".formatted(key % 200))
                    .trigger();
        }
        assertThat(join.queued()).hasSizeLessThan(50);
        assertThat(column(join.drain().records("unmatched"), "/k"))
                .map(Integer::valueOf)
                .containsExactlyElementsOf(IntStream.range(100, 200).boxed().toList());
        assertThat(join.records("success")).hasSize(100);
    }

    @Test
    void aLongerWindowDoesNotBringExpiredRecordsBack() throws Exception {
        join.set("Allowed Lateness = 0 secs")
                .queue("left", "[{k: 1, t: 1}" + ", {k: 3, t: 15}".repeat(10) + ", {k: 2, t: 15}]")
                .run()
                .queue("right", "[{k: 9, t: 15}" + ", {k: 9, t: 15}".repeat(10) + "]")
                .run();
        assertThat(column(join.records("unmatched"), "/k")).containsExactly("1");
        join.stop()
                .set("Left Window = 100 millis")
                .queue("right", "[{k: 1, t: 50}, {k: 2, t: 50}]")
                .run();
        assertThat(column(join.records("success"), "/left/k")).containsExactly("2");
    }

    @Test
    void windowsInFormatOneStillOpen() throws Exception {
        join.runner.enqueue(CONTENT_OF_FORMAT_ONE, FORMAT_ONE);
        join.queue("right", "[{k: 2, t: 11}, {k: 2, t: 12}]").run().drain();
        assertThat(column(join.records("success"), "/right/t")).containsExactly("12");
        assertThat(column(join.records("late"), "/t")).containsExactly("11");
        assertThat(column(join.records("unmatched"), "/k")).containsExactly("4");
    }

    /**
     * Release 0.1.0 wrote it: orders 0 to 29 and one a year ahead, payments 0 to 7, and a file of orders that it had
     * begun.
     */
    @Test
    void aWholeQueueInFormatOneIsTakenOver() throws Exception {
        for (JsonNode flowFile :
                Contents.json(Files.readString(Path.of("src/test/resources/window-queue-format-1.json")))) {
            Map<String, String> attributes = new HashMap<>();
            flowFile.get("attributes")
                    .properties()
                    .forEach(each ->
                            attributes.put(each.getKey(), each.getValue().asText()));
            join.runner.enqueue(flowFile.get("content").asText(), attributes);
        }
        join.set("Left Window = 5 secs\nRight Window = 0 secs").run();
        // The payments run ahead, which the order of next year must not allow the watermark to follow.
        join.queueRaw("right", ClockedWindowJoin.records(9, 60, id -> 1_772_359_200_000L + id * 1_000L))
                .run();
        join.queueRaw("left", ClockedWindowJoin.records(40, 60, id -> 1_772_359_200_000L + id * 1_000L))
                .drain();

        assertThat(join.outcomes())
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                IntStream.range(9, 60).mapToObj(id -> "pair " + id + " " + id),
                                Stream.of("alone 8", "alone -1"))
                        .toList());
    }

    @Test
    void aPartThatComesAfterTheOthersRepeatsNoPair() throws Exception {
        join.queue("left", "[{k: 1, t: 1}]")
                .run()
                .queue("right", "[{k: 1, t: 2}]")
                .run()
                .stop();
        List<MockFlowFile> parts = join.queued();
        join.runner.getProcessSessionFactory().createSession().get(2);
        for (MockFlowFile part : parts.reversed()) {
            join.runner.enqueue(part.toByteArray(), part.getAttributes());
            join.trigger();
        }
        assertThat(clock.passSeconds(6).records("failure")).containsExactly(Contents.json("{k: 1, t: 1}"));
        assertThat(join.records("success")).hasSize(1);
    }

    @Test
    void timeStandsStillWhileAFullLoopHidesTheInput() throws Exception {
        join.set("Idle Timeout = 0 secs").runner.setRelationshipUnavailable("window");
        join.queue("left", "[{k: 1, t: 1}]").run();
        assertThat(clock.passSeconds(2).bulletins())
                .singleElement()
                .asString()
                .contains("The window connection is full");
        assertThat(join.records("unmatched")).isEmpty();
        join.runner.setRelationshipAvailable("window");
        assertThat(clock.passSeconds(2).records("unmatched")).hasSize(1);
    }

    @Test
    void anUnknownFormatStaysQueuedWithEverythingElse() {
        Map<String, String> attributes = new HashMap<>(FORMAT_ONE);
        attributes.put("mwjoin.window.format", "99");
        join.runner.enqueue(CONTENT_OF_FORMAT_ONE, attributes);
        assertThat(join.queue("left", "[{k: 1, t: 1}]").trigger().queued()).hasSize(2);
        assertThat(join.bulletins()).singleElement().asString().contains("format '99'");
    }

    @Test
    void aDamagedPartFailsAndAMissingOneIsReported() throws Exception {
        Map<String, String> attributes = new HashMap<>(FORMAT_ONE);
        attributes.put("mwjoin.window.parts", "3,4");
        join.runner.enqueue(CONTENT_OF_FORMAT_ONE.substring(0, 300), attributes);
        join.queue("left", "[{k: 1, t: 1}]").queue("right", "[{k: 1, t: 1}]").run();
        assertThat(join.flowFiles("failure")).singleElement().satisfies(flowFile -> assertThat(
                        flowFile.getAttribute("mwjoin.error"))
                .contains("A window FlowFile cannot be read"));
        assertThat(join.bulletins()).anyMatch(bulletin -> bulletin.contains("1 of the window FlowFiles are missing"));
        assertThat(join.records("success")).hasSize(1);
    }
}
