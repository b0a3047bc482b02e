package io.mwjoin.format.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.format.Literally;
import io.mwjoin.harness.Database;
import io.mwjoin.harness.Format;
import io.mwjoin.harness.JoinRunner;
import io.mwjoin.harness.SampleFiles;
import io.mwjoin.harness.Settings;
import io.mwjoin.harness.WindowRunner;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.nifi.processor.VerifiableProcessor;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Content Format at its default. */
class AutomaticFormatTest {
    private final Database database = Database.embedded().sql("""
            CREATE TABLE zone (code VARCHAR(9) PRIMARY KEY, name VARCHAR(9));
            INSERT INTO zone VALUES ('01067', 'Dresden'), ('007', 'Bond'), ('7', 'Seven');
            """);

    private JoinRunner tableJoin(String properties) {
        return new JoinRunner(database, "zone = /k\nzone.columns = name\n" + properties).withoutServices();
    }

    @Test
    void oneProcessorReadsEachFlowFileAsWhatItIsAndChangesNothing() throws IOException {
        try (JoinRunner join = tableJoin("")) {
            assertThat(join.send("k,amount,phone\n01067,250000.01,+4930123\n007,1.10,0\n")
                            .only("success")
                            .getContent())
                    .isEqualTo("k,amount,phone,zone_name\n01067,250000.01,+4930123,Dresden\n007,1.10,0,Bond\n");
            assertThat(join.send("\uFEFF \n[{\"k\": \"007\", \"n\": 1.10}]")
                            .only("success")
                            .getContent())
                    .endsWith("[{\"k\": \"007\", \"n\": 1.10,\"zone\":{\"name\":\"Bond\"}}]");
            join.send(SampleFiles.encode(Format.AVRO, "[{k: '007'}]"))
                    .only("success")
                    .assertAttributeEquals("mime.type", "application/avro-binary");
            assertThat(JoinRunner.column(join.records("success"), "/zone/name")).containsExactly("Bond");
            assertThat(join.send("Object,k\n1,7\n").only("success").getContent())
                    .isEqualTo("Object,k,zone_name\n1,7,Seven\n");
            assertThat(join.send("").only("success").getSize()).isZero();
            assertThat(join.bulletins()).isEmpty();
        }
    }

    @Test
    void aClashOfFlatNamesFailsTheCsvAndHoldsUpNoJson() {
        try (JoinRunner join =
                new JoinRunner(database, "zone = /k\nother = /zone_name\nother.table = zone").withoutServices()) {
            join.send("k,zone_name\n7,007\n", "{\"k\":\"7\",\"zone_name\":\"007\"}");
            assertThat(join.error()).contains("zone_name");
            assertThat(join.only("success").getContent()).contains("Seven", "Bond");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"zone = /k", "zone = '7'"})
    void xmlIsNotTakenForCsv(String key) {
        try (JoinRunner join = new JoinRunner(database, key).withoutServices()) {
            assertThat(join.send("<?xml version=\"1.0\"?>\n<a>\n<k>7</k>\n</a>").error())
                    .contains("is XML", "XMLReader");
        }
    }

    @Test
    void aPlaceThatCsvDoesNotHaveFailsOnlyThatFlowFile() {
        try (JoinRunner join = tableJoin("zone.into = /a/b")) {
            assertThat(join.send("k\n7\n", "{\"k\": \"7\"}").error()).contains("is CSV", ".into");
            assertThat(join.only("success").getContent()).contains("Seven");
        }
    }

    @ParameterizedTest
    @CsvSource({"Record Reader, Record Writer", "Record Writer, Record Reader"})
    void oneServiceWithoutTheOtherIsInvalid(String removed, String kept) {
        try (JoinRunner table = new JoinRunner(database, "zone = /k");
                WindowRunner window = new WindowRunner("")) {
            for (TestRunner runner : List.of(table.runner, window.runner)) {
                runner.removeProperty(removed);
                assertThat(Settings.problems(runner))
                        .singleElement()
                        .asString()
                        .contains("'" + removed + "'", "remove " + kept);
                runner.removeProperty(kept);
                runner.assertValid();
                runner.setProperty("Content Format", "RECORDS");
                assertThat(Settings.problems(runner))
                        .hasSize(2)
                        .allMatch(problem -> problem.contains("Content Format is Records"));
            }
        }
    }

    @Test
    void theWindowJoinsVerifySaysWhatInferenceChanges() {
        try (WindowRunner join = new WindowRunner("")) {
            assertThat(((VerifiableProcessor) join.runner.getProcessor())
                            .verify(join.runner.getProcessContext(), join.runner.getLogger(), Map.of()))
                    .anyMatch(step -> step.getExplanation().contains("01234 becomes 1234"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "CSV, CSV, text/csv",
        "AVRO, AVRO, application/avro-binary",
        "JSON, JSON, application/json",
        "CSV, JSON, application/json",
        "JSON, AVRO, application/json",
        "AVRO, CSV, application/json"
    })
    void pairsAreInTheSidesFormatOrElseJsonAlsoAfterARestart(Format left, Format right, String mimeType)
            throws Exception {
        try (WindowRunner join = new WindowRunner("Content Format = AUTOMATIC\nResult Layout = FLAT")) {
            join.queueRaw(
                            "left",
                            SampleFiles.encode(
                                    left, "[{k: '00123', t: 1, zip: '01067'}, {k: 'alone', t: 2, zip: '0'}]"))
                    .run()
                    .stop();
            join.queueRaw("right", SampleFiles.encode(right, "[{k: '00123', t: 2, paid: '1.10'}]"))
                    .run()
                    .drain();

            join.flowFiles("success").getFirst().assertAttributeEquals("mime.type", mimeType);
            assertThat(JoinRunner.rows(join.records("success"), List.of("/left_k", "/left_zip", "/right_paid")))
                    .containsExactly(List.of("00123", "01067", "1.10"));
            assertThat(Literally.read(
                            left, join.flowFiles("unmatched").getFirst().toByteArray()))
                    .singleElement()
                    .asString()
                    .contains("alone");
        }
    }
}
