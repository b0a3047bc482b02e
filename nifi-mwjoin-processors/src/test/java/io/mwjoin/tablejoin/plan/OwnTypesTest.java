package io.mwjoin.tablejoin.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Contents;
import io.mwjoin.harness.Database;
import io.mwjoin.harness.Format;
import io.mwjoin.harness.JoinRunner;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The input's field has a type that the joined value does not have. */
class OwnTypesTest {
    private static final String INTO_ITEM =
            "product = /k\nproduct.join = LEFT\nproduct.into = /item\nproduct.columns = title\n";

    private final Database database = Database.embedded().sql("""
            CREATE TABLE product (id INT PRIMARY KEY, title VARCHAR(9), price DECIMAL(9, 2));
            INSERT INTO product VALUES (1, 'Pen', -1.50);
            """);

    private JoinRunner sendAvro(String properties, boolean direct, String field, String records) throws IOException {
        try (JoinRunner join = new JoinRunner(database, properties)) {
            return (direct ? join.withoutServices() : join.reader(Format.AVRO).writer(Format.AVRO))
                    .send(Contents.toAvro(
                            "{type: 'record', name: 'sale', fields: [{name: 'k', type: 'int'}, %s]}".formatted(field),
                            records));
        }
    }

    @Test
    void aDecimalFillsAFieldWithMoreDigits() throws IOException {
        JoinRunner join = sendAvro(
                "product = /k\nproduct.join = LEFT\nproduct.into = /\nproduct.columns = price",
                true,
                "{name: 'price', type: ['null', {type: 'bytes', logicalType: 'decimal', precision: 12, scale: 4}]}",
                "[{k: 1, price: null}, {k: 1, price: {bytes: 'A'}}, {k: 9, price: {bytes: 'A'}}]");

        assertThat(JoinRunner.column(join.records("success"), "/price"))
                .containsExactly("-1.5000", "-1.5000", "0.0065");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFieldThatCannotBeNullIsReplacedOnlyByARow(boolean direct) throws IOException {
        JoinRunner join = sendAvro(
                INTO_ITEM.replace("/item", "/"),
                direct,
                "{name: 'title', type: 'string'}",
                "[{k: 1, title: 'Old'}, {k: 9, title: 'Own'}]");

        assertThat(JoinRunner.column(join.records("success"), "/title")).containsExactly("Pen", "Own");
    }

    @Test
    void aNullChildWithARequiredFieldGetsTheRowOrNamesTheRemedy() throws IOException {
        String item =
                "{name: 'item', type: ['null', {type: 'record', name: 'item', fields: [{name: 'street', type: 'string'}]}]}";
        String records = "[{k: 1, item: null}]";

        assertThat(sendAvro(INTO_ITEM, false, item, records).records("success"))
                .isEqualTo(Contents.json("[{k: 1, item: {street: null, title: 'Pen'}}]"));
        assertThat(sendAvro(INTO_ITEM, true, item, records).error()).contains("'street'", ".existing to REPLACE");
        assertThat(sendAvro(INTO_ITEM + "product.existing = REPLACE", true, item, records)
                        .records("success"))
                .isEqualTo(Contents.json("[{k: 1, item: {title: 'Pen'}}]"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMapIsNotReplacedInSilence(boolean direct) throws IOException {
        assertThat(sendAvro(
                                INTO_ITEM,
                                direct,
                                "{name: 'item', type: {type: 'map', values: 'string'}}",
                                "[{k: 1, item: {note: 'mine'}}]")
                        .error())
                .contains("leads to a map", ".existing to REPLACE");
    }

    @Test
    void textInPlaceOfAChildRecordStaysWithoutARow() {
        try (JoinRunner join = new JoinRunner(database, INTO_ITEM)) {
            assertThat(join.join("[{k: 1, item: {n: 1}}, {k: 9, item: 'own'}]"))
                    .isEqualTo(Contents.json("[{k: 1, item: {n: 1, title: 'Pen'}}, {k: 9, item: 'own'}]"));
        }
    }
}
