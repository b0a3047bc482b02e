package io.mwjoin.windowjoin.flow;

import static io.mwjoin.harness.JoinRunner.column;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.mwjoin.harness.Contents;
import io.mwjoin.harness.Format;
import io.mwjoin.harness.WindowRunner;
import io.mwjoin.windowjoin.engine.ReferenceJoin;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The window join on JSON, CSV and Avro. The first side's records go through a restart, and so through the stored format. */
class WindowFormatsTest extends OnWindowFormats {
    private static final String ORDER = """
    {type: 'record', name: 'event', namespace: 'shop', fields: [{name: 'k', type: 'int'}, {name: 't', type: 'long'},
      {name: 'state', type: {type: 'enum', name: 'state', symbols: ['NEW', 'SENT']}},
      {name: 'day', type: {type: 'int', logicalType: 'date'}}, {name: 'note', type: ['string', 'int']}]}""";
    private static final String PAYMENT = """
    {type: 'record', name: 'event', namespace: 'shop', fields: [{name: 'k', type: 'long'}, {name: 't', type: 'long'},
      {name: 'state', type: {type: 'enum', name: 'state', symbols: ['PAID']}}, {name: 'fee', type: ['float', 'null']}]}""";

    @Test
    void aPairThatCannotBeWrittenSendsItsRecordsToFailureAndHoldsUpNoOther() throws Exception {
        byte[] orders = Contents.toAvro(
                "{type: 'record', name: 'r', fields: [{name: 'k', type: 'int'}, {name: 't', type: 'long'}, {name: 's', type: 'string'}]}",
                "[{k: 1, t: 1, s: 'broken'}, {k: 2, t: 1, s: 'whole'}]");
        orders[new String(orders, StandardCharsets.ISO_8859_1).indexOf("broken")] = (byte) 0xFF;
        joinOf("AUTOMATIC", "")
                .queueRaw("left", orders)
                .queueRaw("right", "{\"k\":1,\"t\":2}\n{\"k\":1,\"t\":3}\n{\"k\":2,\"t\":2}")
                .drain();

        assertThat(join.records("success"))
                .isEqualTo(Contents.json("[{left: {k: 2, t: 1, s: 'whole'}, right: {k: 2, t: 2}}]"));
        assertThat(join.flowFiles("failure"))
                .map(flowFile -> new String(flowFile.toByteArray(), StandardCharsets.ISO_8859_1))
                .satisfiesExactly(
                        left -> assertThat(left).containsOnlyOnce("\u00FFroken").doesNotContain("whole"),
                        right -> assertThat(right).isEqualTo("{\"k\":1,\"t\":2}\n{\"k\":1,\"t\":3}\n"));
        assertThat(join.bulletins()).isNotEmpty().allMatch(bulletin -> bulletin.contains("to failure"));
    }

    @Test
    void jsonFieldsComeOutAsTheyWereSent() throws Exception {
        String order =
                "{\"zip\":\"01234\", \"k\": 1, \"amount\": 250000.010, \"t\": 1, \"big\": 1E400, \"s\": \"\\u00e9\\n\"}";
        String unpaid = "{\"t\": 1,   \"k\": 2.50, \"a\": 1, \"a\": null}";
        joinOf("JSON", "")
                .queueRaw("left", "\uFEFF[" + order + ",\r\n" + unpaid + "]")
                .run()
                .stop();
        join.queueRaw("right", "{\r\n  \"k\": \"1\",\r\n  \"t\": 2,\r\n  \"tags\": [\r\n    \"a  b\"\r\n  ]\r\n}\r\n")
                .drain();

        assertThat(join.text("success"))
                .isEqualTo("{\"left\":" + order + ",\"right\":{\"k\": \"1\",\"t\": 2,\"tags\": [\"a  b\"]}}\n");
        assertThat(join.text("unmatched")).isEqualTo(unpaid + "\n");
        join.flowFiles("success").getFirst().assertAttributeEquals("record.count", "1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    NESTED | [{order: {k: 1, t: 1, x: {k: 9}}, right: {k: 1, t: 2}}, {order: {k: 2, t: 1}, right: null}, {order: null, right: {k: 3, t: 2}}]
    FLAT   | [{order_k: 1, order_t: 1, order_x: {k: 9}, right_k: 1, right_t: 2}, {order_k: 2, order_t: 1}, {right_k: 3, right_t: 2}]
    """)
    void aFullJoinOfJson(String layout, String expected) throws Exception {
        joinOf("JSON", "Join Type = FULL\nLeft Name = order\nResult Layout = " + layout)
                .queue("order", "[{k: 1, t: 1, x: {k: 9}}, {k: 2, t: 1}]")
                .run()
                .stop()
                .queue("right", "[{k: 1, t: 2}, {k: 3, t: 2}]")
                .drain();
        assertThat(join.records("success")).containsExactlyInAnyOrderElementsOf(Contents.json(expected));
    }

    @ParameterizedTest
    @ValueSource(strings = {"JSON", "CSV"})
    void aConditionSeesExactDecimals(String format) throws Exception {
        boolean csv = format.equals("CSV");
        joinOf(format, "Join Condition = /right/sum > /left/sum")
                .queueRaw(
                        "left",
                        csv ? "id,k,t,sum\n1,1,1,250000.01\n" : "{\"id\": 1, \"k\": 1, \"t\": 1, \"sum\": 250000.01}")
                .run()
                .stop()
                .queueRaw("right", csv ? "id,k,t,sum\n2,1,1,250000.010\n3,1,1,250000.02\n4,1,1,\n5,1,1,9\n" : """
    {"id": 2, "k": 1, "t": 1, "sum": 250000.010} {"id": 3, "k": 1, "t": 1, "sum": 250000.02}
    {"id": 4, "k": 1, "t": 1} {"id": 5, "k": 1, "t": 1, "sum": 9}""")
                .drain();
        assertThat(join.records("success")).singleElement().asString().contains("250000.01", "250000.02");
        assertThat(join.records("unmatched")).hasSize(3);
    }

    @Test
    void csvTakesTheLeftSeparatorAndKeepsEveryCell() throws Exception {
        joinOf("CSV", "Join Type = LEFT")
                .queueRaw(
                        "left",
                        "Orders\r\n\r\nK;zip;amount;t;note\r\n1;01234;250000,01;1;\"a\r\n\"\"b\"\"\"\r\n;;;;\r\n2;007;;1\r\n")
                .run()
                .stop()
                .queueRaw("right", "t,k,text,\"a,b\"\n2,1,x;y,\"1,5\"\n2,3,\"z\",=1\n")
                .drain();

        assertThat(join.text("success")).isEqualTo("""
    left_K;left_zip;left_amount;left_t;left_note;right_t;right_k;right_text;right_a,b\r
    1;01234;250000,01;1;"a\r
    ""b\""";2;1;"x;y";"1,5"\r
    2;007;;1;;;;;\r
    """);
        assertThat(join.text("unmatched")).isEqualTo("t,k,text,\"a,b\"\n2,3,\"z\",=1\n");
    }

    @Test
    void csvFilesWithOtherColumnsGetOutputsOfTheirOwn() throws Exception {
        joinOf("CSV", "")
                .queueRaw("left", "k,t,a\n1,1,x\n")
                .queueRaw("left", "b,t,k\ny,1,1\n")
                .run()
                .stop()
                .queueRaw("right", "k,t\n1,2\n")
                .drain();
        assertThat(join.flowFiles("success"))
                .map(MockFlowFile::getContent)
                .containsExactlyInAnyOrder(
                        "left_k,left_t,left_a,right_k,right_t\n1,1,x,1,2\n",
                        "left_b,left_t,left_k,right_k,right_t\ny,1,1,1,2\n");
    }

    @Test
    void nestedCsvHasEachSideInOneCell() throws Exception {
        joinOf("CSV", "Result Layout = NESTED")
                .queueRaw("left", "k,t,zip\n1,1,007\n")
                .queueRaw("right", "k,t,x\n1,2,\n")
                .drain();
        JsonNode pair = join.records("success").get(0);
        assertThat(Contents.json(pair.get("left").asText())).isEqualTo(Contents.json("{k: '1', t: '1', zip: '007'}"));
        assertThat(Contents.json(pair.get("right").asText())).isEqualTo(Contents.json("{k: '1', t: '2', x: null}"));
    }

    @Test
    void csvKeepsItsCharacterSetUnlessTheSidesDiffer() throws Exception {
        Charset windows = Charset.forName("windows-1252");
        joinOf("CSV", "Character Set = windows-1252")
                .queueRaw("left", "k,t\né,1\n".getBytes(windows))
                .run()
                .stop()
                .queueRaw("right", "k,t\né,2\n".getBytes(windows))
                .queueRaw("right", "\uFEFFk,t,x\né,2,Ж\n")
                .drain();
        assertThat(join.flowFiles("success"))
                .map(MockFlowFile::toByteArray)
                .containsExactlyInAnyOrder(
                        "left_k,left_t,right_k,right_t\né,1,é,2\n".getBytes(windows),
                        "\uFEFFleft_k,left_t,right_k,right_t,right_x\né,1,é,2,Ж\n".getBytes(StandardCharsets.UTF_8));
    }

    @Test
    void theFormulaGuardCoversEveryRelationship() throws Exception {
        joinOf("CSV", "CSV Formula Guard = true")
                .queueRaw("left", "k,t,a\n1,1,=1+1\n2,1,@x\n")
                .queueRaw("right", "k,t,b\n1,2,-5\n")
                .drain();
        assertThat(join.text("success")).endsWith("\n1,1,'=1+1,1,2,-5\n");
        assertThat(join.text("unmatched")).isEqualTo("k,t,a\n2,1,'@x\n");
    }

    @Test
    void aNestedPathIsInvalidForCsv() {
        joinOf("CSV", "Left Key = /order/id").runner.assertNotValid();
        join.set("Left Key = /id").runner.assertValid();
    }

    private void queueAvro(String properties) throws Exception {
        joinOf("AVRO", properties)
                .queueRaw("left", Contents.toAvro(ORDER, """
    [{k: 1, t: 1, state: 'SENT', day: 1, note: {int: 7}}, {k: 2, t: 1, state: 'NEW', day: 2, note: {string: 'x'}}]""", CodecFactory.deflateCodec(1)))
                .run()
                .stop();
        join.queueRaw(
                        "right",
                        Contents.toAvro(
                                PAYMENT,
                                "[{k: 1, t: 2, state: 'PAID', fee: {float: 0.5}}, {k: 3, t: 2, state: 'PAID', fee: null}]"))
                .drain();
    }

    @Test
    void avroKeepsBothSidesTypesAlsoWhereTheirNamesClash() throws Exception {
        queueAvro("");
        MockFlowFile pairs = join.flowFiles("success").getFirst();
        assertThat(Contents.records(pairs))
                .isEqualTo(
                        Contents.json(
                                "[{left: {k: 1, t: 1, state: 'SENT', day: '1970-01-02', note: 7}, right: {k: 1, t: 2, state: 'PAID', fee: 0.5}}]"));
        Schema schema = Contents.avroSchema(pairs);
        assertThat(schema.getField("left").schema().getTypes().getLast()).isEqualTo(avroSchema(ORDER));
        assertThat(schema.getField("right").schema().getTypes().getLast().getFullName())
                .isEqualTo("shop.event_right");
        assertThat(pairs.getContent()).contains("deflate");
        for (MockFlowFile unmatched : join.flowFiles("unmatched")) {
            assertThat(Contents.avroSchema(unmatched))
                    .isEqualTo(avroSchema(unmatched.getAttribute("join.side").equals("left") ? ORDER : PAYMENT));
        }
        assertThat(join.records("unmatched").findValuesAsText("k")).containsExactlyInAnyOrder("2", "3");
    }

    private static Schema avroSchema(String relaxed) {
        return new Schema.Parser().parse(Contents.strict(Contents.json(relaxed)));
    }

    @Test
    void aFlatFullJoinOfAvroHasNullsForTheMissingSide() throws Exception {
        queueAvro("Join Type = FULL\nResult Layout = FLAT");
        assertThat(join.records("success")).containsExactlyInAnyOrderElementsOf(Contents.json("""
    [{left_k: 1, left_t: 1, left_state: 'SENT', left_day: '1970-01-02', left_note: 7, right_k: 1, right_t: 2, right_state: 'PAID', right_fee: 0.5},
     {left_k: 2, left_t: 1, left_state: 'NEW', left_day: '1970-01-03', left_note: 'x', right_k: null, right_t: null, right_state: null, right_fee: null},
     {left_k: null, left_t: null, left_state: null, left_day: null, left_note: null, right_k: 3, right_t: 2, right_state: 'PAID', right_fee: null}]"""));
    }

    @ParameterizedTest
    @CsvSource({"JSON, 1", "JSON, 2", "CSV, 3", "CSV, 4", "AVRO, 5", "AVRO, 6"})
    void everyFormatGivesTheReferenceJoinThroughRestarts(String format, int seed) throws Exception {
        ReferenceJoin script = ReferenceJoin.random(seed, 150, false, seed % 2 == 0, 15);
        joinOf(
                format,
                "Left Window = %s millis\nRight Window = %s millis\nAllowed Lateness = %d millis"
                        .formatted(script.leftSpan(), script.rightSpan(), script.lateness()));
        if (script.tolerance() != null) {
            join.set("Key Tolerance = " + script.tolerance());
        }
        Random restarts = new Random(seed);
        for (ReferenceJoin.Event event : script.events()) {
            join.queueRaw(event.side().label(), file(format, event.id(), event.key(), event.time()))
                    .trigger();
            if (restarts.nextInt(20) == 0) {
                join.stop();
            }
        }
        script.checkInOrderOfEvents(join.drain().outcomes());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    JSON | {"k": 1, "t": 1} {"k":     | ecord 2
    JSON | {"k": 1, "t": "soon"}      | Record 1: The time /t gives 'soon'
    CSV  | k,time\\n1,1               | 't'
    CSV  | k,t\\n1,1\\n1,1,1          | ine 3
    AVRO | k,t                        | is CSV
    """)
    void badContentFailsWholeAndUnchanged(String format, String content, String error) throws Exception {
        String sent = content.translateEscapes();
        joinOf(format, "")
                .queueRaw("left", sent)
                .queueRaw("left", file(format, 1, 1, 1))
                .queueRaw("right", file(format, 2, 1, 1))
                .drain();
        assertThat(join.text("failure")).isEqualTo(sent);
        assertThat(join.flowFiles("failure").getFirst().getAttribute("mwjoin.error"))
                .contains(error);
        assertThat(join.outcomes()).containsExactly("pair 1 2");
    }

    @Test
    void aRecordReadersChildRecordsKeepTheirText() throws Exception {
        String children = "\"m\":{\"n\":5,\"in\":[{\"p\":1},{\"w\":{\"x\":2}},{\"p\":1}]}";
        join = new WindowRunner("")
                .queueRaw("left", "[{\"k\":1,\"t\":1," + children + "},{\"k\":2,\"t\":1,\"m\":{\"n\":2.5,\"z\":1}}]")
                .run()
                .stop();
        assertThat(join.queue("right", "[{k: 1, t: 2}]").run().text("success")).contains(children);
        assertThat(column(join.stop().writer(Format.CSV).drain().records("unmatched"), "/m"))
                .containsExactly("{\"n\":2.5,\"z\":1}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"event", "pair", "mwjoin_pair"})
    void avroTypesWithoutANamespaceGetNone(String name) throws Exception {
        byte[] file = Contents.toAvro(
                "{type: 'record', name: '%s', fields: [{name: 'k', type: 'int'}, {name: 't', type: 'long'}]}"
                        .formatted(name),
                "[{k: 1, t: 1}]");
        joinOf("AVRO", "").queueRaw("left", file).queueRaw("right", file).drain();
        assertThat(join.records("success")).isEqualTo(Contents.json("[{left: {k: 1, t: 1}, right: {k: 1, t: 1}}]"));
        assertThat(join.text("success")).doesNotContain("namespace");
    }

    @Test
    void aLastFileOfTheRightSideThatLacksItsSideDoesNotVanish() throws Exception {
        joinOf("CSV", "Right Time = /paid\nFlush When = ${end}").runner.enqueue("k,paid\n1,1\n", Map.of("end", "true"));
        assertThat(join.run().text("failure")).isEqualTo("k,paid\n1,1\n");
    }

    @Test
    void aSchemaThatTheRecordWriterCannotTakeHoldsNothingUp() throws Exception {
        byte[] recursive = Contents.toAvro(
                "{type: 'record', name: 'node', fields: [{name: 'k', type: 'int'}, {name: 't', type: 'long'}, {name: 'next', type: ['null', 'node']}]}",
                "[{k: 1, t: 1, next: null}]");
        join = new WindowRunner("").reader("Record Reader", Format.AVRO).writer(Format.AVRO);
        join.queueRaw("left", recursive)
                .queueRaw("left", file("AVRO", 1, 1, 1))
                .queueRaw("right", file("AVRO", 2, 1, 2))
                .drain();
        assertThat(join.outcomes()).containsExactly("pair 1 2");
        assertThat(join.flowFiles("failure")).singleElement().satisfies(failed -> assertThat(
                        failed.getAttribute("mwjoin.error"))
                .contains("refers to itself"));
    }

    @Test
    void theFormatThatIsAdvisedForATimeWorks() throws Exception {
        String file = "id,k,t\n1,1,01/02/2024 10:00\n";
        String error = joinOf("CSV", "")
                .queueRaw("left", file)
                .run()
                .flowFiles("failure")
                .getFirst()
                .getAttribute("mwjoin.error");
        String advised = error.substring(error.indexOf("toDate"), error.indexOf(')') + 1);
        join.stop()
                .set("Left Time = " + advised + "\nRight Time = " + advised)
                .queueRaw("left", file)
                .queueRaw("right", file)
                .drain();
        assertThat(join.outcomes()).containsExactly("pair 1 1");
    }

    @Test
    void aToleranceOfZeroMatchesAnySpellingOfANumber() throws Exception {
        joinOf("CSV", "Key Tolerance = 0")
                .queueRaw("left", "id,k,t\n1,1001.50,1\n")
                .queueRaw("right", "id,k,t\n2,01001.5,1\n3,1002,1\n")
                .drain();
        assertThat(join.outcomes()).containsExactly("pair 1 2", "alone 3");
    }
}
