package io.mwjoin.tablejoin.plan;

import static io.mwjoin.harness.JoinRunner.column;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import org.junit.jupiter.api.Test;

/** Rows that are too many or cannot be read fail the FlowFile, which names the remedy. */
class RowFaultTest extends OnCatalog {
    @Test
    void aRecordWhoseArraysWouldFillTheHeapIsRefused() {
        start("tag.on.k = /lines[*]/k\ntag.rows = ALL\nMemory Budget = 8 MB");
        assertThat(join.join("[{lines: [{k: 1}, {k: 1}]}, {lines: [{k: 1}, {k: 1}, {k: 1}, {k: 1}]}]"))
                .hasSize(2);
        join.send("{\"lines\": " + Collections.nCopies(500, "{\"k\": 1}") + "}");
        assertThat(join.error()).contains("at key 1", "Raise Memory Budget");
    }

    @Test
    void removingADuplicateHelpsWithoutWaitingForTheRowsToExpire() {
        assertThat(start("tag.on.k = /k\nCache Expiration = 5 mins\nMissing Key Expiration = 0 secs")
                        .send("{\"k\": 1}")
                        .error())
                .contains("remove the duplicate");
        database.sql("DELETE FROM tag WHERE n > 1");
        assertThat(column(join.join("[{k: 1}]"), "/tag/n")).containsExactly("1");
    }

    @Test
    void aFilterThatFailsOnlyOnRowsIsFoundByVerifyAndNamed() {
        start("product = /id\nproduct.where = title > 5");
        assertThat(join.verify().get("product: lookup")).startsWith("FAILED").contains(".where");
        assertThat(join.send("{\"id\": 7}").error()).contains("product.where");
    }
}
