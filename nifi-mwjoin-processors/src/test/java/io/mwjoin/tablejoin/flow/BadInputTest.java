package io.mwjoin.tablejoin.flow;

import static io.mwjoin.harness.JoinRunner.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Database;
import io.mwjoin.harness.Format;
import io.mwjoin.harness.JoinRunner;
import io.mwjoin.harness.ObservedPool;
import io.mwjoin.harness.Shop;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadInputTest {
    private static final String SALE = "{\"customer_id\": 1, \"product_id\": 7}";

    private final Database shop = Shop.database();

    private static void assertStaysQueued(JoinRunner join, String... bulletinParts) {
        join.runner.assertTransferCount("success", 0);
        join.runner.assertTransferCount("unmatched", 0);
        join.runner.assertTransferCount("failure", 0);
        assertThat(join.runner.getQueueSize().getObjectCount()).isOne();
        assertThat(join.runner.isYieldCalled()).isTrue();
        assertThat(join.bulletins()).singleElement().asString().contains(bulletinParts);
    }

    @Test
    void aFlowFileThatBreaksHalfwayFailsWholeAndHarmsNoOther() {
        // The small window makes the broken FlowFile's first records reach both outputs before the break is read.
        try (JoinRunner join = new JoinRunner(shop, Shop.TWO_JOINS + "Window Size = 2")) {
            join.reader(
                    Format.JSON,
                    JoinRunner.schema("{name: 'customer_id', type: 'int'}, {name: 'product_id', type: 'int'}"));
            String broken = (SALE + SALE.replace("1", "9")).repeat(10) + "{\"customer_id\": oops";
            join.send(SALE, broken, SALE.replace("1", "2"));

            join.only("failure").assertContentEquals(broken);
            assertThat(join.error()).contains("Record Reader", "after record 20", "oops");
            assertThat(join.flowFiles("unmatched")).isEmpty();
            assertThat(join.flowFiles("success"))
                    .extracting(flowFile -> flowFile.getContent().contains("Ann"))
                    .containsExactly(true, false);
        }
    }

    @ParameterizedTest
    @CsvSource({"JSON", "CSV", "AVRO"})
    void contentOfAnotherKindGoesUntouchedToFailure(Format reader) {
        try (JoinRunner join = new JoinRunner(shop, Shop.TWO_JOINS).reader(reader)) {
            String garbage = "a,b\n\"unclosed,<html>";
            join.send(garbage).only("failure").assertContentEquals(garbage);
            assertThat(join.error()).startsWith("The Record Reader cannot read");
            join.runner.assertAllFlowFilesTransferred("failure");
        }
    }

    @Test
    void aRecordThatTheWriterRefusesFailsOnlyItsFlowFile() {
        try (JoinRunner join = new JoinRunner(shop, "customer = /customer_id\nResult Layout = FLAT")) {
            join.writer(
                    Format.AVRO,
                    JoinRunner.schema("{name: 'amount', type: 'int'}, {name: 'customer_name', type: 'string'}"));
            join.send("{\"customer_id\": 1, \"amount\": \"many\"}", "{\"customer_id\": 1, \"amount\": 3}");
            assertThat(join.error()).contains("Record Writer", "record 1", "many");
            join.only("success").assertAttributeEquals("record.count", "1");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "customer.table = custmer | no table or view 'custmer' | nearest name is 'customer'",
                "customer.table = pubic.customer | no schema 'pubic' | nearest name is 'public'",
                "customer.columns = nmae | no column 'nmae'. Change customer.columns | nearest name is 'name'",
                "customer.where = colour = 1 | colour | Change customer.where"
            })
    void aMissingNamePostsOneBulletinAndLeavesTheFlowFileQueued(String property, String cause, String remedy) {
        try (JoinRunner join = new JoinRunner(shop, Shop.TWO_JOINS + property)) {
            assertStaysQueued(join.send(SALE).run().run(), cause, remedy);
        }
    }

    @Test
    void workStartsByItselfOnceTheTableExists() {
        try (JoinRunner join = new JoinRunner(shop, "late = /customer_id")) {
            assertStaysQueued(join.send(SALE), "no table or view 'late'");
            shop.sql("CREATE TABLE late (id INT PRIMARY KEY, v INT);\nINSERT INTO late VALUES (1, 5)");
            assertThat(column(join.run().records("success"), "/late/v")).containsExactly("5");
        }
    }

    @Test
    void aDatabaseThatIsDownPostsOneBulletinAndLeavesTheFlowFileQueued() throws Exception {
        int closedPort;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closedPort = socket.getLocalPort();
        }
        Database down = new Database(Database.Kind.H2, "jdbc:h2:tcp://127.0.0.1:" + closedPort + "/mem:none", "sa");
        try (JoinRunner join = new JoinRunner(down, Shop.TWO_JOINS)) {
            assertStaysQueued(join.send(SALE).run(), "cannot connect to the database", "refused");
        }
    }

    @ParameterizedTest
    @CsvSource({"executeQuery, 1", "next, 2", "getString, 2"})
    void aQueryThatBreaksIsRetriedAndNeverTakenForAMiss(String method, int failingCall) {
        try (JoinRunner join = new JoinRunner(shop, "customer = /customer_id")) {
            AtomicInteger calls = new AtomicInteger();
            join.pool.hook = (called, sql) -> {
                if (called.equals(method) && ObservedPool.fetchesRows(sql) && calls.incrementAndGet() == failingCall) {
                    throw new SQLException("Connection reset", "08S01");
                }
            };
            assertStaysQueued(join.send(SALE + SALE.replace("1", "2")), "did not answer", "Connection reset");
            assertThat(column(join.run().records("success"), "/customer/name")).containsExactly("Ann", "Bob");
        }
    }
}
