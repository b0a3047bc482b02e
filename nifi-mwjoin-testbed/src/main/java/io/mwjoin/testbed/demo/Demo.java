package io.mwjoin.testbed.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.mwjoin.testbed.nifi.FlowGroup;
import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.NifiClient;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.system.Folders;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.system.Project;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Streams sales through templates/star-join.json in a real NiFi, and checks them against the database's own join. */
public final class Demo {
    private static final int FILES = DemoShop.SALES / DemoShop.SALES_PER_FILE;
    private static final int FILES_PER_STEP = 4;
    private static final int HEAP_MEGABYTES = 1024;

    private final Path inbox;
    private final Path outbox;
    private final DemoShop shop;
    private final FlowGroup flow;
    private final FlowProcessor join;

    private Demo(NifiServer nifi, Path folder, DemoShop shop) throws Exception {
        this.inbox = Files.createDirectory(folder.resolve("inbox"));
        this.outbox = Files.createDirectory(folder.resolve("outbox"));
        this.shop = shop;
        Map<String, String> parameters = new HashMap<>(shop.connectionParameters());
        parameters.putAll(Map.of("Inbox", inbox.toString(), "Outbox", outbox.toString()));
        this.flow =
                FlowGroup.importTemplate(nifi.client(), Project.root().resolve("templates/star-join.json"), parameters);
        this.join = flow.processors(FolderFlow.JOIN).getFirst();
        flow.start();
    }

    /** With {@code --stay}, NiFi keeps running until Ctrl-C. */
    public static void main(String[] arguments) throws Exception {
        if (!List.of("--stay").containsAll(List.of(arguments))) {
            System.err.println("Usage: bin/demo [--stay]");
            System.exit(2);
        }
        Path folder = Folders.scratch("demo");
        System.out.printf(
                "Starting NiFi, and loading %,d customers, %,d products and %,d stores into H2%n",
                DemoShop.CUSTOMERS, DemoShop.PRODUCTS, DemoShop.STORES);
        try (NifiServer nifi = NifiServer.launch(HEAP_MEGABYTES)) {
            DemoShop shop = new DemoShop(folder);
            nifi.awaitReady();
            System.out.println("Importing templates/star-join.json");
            Demo demo = new Demo(nifi, folder, shop);
            demo.streamSales();
            demo.checkAndShowOutput();
            demo.showStatistics();
            System.out.printf("%nCanvas: %s%n", nifi.canvas(demo.flow));
            if (arguments.length > 0) {
                demo.stay(nifi);
            } else {
                System.out.println("Stopping NiFi. In a terminal, or with --stay, it keeps running.");
            }
        }
    }

    private void streamSales() throws Exception {
        for (int sent = 0; sent < FILES; ) {
            do {
                String name = "generated-%02d.json".formatted(sent);
                // GetFile passes over a hidden file, so it never sees half of one.
                Files.move(Files.writeString(inbox.resolve("." + name), shop.salesFile(sent)), inbox.resolve(name));
            } while (++sent % FILES_PER_STEP != 0);
            int expected = sent;
            Machine.await("the enriched sales", Duration.ofMinutes(2), Duration.ofMillis(100), () -> {
                if (!flow.bulletins().isEmpty()) {
                    throw new IOException("NiFi reports: " + flow.bulletins());
                }
                return files("success").size() == expected && files("unmatched").size() == expected;
            });
            System.out.printf(
                    "  %,7d of %,d sales   %s%n",
                    sent * DemoShop.SALES_PER_FILE, DemoShop.SALES, join.shown("Cache Statistics"));
        }
    }

    private void checkAndShowOutput() throws IOException {
        List<JsonNode> enriched = records("success");
        List<JsonNode> unmatched = records("unmatched");
        shop.check(enriched, unmatched);
        System.out.printf(
                "%n%,d sales were enriched and %,d had no customer, exactly as in H2's own join. The first:%n",
                enriched.size(), unmatched.size());
        enriched.stream().limit(3).forEach(sale -> System.out.println("  " + sale));
    }

    private void showStatistics() throws Exception {
        Machine.await(
                "the statistics", Duration.ofSeconds(30), Duration.ofMillis(100), () -> Integer.toString(DemoShop.SALES)
                        .equals(join.localState().get("records")));
        System.out.printf("%nIn the Properties tab:%n");
        for (String property : List.of("Cache Statistics", "Queue Statistics")) {
            System.out.printf("  %s: %s%n", property, join.shown(property));
        }
        Map<String, String> state = join.localState();
        System.out.printf("%n%-24s%10s%10s%10s%n", "Under View State:", "customer", "product", "store");
        state.keySet().stream()
                .filter(key -> key.startsWith("store."))
                .map(key -> key.substring("store.".length()))
                .forEach(figure -> System.out.printf(
                        "  %-22s%10s%10s%10s%n",
                        figure,
                        state.get("customer." + figure),
                        state.get("product." + figure),
                        state.get("store." + figure)));
    }

    private void stay(NifiServer nifi) throws Exception {
        System.out.printf("""
                Drop a CSV or JSON file in the inbox, and it comes out enriched in %s. Try:
                  cp '%s' '%s'
                Ctrl-C stops NiFi and removes these folders.
                """, outbox, Project.root().resolve("templates/star-join-sales.csv"), inbox);
        Map<Path, Object> seen = new HashMap<>();
        for (boolean first = true; nifi.process().isAlive(); first = false) {
            for (String relationship : List.of("success", "unmatched", "failure")) {
                for (Path file : files(relationship)) {
                    long written = file.toFile().lastModified();
                    if (!Long.valueOf(written).equals(seen.put(file, written)) && !first) {
                        show(file);
                    }
                }
            }
            Thread.sleep(300);
        }
    }

    private static void show(Path file) throws IOException {
        System.out.printf("%n%s%n", file);
        try (InputStream in = Files.newInputStream(file)) {
            new String(in.readNBytes(1000), StandardCharsets.UTF_8)
                    .lines()
                    .limit(5)
                    .forEach(line -> System.out.println("  " + line));
        }
    }

    private List<Path> files(String relationship) throws IOException {
        return Folders.list(outbox.resolve(relationship));
    }

    private List<JsonNode> records(String relationship) throws IOException {
        List<JsonNode> records = new ArrayList<>();
        for (Path file : files(relationship)) {
            NifiClient.JSON.readTree(file.toFile()).forEach(records::add);
        }
        return records;
    }
}
