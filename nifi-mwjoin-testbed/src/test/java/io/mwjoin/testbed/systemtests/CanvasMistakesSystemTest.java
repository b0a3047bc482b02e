package io.mwjoin.testbed.systemtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.support.Needs;
import io.mwjoin.testbed.support.Servers;
import io.mwjoin.testbed.support.Soak;
import io.mwjoin.testbed.support.Software;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Common mistakes, typed on the canvas, and what the canvas then says. */
@Soak
@Needs({Software.BROWSER, Software.MYSQL})
class CanvasMistakesSystemTest extends OnShopFlow {
    private static final String AS_OF = " && tier.as.of = /on && tier.valid.from = since";

    /** The properties, and a part of what Verify says. */
    private static final Map<String, String> MISTAKES = Map.ofEntries(
            Map.entry("customer = sale.customer_id", "themselves, write /customer_id"),
            Map.entry("customer = $.customer_id", "Write /customer_id"),
            Map.entry("customer = /a\n/b", "on several lines"),
            Map.entry("tier = /customer_id" + AS_OF, "with tier.on.customer_id."),
            Map.entry("tier = /customer_id && tier.table = dim" + AS_OF, "nothing to choose from"),
            Map.entry("customer.on = /customer_id", "'customer.on.COLUMN'"),
            Map.entry("customer.filter = x", ".where"),
            Map.entry("customer = /customer_id && customer.where = name = Oslo", "single quotes"),
            Map.entry("customer = sale/customer_id", "Write /sale/customer_id"),
            Map.entry("customer = /", "names no field"),
            Map.entry("customer = /customer id", "Write /'customer id'"),
            Map.entry("customer = /a,/b", "one path"),
            Map.entry(
                    "tier.on.customer_id = /k && tier.as.of = /on && tier.valid.from = till && tier.valid.to = since",
                    "swapped"));

    @Test
    void eachIsExplained() throws Exception {
        shop.sql("""
                CREATE TABLE tier (customer_id INT, since DATE, till DATE, PRIMARY KEY (customer_id, since));
                INSERT INTO tier VALUES (1, '2026-01-01', '2026-02-01');
                CREATE TABLE dim (id INT PRIMARY KEY, customer_id INT, since DATE);
                """);
        FlowProcessor join = flow.join(Map.of("Content Format", "JSON"));
        flow.group
                .client()
                .change(
                        join.path(),
                        "",
                        Map.of("component", Map.of("id", join.id(), "position", Map.of("x", 0, "y", 400))));
        flow.group.services("ENABLED");
        try (Canvas canvas = new Canvas()) {
            canvas.open(Servers.nifi().canvas(flow.group));
            for (Map.Entry<String, String> mistake : MISTAKES.entrySet()) {
                assertThat(verifyAfterTyping(canvas, join, mistake.getKey())).contains(mistake.getValue());
            }

            join.set(Map.of("customer", "/lines[0]/custmer_id"));
            flow.send("sale", "{\"lines\": [{\"customer_id\": 1}]}");
            flow.group.start();
            Flows.awaitDrained(flow);
            join.stop();
            canvas.refresh();
            canvas.openProperties(join, "Configure");
            assertThat(canvas.shown("Queue Statistics")).isEqualTo("0 waiting, 0/s, limit: stopped");
            canvas.screenshot("stopped");
            canvas.press("Cancel");
            canvas.visit(Servers.nifi().canvas(flow.group).replaceFirst("#.*", "#/bulletins"));
            assertThat(canvas.texts("//pre[contains(., \"The nearest name is 'customer_id'\")]"))
                    .isNotEmpty();
            canvas.screenshot("bulletins");
        }
    }

    private static String verifyAfterTyping(Canvas canvas, FlowProcessor join, String properties) {
        canvas.openProperties(join, "Configure");
        Stream.of(properties.split(" && "))
                .map(line -> line.split(" = ", 2))
                .forEach(parts -> canvas.addProperty(parts[0], parts[1]));
        String said = String.join("\n", canvas.verify());
        canvas.press("Cancel");
        return said;
    }
}
