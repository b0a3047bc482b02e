package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.system.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command line of {@code bin/bench}. */
public final class Benchmark {
    private static final int HEAP_MEGABYTES = 4096;
    private static final String LATENCY = "latency";
    private static final String PAPER = "paper";
    private static final String WINDOW_RATES = "window-rates";
    private static final String WINDOW_COSTS = "window-costs";

    private final List<String> cases = new ArrayList<>();
    private final Path folder = Project.root().resolve("target/bench");
    private final Set<Contender.Kind> flows = EnumSet.allOf(Contender.Kind.class);
    private boolean quick;
    private int passes;

    private Benchmark(List<String> arguments) {
        for (String argument : arguments) {
            if (argument.equals("--quick")) {
                quick = true;
            } else if (argument.matches("--passes=[1-9]\\d?")) {
                passes = Integer.parseInt(argument.substring("--passes=".length()));
            } else if (argument.startsWith("--flows=")) {
                flows.removeIf(kind -> !List.of(argument.split("[=,]", -1)).contains(kind.name()));
            } else if (allCases().contains(argument)) {
                cases.add(argument);
            } else {
                boolean asked = argument.equals("--help");
                (asked ? System.out : System.err)
                        .printf(
                                "Usage: bin/bench [--quick] [--passes=N] [--flows=FLOW,...] [CASE...]%nFlows: %s%nCases: %s%n",
                                Arrays.stream(Contender.Kind.values())
                                        .map(Enum::name)
                                        .collect(Collectors.joining(" ")),
                                String.join(" ", allCases()));
                System.exit(asked ? 0 : 2);
            }
        }
        if (cases.isEmpty()) {
            cases.addAll(quick ? List.of(Sweep.STANDARD.name(), LATENCY) : allCases());
        }
    }

    private static List<String> allCases() {
        return Stream.concat(
                        Sweep.workloads().stream().map(Workload::name),
                        Stream.of(LATENCY, WINDOW_RATES, PAPER, WINDOW_COSTS))
                .toList();
    }

    public static void main(String[] arguments) throws Exception {
        new Benchmark(List.of(arguments)).run();
    }

    private void run() throws Exception {
        Files.createDirectories(folder);
        System.out.printf("%d cores, Java %s%n", Runtime.getRuntime().availableProcessors(), Runtime.version());
        try (Warehouses warehouses = new Warehouses()) {
            if (!List.of(PAPER, WINDOW_COSTS).containsAll(cases)) {
                try (NifiServer nifi = NifiServer.launchWithRig(HEAP_MEGABYTES).awaitReady()) {
                    nifi.client()
                            .change(
                                    "/controller/config",
                                    "",
                                    Map.of("component", Map.of("maxTimerDrivenThreadCount", 64)));
                    runInNifi(nifi, warehouses);
                }
            }
            if (announce(PAPER)) {
                new PaperExperiment(warehouses, passes(3)).run(folder);
            }
        }
        if (announce(WINDOW_COSTS)) {
            new WindowCosts(passes(31)).run(folder);
        }
        System.out.printf("%nThe figures and charts are in %s%n", folder);
    }

    private void runInNifi(NifiServer nifi, Warehouses warehouses) throws Exception {
        Report report = new Report(folder);
        for (Workload workload : Sweep.workloads()) {
            if (announce(workload.name())) {
                JdbcAddress database = warehouses.with(workload.product(), workload.paperTables());
                List<Contender> contenders = (quick ? Contender.few() : Contender.of(workload))
                        .stream().filter(each -> flows.contains(each.kind())).toList();
                System.out.println("  records/s of: "
                        + contenders.stream().map(Contender::label).collect(Collectors.joining("; ")));
                report.add(new Race(nifi, workload, database)
                        .run(contenders, passes(workload.equals(Sweep.STANDARD) && !quick ? 5 : 3)));
            }
        }
        if (announce(LATENCY)) {
            Samples millis = Latency.measure(nifi, warehouses);
            String figures = String.format(
                    Locale.ROOT,
                    "%d,%.1f,%.1f,%.1f",
                    millis.values().size(),
                    millis.median(),
                    millis.percentile(99),
                    millis.most());
            Files.write(folder.resolve("latency.csv"), List.of("flowfiles,median_ms,p99_ms,most_ms", figures));
            System.out.printf(
                    "  median %.1f ms, 99th percentile %.1f ms, target 50 ms%n",
                    millis.median(), millis.percentile(99));
        }
        if (announce(WINDOW_RATES)) {
            new WindowRates(passes(5)).run(nifi, folder);
        }
        report.printTargets();
    }

    private int passes(int usual) {
        return passes > 0 ? passes : usual;
    }

    /** Returns whether the case is to be run. */
    private boolean announce(String name) {
        List<String> chosen = allCases().stream().filter(cases::contains).toList();
        if (chosen.contains(name)) {
            System.out.printf("%n[%d of %d] %s%n", chosen.indexOf(name) + 1, chosen.size(), name);
        }
        return chosen.contains(name);
    }
}
