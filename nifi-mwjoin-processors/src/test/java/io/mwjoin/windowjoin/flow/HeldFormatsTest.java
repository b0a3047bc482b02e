package io.mwjoin.windowjoin.flow;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Format;
import io.mwjoin.harness.FormatThreeSample;
import io.mwjoin.harness.JoinRunner;
import io.mwjoin.harness.WindowRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Held records are read again after a restart, also under other paths or another Content Format. */
class HeldFormatsTest extends OnWindowFormats {

    @ParameterizedTest
    @ValueSource(strings = {"JSON", "CSV", "AVRO"})
    void heldRecordsGoOnWhenADirectFormatIsChosen(String format) throws Exception {
        join = new WindowRunner("")
                .queue("left", "[{id: 1, k: 1, t: 1}, {id: 2, k: 2, t: 1}]")
                .run()
                .stop();
        join.set("Content Format = " + format)
                .queueRaw("right", file(format, 3, 1, 2))
                .drain();
        assertThat(join.outcomes()).containsExactly("pair 1 3", "alone 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"RECORDS", "JSON", "CSV", "AVRO"})
    void windowsInFormatThreeStillOpen(String format) throws Exception {
        join = new WindowRunner("").set("Content Format = " + format);
        join.runner.enqueue(FormatThreeSample.content(format), FormatThreeSample.ATTRIBUTES);
        join.queueRaw("right", file(format, 3, 1, 2)).drain();

        assertThat(join.text("success")).contains("1,50");
        assertThat(join.flowFiles("success"))
                .singleElement()
                .satisfies(pairs -> pairs.assertAttributeEquals("record.count", "1"));
        assertThat(join.flowFiles("unmatched"))
                .singleElement()
                .satisfies(alone -> alone.assertAttributeEquals("join.side", "left"));
    }

    @Test
    void recordsOfAnotherDirectFormatStayHeldUntilItIsSetBack() throws Exception {
        joinOf("JSON", "").queue("left", "[{id: 1, k: 1, t: 1}]").run().stop();
        assertThat(join.set("Content Format = CSV").trigger().bulletins())
                .singleElement()
                .asString()
                .contains("while Content Format was JSON", "Set it back");
        join.stop()
                .set("Content Format = JSON")
                .queue("right", "[{id: 2, k: 1, t: 1}]")
                .drain();
        assertThat(join.outcomes()).containsExactly("pair 1 2");
    }

    @Test
    void aHeldRecordThatANewPathCannotReadHarmsOnlyItself() throws Exception {
        joinOf("JSON", "")
                .queueRaw("left", "{\"id\":1,\"k\":1,\"t\":1,\"a\":1,\"a\":2} {\"id\":2,\"k\":1,\"t\":1,\"a\":1}")
                .run()
                .stop();
        join.set("Join Condition = /left/a > 0")
                .queue("right", "[{id: 3, k: 1, t: 2}]")
                .drain();
        assertThat(join.outcomes()).containsExactly("pair 2 3", "alone 1");
        assertThat(join.bulletins()).anyMatch(bulletin -> bulletin.contains("A held record cannot be read"));
    }

    @Test
    void aKeyThatIsSpeltOtherwiseStillPairsAfterARestart() throws Exception {
        joinOf("JSON", "Window Type = COUNT\nLeft Window = 1\nRight Window = 1")
                .queue("left", "[{id: 1, k: 5, t: 1}, {id: 2, K: 1, t: 2}]")
                .run()
                .stop();
        assertThat(join.queue("right", "[{id: 3, k: 1, t: 3}]").drain().outcomes())
                .containsExactlyInAnyOrder("alone 1", "pair 2 3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    CSV  | {""a"":""b""}
    AVRO | Order Date
    """)
    void conversionKeepsOddNamesAndMaps(String format, String expected) throws Exception {
        join = new WindowRunner("")
                .queue("left", "[{k: 1, t: 1, 'Order Date': 'x'}]")
                .run()
                .stop();
        join.reader(
                        "Record Reader",
                        Format.JSON,
                        JoinRunner.schema(
                                "{name: 'k', type: 'int'}, {name: 't', type: 'int'}, {name: 'm', type: {type: 'map', values: 'string'}}"))
                .queue("left", "[{k: 1, t: 1, m: {a: 'b'}}]")
                .run()
                .stop();
        assertThat(join.set("Content Format = " + format).drain().text("unmatched"))
                .contains(expected);
    }

    @Test
    void aNewKeyThatTheHeldRecordsLackIsReported() throws Exception {
        joinOf("CSV", "").queueRaw("left", "id,k,t\n1,1,1\n").run().stop();
        assertThat(join.set("Left Key = /code").trigger().bulletins())
                .singleElement()
                .asString()
                .contains("no single field 'code'");
    }

    @Test
    void heldJsonKeepsTheKeysOfFilesThatSpellThemDifferently() throws Exception {
        joinOf("JSON", "")
                .queue("left", "[{id: 1, K: 1, T: 1}]")
                .queue("left", "[{id: 2, k: 2, K: 1, t: 1}]")
                .run()
                .stop()
                .queue("right", "[{id: 3, k: 1, t: 2}, {id: 4, k: 2, t: 2}]")
                .drain();
        assertThat(join.outcomes()).containsExactly("pair 1 3", "pair 2 4");
    }
}
