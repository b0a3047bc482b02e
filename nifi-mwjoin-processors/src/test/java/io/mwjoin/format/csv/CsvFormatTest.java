package io.mwjoin.format.csv;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.format.OnDirectShop;
import io.mwjoin.harness.Format;
import java.nio.charset.Charset;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvFormatTest extends OnDirectShop {

    CsvFormatTest() {
        super(Format.CSV);
    }

    @Test
    void aShortRowTakesNoKeyFromAColumnOfLikeName() {
        join.send("K,k\n1\n").only("unmatched").assertAttributeEquals("mwjoin.reason.NULL_KEY", "1");
    }

    @Test
    void ownCellsKeepTheirDigitsSpacesAndQuotes() {
        String own = "250000.01,1234567.89,12345678.91,01234,19.90, a ,\"b\",\"\",5\" nail,\"x\"\"\r\ny\",back\\";
        String header = "k,a,b,c,d,e,f,g,h,i,j,l";
        assertThat(success("%s\n1,%s\n9,%2$s\n".formatted(header, own)))
                .isEqualTo("%s,c_name\n1,%s,Ann\n".formatted(header, own));
        join.only("unmatched").assertContentEquals("%s\n9,%s\n".formatted(header, own));
        assertThat(join.only("success").getAttributes())
                .containsEntry("mime.type", "text/csv")
                .containsEntry("record.count", "1");
        assertThat(join.bulletins()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {",\n", ";\r\n", "\t\r", "|\n"})
    void theSeparatorAndTheLineEndingStay(String style) {
        String cell = style.startsWith(",") ? "49;95" : "49,95";
        UnaryOperator<String> styled = text -> text.replace("~", style.substring(0, 1))
                .replace("\n", style.substring(1))
                .replace("@", cell);
        assertThat(success(styled.apply("\uFEFF\"n\"~k~price\nlamp~1~@\n")))
                .isEqualTo(styled.apply("\uFEFF\"n\"~k~price~c_name\nlamp~1~@~Ann\n"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "n,k\n5,1",
                "\n\nn,k\n   \n5,1\n\n\t\n",
                "n,k\n,\n5,1\n\"\", \n,,,,\n",
                "Sales of May\nn,k\n5,1\n",
                "Sales; May,\n,\nn,k\n5,1\n",
                "sep=,\nn,k\n5,1\n",
                "K\nn,k\n5,1\n",
                "K,\nn,k\n5,1\n"
            })
    void titlesBlankLinesAndEmptyRowsAreLeftOut(String file) {
        assertThat(success(file)).isEqualTo("n,k,c_name\n5,1,Ann\n");
        join.runner.assertAllFlowFilesTransferred("success", 1);
    }

    @Test
    void recordsAreNotTakenForTitlesUnderAWrongSeparator() {
        assertThat(success("k;note\n1;x\n2;j,k\n")).isEqualTo("k;note;c_name\n1;x;Ann\n2;j,k;Bob\n");
    }

    @Test
    void aQuoteWithinATitleDoesNotHideTheLineEnding() {
        assertThat(success("5\" pipes\r\nk,n\r\n1,a\r\n")).isEqualTo("k,n,c_name\r\n1,a,Ann\r\n");
    }

    @Test
    void aQuotedKeyIsFoundAfterASpace() {
        assertThat(success("n, \"k\"\n5, \"2\"\n")).isEqualTo("n, \"k\",c_name\n5, \"2\",Bob\n");
    }

    @Test
    void aFileThatIsMarkedAsUtf8StaysSoUnderAnyCharacterSet() {
        shop.sql("UPDATE customer SET name = 'Zoë'");
        join.set("Character Set = windows-1252");
        assertThat(success("\uFEFFk,a\n1,é\n")).isEqualTo("\uFEFFk,a,c_name\n1,é,Zoë\n");
    }

    @Test
    void theAdviceForADateInAnotherFormWorks() {
        shop.sql(
                "CREATE TABLE holiday (d DATE PRIMARY KEY, name TEXT);\nINSERT INTO holiday VALUES ('2024-05-01', 'May')");
        assertThat(join.set("c.table = holiday")
                        .send("k\n01/05/2024\n")
                        .only("unmatched")
                        .getAttribute("mwjoin.warning"))
                .contains("toDate");
        join.stop();
        join.set("c = toDate(/k, 'dd/MM/yyyy')");
        assertThat(success("k\n01/05/2024\n")).isEqualTo("k,c_name\n01/05/2024,May\n");
    }

    @Test
    void aSloppyHeaderAndAPaddedKeyAreFoundAndKept() {
        assertThat(success("n, K \n5, 2 \n")).isEqualTo("n, K ,c_name\n5, 2 ,Bob\n");
    }

    @Test
    void oneColumnIsJoinedWithAComma() {
        assertThat(success("k\n1\n")).isEqualTo("k,c_name\n1,Ann\n");
        join.stop();
        join.set("CSV Separator = \\t");
        assertThat(success("k\n1\n")).isEqualTo("k\tc_name\n1\tAnn\n");
    }

    @Test
    void aShortRowsJoinedCellsStayUnderTheirHeadings() {
        assertThat(success("k,a,b\n1\n9,x\n")).isEqualTo("k,a,b,c_name\n1,,,Ann\n");
        join.only("unmatched").assertContentEquals("k,a,b\n9,x\n");
    }

    @Test
    void aFileWithoutRecordsGivesOneSuccessWithoutRecords() {
        assertThat(success("")).isEmpty();
        assertThat(success(" \r\n")).isEmpty();
        assertThat(success("k,n\n")).isEqualTo("k,n,c_name\n");
        join.only("success").assertAttributeEquals("record.count", "0");
    }

    @Test
    void aReplacedColumnAppearsOnce() {
        join.set("c.existing = REPLACE");
        assertThat(success("c_name,k,c_name,n,n\nold,1,\"o,ld\",5,6\n")).isEqualTo("k,n,n,c_name\n1,5,6,Ann\n");
    }

    @Test
    void databaseTextStaysData() {
        shop.sql(
                "INSERT INTO customer VALUES (3, 'a;b'), (4, 'a,b'), (5, 'say \"hi\"'), (6, 'two' || CHAR(13) || 'lines'), (7, ' pad'), (8, '=1+1')");
        assertThat(success("k;n\n3;\n4;\n5;\n6;\n7;\n8;\n"))
                .isEqualTo(
                        "k;n;c_name\n3;;\"a;b\"\n4;;a,b\n5;;\"say \"\"hi\"\"\"\n6;;\"two\rlines\"\n7;;\" pad\"\n8;;=1+1\n");
    }

    @Test
    void severalRowsAreJsonText() {
        join.set("c.rows = ALL");
        assertThat(success("k\n1\n")).isEqualTo("k,c\n1,\"[{\"\"name\"\":\"\"Ann\"\"}]\"\n");
    }

    @Test
    void theGuardDisarmsEveryFormulaAndNoNumber() {
        shop.sql("UPDATE customer SET name = '@SUM(A1;A2)'");
        join.set("CSV Formula Guard = true");
        String own = "=A1;\"+a;\"\"b\";-2+3; =x;\t1;-5;+1.5e3;-1 049,95 €;-;a=b";
        String guarded = "'=A1;\"'+a;\"\"b\";'-2+3;' =x;'\t1;-5;+1.5e3;-1 049,95 €;-;a=b";
        assertThat(success("k;=h;b;c;d;e;f;g;h;i;j\n1;%s\n9;%1$s\n".formatted(own)))
                .isEqualTo("k;'=h;b;c;d;e;f;g;h;i;j;c_name\n1;%s;\"'@SUM(A1;A2)\"\n".formatted(guarded));
        assertThat(join.only("unmatched").getContent()).endsWith("\n9;" + guarded + "\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"windows-1252", "UTF-16BE", "UTF-16LE"})
    void anotherCharacterSetFailsUntilItIsSet(String name) {
        Charset charset = Charset.forName(name);
        byte[] file = "k,shop\n1,Bar\n2,Café\n".getBytes(charset);
        assertThat(refusal(file)).contains(name.startsWith("windows") ? "Line 3" : "Line", "Character Set");
        join.stop();
        join.set("Character Set = " + (name.equals("UTF-16BE") ? "UTF-16" : name));
        assertThat(join.send(file).only("success").toByteArray())
                .isEqualTo("k,shop,c_name\n1,Bar,Ann\n2,Café,Bob\n".getBytes(charset));
    }

    @Test
    void aJoinedCharacterThatTheFileCannotHoldIsNotReplaced() {
        shop.sql("UPDATE customer SET name = 'Łukasz'");
        join.set("Character Set = windows-1252");
        assertThat(refusal("k\n1\n")).contains("'Ł'", "Character Set");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            k,item,amount~1,"a~b",1~2,chair, blue,12.5 | line 4 has 4 cells, but the header has 3
            k,n~1,2~2,"open~1,3                        | line 3 has a quote that is never closed
            k,n~1,"a"b                                 | line 2 has text or a space after the closing quote
            k,n,k~1,2,3                                | has the key column 'k' twice
            K,n,K ~1,2,3                               | has the key column 'k' twice
            id;n~1;2                                   | has no column 'k'. Its columns seem to be 'id', 'n'
            k,ACME,~n,k,a~7,1,5                        | cannot be told from records
            code~A~k~1                                 | cannot be told from records
            1,2~k,n~1,2                                | cannot be told from records""")
    void aBadFileIsRefusedWithTheLineAndTheCause(String file, String cause) {
        assertThat(refusal(file.replace('~', '\n') + "\n")).contains(cause);
    }

    @Test
    void aLargeRowPassesUpToTheLimit() {
        assertThat(success("k,a\n1,\"" + "x".repeat(30 << 20) + "\"\n")).endsWith("x\",Ann\n");
        assertThat(refusal("k,a\n1,\"" + "x\n".repeat(17 << 20))).contains("line 2", "32 MB");
    }

    @Test
    void validationRefusesWhatCsvCannotHold() {
        assertThat(join.set("c = /lines[*]/k").problems())
                .singleElement()
                .asString()
                .contains("CSV", "as in /k");
        assertThat(join.set("c = /k\nCharacter Set = Klingon").problems())
                .singleElement()
                .asString()
                .contains("windows-1252");
        assertThat(join.set("Character Set = UTF-8\nCSV Separator = ab").problems())
                .singleElement()
                .asString()
                .contains("one punctuation mark");
    }
}
