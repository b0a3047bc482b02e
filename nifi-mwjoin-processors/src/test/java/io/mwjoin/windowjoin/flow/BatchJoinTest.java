package io.mwjoin.windowjoin.flow;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Contents;
import io.mwjoin.harness.Format;
import io.mwjoin.harness.JoinRunner;
import io.mwjoin.harness.ManualTime;
import io.mwjoin.harness.WindowRunner;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Window Type BATCH, with nothing set but the keys. */
class BatchJoinTest {
    private static final String ORDERS = "id,item,note\n3,ink,c\n1,pen,a\n2,cap,b\n";
    private static final String PAYMENTS = "id,cents,note\n1,150,x\n4,990,y\n3,20,z\n1,5,w\n";

    private final ManualTime time = new ManualTime();

    @AutoClose
    private final WindowRunner join =
            new WindowRunner("Content Format = AUTOMATIC\nWindow Type = BATCH\nLeft Key = /id\nRight Key = /id", time);

    @BeforeEach
    void removeTimesAndWindows() {
        List.of("Left Time", "Right Time", "Left Window", "Right Window").forEach(join.runner::removeProperty);
    }

    private void queue(String side, String content, String... attributes) {
        Map<String, String> all = new HashMap<>(Map.of("join.side", side, "filename", side + ".csv"));
        for (int index = 0; index < attributes.length; index += 2) {
            all.put(attributes[index], attributes[index + 1]);
        }
        join.runner.enqueue(content, all);
    }

    private void queueFragment(String side, String content, int index, int count) {
        queue(side, content, "fragment.identifier", side, "fragment.index", "" + index, "fragment.count", "" + count);
    }

    private List<String> errors() {
        return join.flowFiles("failure").stream()
                .map(flowFile -> flowFile.getAttribute("mwjoin.error"))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void givesOneFileWithTheLeftOnesNameAttributesAndOrder(boolean leftFirst) throws Exception {
        queue(leftFirst ? "left" : "right", leftFirst ? ORDERS : PAYMENTS, "origin", leftFirst ? "shop" : "bank");
        assertThat(join.trigger().flowFiles("success")).isEmpty();
        queue(leftFirst ? "right" : "left", leftFirst ? PAYMENTS : ORDERS, "origin", leftFirst ? "bank" : "shop");

        assertThat(join.run().text("success"))
                .isEqualTo("id,item,left_note,cents,right_note\n3,ink,c,20,z\n1,pen,a,150,x\n1,pen,a,5,w\n");
        assertThat(join.flowFiles("success").getFirst().getAttributes())
                .containsEntry("filename", "left.csv")
                .containsEntry("origin", "shop")
                .containsEntry("record.count", "3");
        assertThat(join.flowFiles("unmatched"))
                .extracting(MockFlowFile::getContent)
                .containsExactlyInAnyOrder("id,item,note\n2,cap,b\n", "id,cents,note\n4,990,y\n");
        assertThat(join.queued()).isEmpty();
        assertThat(join.bulletins()).isEmpty();
    }

    @Test
    void batchesWithTheSameKeysNeverMix() throws Exception {
        for (String day : List.of("mon", "tue")) {
            queue("left", "id,l\n1," + day + "\n");
            queue("right", "id,r\n1," + day + "\n");
            join.run();
        }
        assertThat(join.text("success")).isEqualTo("id,l,r\n1,mon,mon\nid,l,r\n1,tue,tue\n");
    }

    @Test
    void twoOfOneSideFailUnlessGroupAttributesTellThemApart() throws Exception {
        for (boolean grouped : List.of(false, true)) {
            queue("left", "id,l\n1,mon\n", "day", "mon");
            queue("left", "id,l\n1,tue\n", "day", "tue");
            queue("right", "id,r\n1,tue\n", "day", "tue");
            queue("right", "id,r\n1,mon\n", "day", "mon");
            join.stop().set(grouped ? "Group Attributes = day" : "").run();
        }
        assertThat(errors()).hasSize(4).allMatch(error -> error.contains("Set Group Attributes"));
        assertThat(join.text("success")).isEqualTo("id,l,r\n1,mon,mon\nid,l,r\n1,tue,tue\n");
    }

    @Test
    void waitsForAllFragmentsAndKeepsTheirOrder() throws Exception {
        queueFragment("left", "id,l\n1,b\n", 1, 2);
        queueFragment("right", "id,r\n2,x\n", 0, 2);
        queueFragment("right", "id,r\n1,y\n", 1, 2);
        assertThat(join.trigger().flowFiles("success")).isEmpty();
        queueFragment("left", "id,l\n2,a\n", 0, 2);

        assertThat(join.run().text("success")).isEqualTo("id,l,r\n2,a,x\n1,b,y\n");
        join.flowFiles("success").getFirst().assertAttributeNotExists("fragment.index");
    }

    @Test
    void fragmentsThatGoToBothSidesHaveToBeWholeOnEach() throws Exception {
        for (String side : List.of("left", "right")) {
            for (int index = 0; index < 2; index++) {
                assertThat(join.trigger().flowFiles("success")).isEmpty();
                queue(
                        side,
                        "id," + side + "\n" + index + ",x\n",
                        "fragment.identifier",
                        "one",
                        "fragment.index",
                        "" + index,
                        "fragment.count",
                        "2");
            }
        }
        assertThat(join.run().text("success")).isEqualTo("id,left,right\n0,x,x\n1,x,x\n");
    }

    @Test
    void thePartnersOfFlowFilesThatWaitedTogetherJoinNoLaterBatch() throws Exception {
        queue("left", "id,l\n1,mon\n");
        queue("left", "id,l\n1,tue\n");
        join.run();
        for (String day : List.of("mon", "tue")) {
            queue("right", "id,r\n1," + day + "\n");
            join.run();
        }
        queue("left", "id,l\n1,wed\n");
        queue("right", "id,r\n1,wed\n");

        assertThat(join.run().text("success")).isEqualTo("id,l,r\n1,wed,wed\n");
        assertThat(errors()).hasSize(4);
    }

    @Test
    void aSideWhosePartnerDoesNotComeFails() throws Exception {
        queue("left", ORDERS);
        join.trigger();
        time.pass(Duration.ofMinutes(59));
        assertThat(join.trigger().queued()).hasSize(1);
        time.pass(Duration.ofMinutes(1));

        assertThat(join.run().text("failure")).isEqualTo(ORDERS);
        assertThat(errors()).singleElement().asString().contains("Batch Timeout", "right side has not come");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPartnerThatComesAfterTheTimeoutMeetsOnlyItsOwnFlowFile(boolean sentAgain) throws Exception {
        queue("left", "id,l\n1,mon\n");
        join.trigger();
        time.pass(Duration.ofHours(1));
        MockFlowFile failed = join.run().flowFiles("failure").getFirst();
        if (sentAgain) {
            join.runner.enqueue(failed.toByteArray(), failed.getAttributes());
        }
        queue("right", "id,r\n1,mon\n");
        join.run();
        queue("left", "id,l\n1,tue\n");
        queue("right", "id,r\n1,tue\n");

        assertThat(join.run().text("success"))
                .isEqualTo((sentAgain ? "id,l,r\n1,mon,mon\n" : "") + "id,l,r\n1,tue,tue\n");
        assertThat(errors()).hasSize(sentAgain ? 1 : 2).allMatch(error -> error.contains("Batch Timeout"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "INNER | id,l;1,a | id,r | id,l,r",
                "LEFT | id,l;1,a | id,r | id,l,r;1,a,",
                "FULL | id,l | id,r;2,b | id,l,r;2,,b",
                "FULL | id,l | id,r | id,l,r"
            })
    void anEmptySideStillGivesItsColumns(String type, String left, String right, String joined) throws Exception {
        queue("left", left.replace(';', '\n') + "\n");
        queue("right", right.replace(';', '\n') + "\n");
        assertThat(join.set("Join Type = " + type).run().text("success")).isEqualTo(joined.replace(';', '\n') + "\n");
    }

    @Test
    void aBadFileFailsItsBatchAndLeavesNothingBehind() throws Exception {
        queue("right", "{\"id\": 1, \"r\": \"old\"}");
        queue("left", "{\"id\": 1}\n".repeat(3_000) + "{\"id\": ");
        join.run();
        queue("right", "{\"id\": 1, \"r\": \"new\"}");
        queue("left", "{\"id\": 1}");

        assertThat(join.run().records("success")).isEqualTo(Contents.json("[{id: 1, r: 'new'}]"));
        assertThat(errors()).hasSize(2).allMatch(error -> error.contains("'left.csv', on the left side"));
    }

    @Test
    void sidesInDifferentFormatsKeepTheirValues() throws Exception {
        queue("left", "id,price\n00123,1.50\n7,2.00\n");
        queue("right", "[{\"id\": \"00123\", \"paid\": 1.10}, {\"id\": 7, \"paid\": 12345678901234567890.5}]");
        assertThat(join.run().records("success").toString().replace("\"", ""))
                .isEqualTo("[{id:00123,price:1.50,paid:1.10},{id:7,price:2.00,paid:12345678901234567890.5}]");
    }

    @Test
    void eachSideCanHaveItsOwnCsvHeader() throws Exception {
        queue("left", "1|pen\n", "header", "id,item");
        queue("right", "150|1\n", "header", "cents,id");
        assertThat(join.set("CSV Header = ${header}").run().text("success")).isEqualTo("id|item|cents\n1|pen|150\n");
    }

    @Test
    void aRightSideBeyondBothBudgetsFailsWithTheRemedy() throws Exception {
        queue("left", ORDERS);
        queue("right", "id,r\n" + "1,x\n".repeat(50_000));
        join.set("Memory Budget = 1 MB\nDisk Budget = 0 B").run();
        assertThat(errors()).hasSize(2).allMatch(error -> error.contains("right side does not fit"));
    }

    static Stream<Arguments> kinds() {
        return Stream.of("INNER", "LEFT", "RIGHT", "FULL")
                .flatMap(type -> Stream.of("CSV", "JSON", "AVRO", "RECORDS").map(format -> Arguments.of(type, format)));
    }

    /** The right side is several times Memory Budget. */
    @ParameterizedTest
    @MethodSource("kinds")
    void equalsSqlAlsoOnDisk(String type, String format) throws Exception {
        Random random = new Random(type.hashCode());
        int[] left = random.ints(2_000, 0, 14_000).toArray();
        int[] right = random.ints(12_000, 0, 14_000).toArray();
        join.set("Join Type = %s\nContent Format = %s\nMemory Budget = 1 MB\nJoin Condition = /right/r > /left/l"
                .formatted(type, format));
        if (format.equals("RECORDS")) {
            join.reader("Record Reader", Format.JSON).writer(Format.JSON);
        }
        join.queueRaw("left", file(format, "l", left))
                .queueRaw("right", file(format, "r", right))
                .run();

        List<List<String>> expected = new ArrayList<>();
        BitSet paired = new BitSet();
        for (int l = 0; l < left.length; l++) {
            int before = expected.size();
            for (int r = l + 1; r < right.length; r++) {
                if (left[l] == right[r]) {
                    expected.add(List.of("" + left[l], "" + l, "" + r));
                    paired.set(r);
                }
            }
            if (expected.size() == before && type.matches("LEFT|FULL")) {
                expected.add(List.of("" + left[l], "" + l, ""));
            }
        }
        IntStream.range(0, right.length)
                .filter(r -> !paired.get(r) && type.matches("RIGHT|FULL"))
                .forEach(r -> expected.add(List.of("" + right[r], "", "" + r)));
        List<List<String>> rows = JoinRunner.rows(join.records("success"), List.of("/id", "/l", "/r")).stream()
                .map(row -> row.stream().map(cell -> cell == null ? "" : cell).toList())
                .toList();
        assertThat(errors()).isEmpty();
        assertThat(join.flowFiles("success")).hasSize(1);
        assertThat(rows.stream().map(List::toString).sorted().toList())
                .isEqualTo(expected.stream().map(List::toString).sorted().toList());
        assertThat(rows.stream()
                        .map(row -> row.get(1))
                        .filter(l -> !l.isEmpty())
                        .map(Integer::valueOf))
                .isSorted();
        assertThat(join.disk.files()).isEmpty();
    }

    private static byte[] file(String format, String field, int[] keys) throws IOException {
        String row = format.equals("CSV") ? "%d,%d" : "{\"id\": %d, \"" + field + "\": %d}";
        List<String> rows = IntStream.range(0, keys.length)
                .mapToObj(index -> row.formatted(keys[index], index))
                .toList();
        String json = "[" + String.join(",", rows) + "]";
        return format.equals("AVRO")
                ? Contents.toAvro(
                        "{type: 'record', name: 'r', fields: [{name: 'id', type: 'int'}, {name: '%s', type: 'int'}]}"
                                .formatted(field),
                        json)
                : (format.equals("CSV") ? "id," + field + "\n" + String.join("\n", rows) + "\n" : json)
                        .getBytes(StandardCharsets.UTF_8);
    }
}
