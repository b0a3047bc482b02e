package io.mwjoin.format.json;

import static io.mwjoin.harness.JoinRunner.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.format.OnDirectShop;
import io.mwjoin.harness.Format;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The samples are written with single quotes, for double ones. */
class JsonFormatTest extends OnDirectShop {
    JsonFormatTest() {
        super(Format.JSON);
    }

    private static String quoted(String text) {
        return text.replace('\'', '"');
    }

    private void assertJoins(String input, String expected) {
        assertThat(success(quoted(input))).isEqualTo(quoted(expected));
    }

    @Test
    void eachRecordMaySpellTheKeyInItsOwnWayAndTheExactNameWins() {
        assertJoins(
                "[{'k':1},{'K':2},{'K':2,'k':1},{'k':1,'K':2},{'K':2,'k':null}]",
                "[{'k':1,@},{'K':2,'c':{'name':'Bob'}},{'K':2,'k':1,@},{'k':1,'K':2,@}]"
                        .replace("@", "'c':{'name':'Ann'}"));
    }

    @Test
    void noRecordNeedsTheExactNameButNoneMayHaveTwoKeys() {
        join.set("c = /key");
        assertJoins("[{'KEY':1},{'Key':2}]", "[{'KEY':1,'c':{'name':'Ann'}},{'Key':2,'c':{'name':'Bob'}}]");
        assertThat(refusal(quoted("{'KEY':1,'Key':2}"))).contains("twice, with different values");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/meta", "/meta/geo"})
    void aFieldThatIsSpeltLikeTheDestinationIsLeftAlone(String into) {
        assertThat(join.set("c.into = " + into)
                        .send(quoted("{'k':1,'Meta':'own'}"))
                        .only("success")
                        .getContent())
                .contains(quoted("'Meta':'own'"), "Ann");
    }

    @Test
    void eachRecordMaySpellAJoinedArrayInItsOwnWay() {
        join.set("c = /a[*]/k");
        assertJoins(
                "[{'a':[{'k':1}]},{'A':[{'K':1}]},{'A':[{'k':2}],'a':[{'k':1}]},{'a':[{'k':1}],'A':[{'k':2}]}]",
                "[{'a':[{'k':1,@}]},{'A':[{'K':1,@}]},{'A':[{'k':2}],'a':[{'k':1,@}]},{'a':[{'k':1,@}],'A':[{'k':2}]}]"
                        .replace("@", "'c':{'name':'Ann'}"));
    }

    @Test
    void countTakesAWholeArray() {
        join.set("c = count(/lines[*])");
        assertJoins("{'lines':[{'a':1},{'a':1}]}", "{'lines':[{'a':1},{'a':1}],'c':{'name':'Bob'}}");
    }

    @Test
    void ownFieldsKeepTheirDigitsEscapesOrderAndAbsence() {
        String own =
                "'zip':'01234','big':9007199254740993,'x':12345678901234567.89,'e':1.50E+3,'z':-0.0,'s':'caf\\u00e9 \\/ ☃','o':{'b':[],'a':null},'o':7";
        String input = "[{'k':1,%s},{'zip':98101,'big':1.5,'k':2},{%1$s,'k':9}]".formatted(own);
        assertJoins(
                input,
                "[{'k':1,%s,'c':{'name':'Ann'}},{'zip':98101,'big':1.5,'k':2,'c':{'name':'Bob'}}]".formatted(own));
        join.only("unmatched").assertContentEquals(quoted("[{%s,'k':9}]".formatted(own)));
        assertThat(join.only("success").getAttributes())
                .containsEntry("mime.type", "application/json")
                .containsEntry("record.count", "2");
        assertThat(join.bulletins()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "@",
                "@\n",
                "[@]",
                "[@,@,@]",
                "[ @, @ ]\n",
                "[\n  @,\n  @\n]\n",
                "[\r\n\t@,\r\n\t@\r\n]",
                "@\n@\n@\n",
                "@\r\n@\r\n",
                "@\n@",
                "[]",
                ""
            })
    void theFramingStays(String framing) {
        assertJoins(framing.replace("@", "{'k':1}"), framing.replace("@", "{'k':1,'c':{'name':'Ann'}}"));
    }

    @Test
    void aByteOrderMarkBlankLinesAndMergedArraysAreTidied() {
        String joined = "{'k':1,'c':{'name':'Ann'}}";
        assertJoins("\uFEFF{'k':1}\n\n  \n{'k':1}{'k':1}\n\n", "@\n@\n@\n".replace("@", joined));
        assertJoins("[{'k':1}][]\n[{'k':1}]", "[@,@]".replace("@", joined));
    }

    @Test
    void aPrettyObjectKeepsItsLines() {
        assertJoins("{\n  'k' : 1,\n  'a' : [ 1, 2 ]\n}\n", "{\n  'k' : 1,\n  'a' : [ 1, 2 ],'c':{'name':'Ann'}\n}\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'c':0,'k':1}",
                "{'k':1,'c':{'name':[{}]}}",
                "{'k':1 , 'c':'x'}",
                "{'c':1,'k':1,'\\u0063':2,'c':null}"
            })
    void aReplacedFieldAppearsOnce(String input) {
        assertJoins(input, "{'k':1,'c':{'name':'Ann'}}");
    }

    @Test
    void aKeyIsNeverRoundedOrTakenForAnotherType() {
        shop.sql(
                "CREATE TABLE code (id VARCHAR(20) PRIMARY KEY, name TEXT);\nINSERT INTO code VALUES ('7', 'Seven'), ('007', 'Bond'), ('9007199254740993', 'Odd')");
        join.set("c.table = code");
        assertThat(column(
                        join.send(quoted("{'k':'007'}{'k':7}{'k':9007199254740993}{'k':1.5}"))
                                .records("success"),
                        "/c/name"))
                .containsExactly("Bond", "Seven", "Odd");
    }

    @Test
    void aKeyThatTheFirstRecordsLackOrSpellDifferentlyIsFound() {
        assertThat(column(
                        join.send(quoted("{'a':1}\n".repeat(5000) + "{'K':2}")).records("success"), "/c/name"))
                .containsExactly("Bob");
        assertThat(join.send(quoted("{'id':1}")).only("unmatched").getAttribute("mwjoin.warning"))
                .contains("/k", "'id'");
    }

    @Test
    void databaseTextStaysData() {
        String name = "\"},{\"\\\n\t\u0001 😀";
        shop.sql("UPDATE customer SET name = '" + name + "'");
        assertThat(success("{\"k\":1}\n").lines()).hasSize(1);
        assertThat(column(join.records("success"), "/c/name")).containsExactly(name);
    }

    @Test
    void aNumberThatJsonLacksFailsTheFlowFileThatNeedsIt() {
        shop.sql(
                "CREATE TABLE ratio (id INT PRIMARY KEY, name DOUBLE PRECISION);\nINSERT INTO ratio VALUES (1, 'NaN'), (2, 0.5)");
        join.set("c.table = ratio");
        assertThat(refusal("{\"k\":1}")).contains("'name' holds NaN");
        assertJoins("{'k':2}", "{'k':2,'c':{'name':0.5}}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'k':2,}      | is not valid JSON
            {'k':2        | is not valid JSON
            {'k':2,'a':[} | is not valid JSON
            {'k':02}      | is not valid JSON
            {'k':NaN}     | is not valid JSON
            {'a':'\\q'}   | is not valid JSON
            // note       | is not valid JSON
            k,n           | is not valid JSON
            7             | is not a JSON object
            [true]        | is not a JSON object
            [[{'k':2}]]   | is not a JSON object
            {'k':1,'k':2} | has the key field 'k' twice""")
    void aBadRecordIsNamedWithItsLine(String record, String cause) {
        assertThat(refusal(quoted("{'k':1}\n\n" + record)))
                .startsWith("Record 2, at line 3, " + cause)
                .doesNotContain("Feature", "Source");
    }

    @ParameterizedTest
    @ValueSource(strings = {"windows-1252", "UTF-16BE", "UTF-16LE"})
    void anotherCharacterSetIsNamedAsTheCause(String charset) {
        assertThat(refusal(quoted("{'k':1,'shop':'Café Noir'}").getBytes(Charset.forName(charset))))
                .contains("Save it as UTF-8");
    }

    @Test
    void anOverlongSequenceIsNotTakenForADigit() {
        assertThat(refusal(quoted("{'k':'\u00c0\u00b1'}").getBytes(StandardCharsets.ISO_8859_1)))
                .contains("Record 1", "not UTF-8");
    }

    @Test
    void largeAndDeepRecordsPassUpToTheLimits() {
        String record = "{'k':1,'a':%s}";
        assertThat(success(quoted(record.formatted("'" + "x".repeat(30 << 20) + "'"))))
                .hasSizeGreaterThan(30 << 20);
        assertThat(success(quoted(record.formatted("[".repeat(999) + "]".repeat(999)))))
                .contains("Ann");
        assertThat(refusal(quoted(record.formatted("'" + "x".repeat(33 << 20) + "'"))))
                .contains("Record 1", "32 MB");
        assertThat(refusal(quoted(record.formatted("[".repeat(100_000))))).contains("Record 1", "1000 levels");
        join.stop();
        join.set("c = /a[*]/k");
        assertThat(refusal(quoted(record.formatted("[" + "{},".repeat(1_000_000) + "{}]"))))
                .contains("Record 1", "Split it");
    }
}
