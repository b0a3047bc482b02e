package io.mwjoin.path;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.record.BadContentException;
import io.mwjoin.record.NifiTimes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.nifi.record.path.FieldValue;
import org.apache.nifi.record.path.RecordPath;
import org.apache.nifi.serialization.record.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link KeyPath} takes a RecordPath apart. Whatever it selects has to be what NiFi's own RecordPath selects. */
class KeyPathTest {
    private static final int PATHS_PER_SEED = 1_500;
    private static final String FAILS = "fails";

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void selectsWhatRecordPathSelects(long seed) {
        RandomPaths random = new RandomPaths(seed);
        List<String> differences = new ArrayList<>();
        int values = 0;
        for (int count = 0; count < PATHS_PER_SEED; count++) {
            // Except in count, the join reads [*] as "each element in turn".
            String pattern = random.path().replaceAll("(count\\s*\\(\\s*¤?\\s*/[^§,()]*)§", "$1*");
            Record sale = random.sale();
            for (int line = 0; line < RandomPaths.LINES; line++) {
                String text = pattern.replace(RandomPaths.EACH, "*").replace(RandomPaths.DOT, ".");
                KeyPath path = KeyPath.parse(text);
                // A path that is not taken apart has no such elements.
                String oneLine = path.references().isEmpty()
                        ? text
                        : pattern.replace(RandomPaths.EACH, Integer.toString(line))
                                .replace(RandomPaths.DOT, "");
                Object expected = selectedByNifi(oneLine, sale);
                Object actual = selectedByJoin(path, sale, line);
                values += expected == null || expected.equals(FAILS) ? 0 : 1;
                if (!Objects.equals(expected, actual)) {
                    differences.add("%s gives %s, not %s".formatted(text, actual, expected));
                }
            }
        }
        differences.sort(Comparator.comparingInt(String::length));
        assertThat(differences.stream().distinct().limit(30))
                .as("the shortest of %d differences", differences.size())
                .isEmpty();
        assertThat(values).as("paths that select a value").isGreaterThan(PATHS_PER_SEED);
    }

    /** The one intended difference: NiFi's RecordPath throws here, and a null key is an ordinary miss. */
    @ParameterizedTest
    @ValueSource(strings = {"/tags[0..1]", "/attributes['color']"})
    void aNullArrayOrMapSelectsNothing(String text) {
        Record sale = new RandomPaths(1).sale();
        sale.setValue("tags", null);
        sale.setValue("attributes", null);
        assertThat(bind(KeyPath.parse(text), 0).read(sale)).isNull();
    }

    @Test
    void aWildcardWithinAnElementStillJoinsEachElement() {
        assertThat(KeyPath.parse("/lines[*]/*[startsWith(fieldName(.), 'sku')]").references())
                .containsExactly(List.of(new KeyPath.Step("lines", true)));
    }

    @Test
    void textInQuotesDoesNotKeepAPathFromReadingAnotherJoin() {
        assertThat(KeyPath.parse("concat(/customer/id, '../', 'fieldName(')").references())
                .containsExactly(List.of(new KeyPath.Step("customer", false), new KeyPath.Step("id", false)));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "/lines[*][./kind = 'none']/id; true",
                "/lines[ * ] [./kind = 'none']/id; true",
                "/lines[*]/id[. = '[*][']; false"
            })
    void onlyAPredicateOnTheElementExcludesIt(String text, boolean excludes) {
        assertThat(bind(KeyPath.parse(text), 0).excludes(new RandomPaths(1).sale()))
                .isEqualTo(excludes);
    }

    private static Object selectedByNifi(String text, Record sale) {
        RecordPath path = RecordPath.compile(text);
        try {
            List<FieldValue> selected =
                    path.evaluate(sale).getSelectedFields().limit(2).toList();
            return selected.size() > 1
                    ? FAILS
                    : selected.isEmpty()
                            ? null
                            : NifiTimes.plain(selected.getFirst().getValue());
        } catch (RuntimeException e) {
            return FAILS;
        }
    }

    private static Object selectedByJoin(KeyPath path, Record sale, int line) {
        try {
            return bind(path, line).read(sale);
        } catch (BadContentException e) {
            return FAILS;
        }
    }

    private static BoundPath<Record> bind(KeyPath path, int line) {
        return BoundPath.of(
                "Test",
                path,
                steps -> sale -> {
                    boolean inLine = !steps.isEmpty() && steps.getFirst().each();
                    Record start =
                            inLine ? (Record) sale.getAsArray(steps.getFirst().name())[line] : sale;
                    return FieldPath.resolve(start.getSchema(), steps.subList(inLine ? 1 : 0, steps.size()))
                            .read(start);
                },
                sale -> sale);
    }
}
