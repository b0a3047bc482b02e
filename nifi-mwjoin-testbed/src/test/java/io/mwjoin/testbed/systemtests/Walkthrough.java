package io.mwjoin.testbed.systemtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Database;
import io.mwjoin.harness.Eventually;
import io.mwjoin.harness.Markdown;
import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.nifi.FlowGroup;
import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.support.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Follows docs/getting-started.md with the mouse and the keyboard. Its screenshots are that page's pictures. */
record Walkthrough(Canvas canvas, NifiServer nifi, Path folder) {
    void follow(String page) throws Exception {
        JdbcAddress database = Servers.address(Servers.newDatabase(Database.Kind.POSTGRESQL)
                .sql(Markdown.blocks(page, "sql").getFirst()));
        List<String> files = Markdown.blocks(page, "csv");
        Path inbox = Files.createDirectory(folder.resolve("in"));
        FlowGroup group = FlowGroup.create(nifi.client(), "First join");
        canvas.open(nifi.canvas(group));

        FlowProcessor source = add(group, "GetFile", 380, 110);
        FlowProcessor join = add(group, "MultiWaySemiStreamJoin", 380, 340);
        FlowProcessor sink = add(group, "PutFile", 380, 570);
        configurePool(group, join, database);
        addJoins(join, Markdown.blocks(page, "properties").getFirst());
        canvas.openProperties(source, "Configure");
        canvas.set("Input Directory", inbox.toString());
        canvas.press("Apply");
        configureSink(sink);
        connect(group, source, join, sink);

        canvas.menu("Start");
        Files.move(Files.writeString(folder.resolve("sales.csv"), files.getFirst()), inbox.resolve("sales.csv"));
        Eventually.holds(
                () -> assertThat(folder.resolve("out/sales.csv")).content().isEqualTo(files.getLast()));
        Eventually.holds(() -> assertThat(group.busyRelationships()).containsExactly("failure, unmatched"));
        assertThat(group.bulletins()).isEmpty();
        canvas.menu("Refresh");
        canvas.find("//*[contains(@class, 'connection')]//*[@class = 'count'][normalize-space() = '1']");
        canvas.screenshot("walkthrough-flow");
        group.stop();
    }

    private FlowProcessor add(FlowGroup group, String type, int x, int y) throws IOException {
        canvas.dragProcessorBy(x, y);
        canvas.filterTypes(type);
        canvas.click("//td[normalize-space() = '%s']".formatted(type));
        canvas.press("Add");
        return group.processors(type).getFirst();
    }

    private void configurePool(FlowGroup group, FlowProcessor join, JdbcAddress database) throws Exception {
        canvas.openProperties(join, "Configure");
        canvas.rowMenu(Canvas.row("Database Connection Pooling Service"), "Create new service");
        canvas.click("//td[normalize-space() = 'DBCPConnectionPool']");
        canvas.press("Add");
        canvas.press("Apply");

        canvas.menu("Controller Services");
        canvas.rowMenu("//tr[contains(., 'DBCPConnectionPool')]", "Edit");
        canvas.openTab("Properties");
        Map<String, String> pool = database.poolProperties();
        canvas.set("Database Connection URL", pool.get("Database Connection URL"));
        canvas.set("Database Driver Class Name", pool.get("Database Driver Class Name"));
        canvas.set("Database Driver Location(s)", pool.get("database-driver-locations"));
        canvas.set("Database User", pool.get("Database User"));
        canvas.press("Apply");
        canvas.click("//a[contains(., 'Back to')]");
        canvas.menu("Enable All Controller Services");
        Eventually.holds(() -> assertThat(group.services())
                .singleElement()
                .matches(service -> service.at("/component/state").asText().equals("ENABLED")));
    }

    private void addJoins(FlowProcessor join, String properties) throws IOException {
        canvas.openProperties(join, "Configure");
        properties.lines().map(line -> line.split(" += ", 2)).forEach(parts -> canvas.addProperty(parts[0], parts[1]));
        canvas.press("Apply");
        // Only now do the joins stand at the top.
        canvas.openProperties(join, "Configure");
        assertThat(canvas.verify()).anyMatch(step -> step.contains("customer on id"));
        assertThat(canvas.texts("//property-verification//div[contains(@class, 'fa-check')]"))
                .hasSameSizeAs(canvas.texts("//div[contains(@class, 'verification-explanation')]"));
        canvas.screenshot("walkthrough-verify");
        canvas.press("Cancel");
    }

    private void configureSink(FlowProcessor sink) {
        canvas.openProperties(sink, "Configure");
        canvas.set("Directory", folder.resolve("out").toString());
        canvas.openTab("Relationships");
        // The relationships are listed by name, so success is the second.
        canvas.click("(//mat-checkbox[normalize-space() = 'terminate'])[2]//label");
        canvas.press("Apply");
    }

    private void connect(FlowGroup group, FlowProcessor source, FlowProcessor join, FlowProcessor sink)
            throws Exception {
        canvas.dragFromToolbar("funnel", 760, 380);
        String funnel = canvas.find("//*[contains(@class, 'funnel component')]")
                .getDomAttribute("id")
                .substring("id-".length());
        canvas.connect(source.id(), join.id());
        canvas.connect(join.id(), sink.id(), "success");
        canvas.connect(join.id(), funnel, "unmatched", "failure");
        canvas.connect(sink.id(), funnel, "failure");
        for (FlowProcessor processor : group.processors("")) {
            processor.awaitValid();
        }
    }
}
