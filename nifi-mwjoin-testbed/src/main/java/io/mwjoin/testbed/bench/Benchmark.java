package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.system.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@code bin/bench}. */
@Command(name = "bin/bench", description = "Measures the processors beside their rivals. Run nothing else meanwhile.")
public final class Benchmark implements Callable<Integer> {
    static final int HEAP_MEGABYTES = 4096;
    static final int SMALL_HEAP_MEGABYTES = 512;
    private static final String STEADY = "steady";
    private static final String SERVICE = "service";
    private static final String TWO_FILES = "two-files";
    private static final String PAPER = "paper";
    private static final String WINDOW_RATES = "window-rates";
    private static final String WINDOW_DISK = "window-disk";
    private static final String WINDOW_CLUSTER = "window-cluster";
    private static final String WINDOW_COSTS = "window-costs";

    private final Path folder = Project.root().resolve("target/bench");

    @Parameters(
            paramLabel = "CASE",
            completionCandidates = Cases.class,
            description = "${COMPLETION-CANDIDATES}. Default: all.")
    List<String> cases = List.of();

    @Option(
            names = "--flows",
            split = ",",
            paramLabel = "FLOW",
            description = "${COMPLETION-CANDIDATES}. Default: all.")
    Set<Variant.Kind> flows = EnumSet.allOf(Variant.Kind.class);

    @Option(
            names = "--flink",
            description =
                    "Builds Flink's joins, and measures them in the cases json, cached-json, window-rates and window-disk.")
    boolean flink;

    @Option(names = "--quick", description = "By default only the cases json and steady: a few minutes.")
    boolean quick;

    @Option(names = "--passes", paramLabel = "N", description = "Measured passes for each case, from 1 to 99.")
    @Nullable
    Integer passes;

    @Option(
            names = "--baseline",
            paramLabel = "NAR",
            description = "Also measures this other build of the bundle, in the same NiFi.")
    @Nullable
    Path baseline;

    @Option(names = "--help", usageHelp = true, description = "Shows this.")
    boolean help;

    /** For the help text. */
    static final class Cases implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return allCases().iterator();
        }
    }

    private static List<String> allCases() {
        return Stream.concat(
                        Workload.ALL.stream().map(Workload::name),
                        Stream.of(
                                STEADY,
                                WINDOW_RATES,
                                WINDOW_DISK,
                                PAPER,
                                SERVICE,
                                TWO_FILES,
                                WINDOW_CLUSTER,
                                WINDOW_COSTS))
                .toList();
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (!allCases().containsAll(cases)) {
            System.err.println("The cases are: " + String.join(" ", allCases()));
            return CommandLine.ExitCode.USAGE;
        }
        if (passes != null && (passes < 1 || passes > 99)) {
            System.err.println("Give --passes a number from 1 to 99.");
            return CommandLine.ExitCode.USAGE;
        }
        if (baseline != null && !Files.isRegularFile(baseline)) {
            System.err.println("There is no file " + baseline
                    + ". Give --baseline the NAR that bin/build made in another checkout.");
            return CommandLine.ExitCode.USAGE;
        }
        if (cases.isEmpty()) {
            cases = quick ? List.of(Workload.STANDARD.name(), STEADY) : allCases();
        }
        run();
        return CommandLine.ExitCode.OK;
    }

    private void run() throws Exception {
        Files.createDirectories(folder);
        System.out.printf("%d cores, Java %s%n", Runtime.getRuntime().availableProcessors(), Runtime.version());
        try (BenchmarkDatabase database = new BenchmarkDatabase()) {
            if (!List.of(PAPER, SERVICE, TWO_FILES, WINDOW_CLUSTER, WINDOW_COSTS)
                    .containsAll(cases)) {
                try (NifiServer nifi = launch(HEAP_MEGABYTES, baseline)) {
                    runInNifi(nifi, database);
                }
            }
            if (announce(PAPER)) {
                new PaperExperiment(database, passes(3)).run(folder);
            }
        }
        if (announce(SERVICE)) {
            try (NifiServer nifi = launch(HEAP_MEGABYTES, null)) {
                new ServiceRates().run(nifi, folder);
            }
        }
        if (announce(TWO_FILES)) {
            new TwoFilesRace().run(folder);
        }
        if (announce(WINDOW_CLUSTER)) {
            new WindowClusterWork().run(folder);
        }
        if (announce(WINDOW_COSTS)) {
            new WindowCosts(passes(31)).run(folder);
        }
        System.out.printf("%nThe figures and charts are in %s%n", folder);
    }

    static NifiServer launch(int heapMegabytes, @Nullable Path baseline) throws Exception {
        NifiServer nifi = NifiServer.launchWithBenchmarkProcessors(heapMegabytes, baseline)
                .awaitReady();
        nifi.client().change("/controller/config", "", Map.of("component", Map.of("maxTimerDrivenThreadCount", 64)));
        return nifi;
    }

    private void runInNifi(NifiServer nifi, BenchmarkDatabase database) throws Exception {
        Report report = new Report(folder);
        for (Workload workload : Workload.ALL) {
            if (announce(workload.name())) {
                List<Variant> variants = variantsOf(workload);
                System.out.println("  records/s of: "
                        + variants.stream().map(Variant::label).collect(Collectors.joining("; ")));
                report.add(new Comparison(nifi, workload, database.with(workload.paperTables()))
                        .run(variants, passes(workload.passes())));
            }
        }
        report.printTargets();
        if (announce(STEADY)) {
            SteadyFeed.run(nifi, database, passes(4), folder);
        }

        if (announce(WINDOW_RATES)) {
            new WindowRates(nifi, passes(6), baseline != null, flink).run(folder);
        }
        if (announce(WINDOW_DISK)) {
            new WindowDisk(flink).run(nifi, folder);
        }
    }

    private List<Variant> variantsOf(Workload workload) {
        return Stream.concat(
                        Variant.of(workload).stream()
                                .filter(each ->
                                        each.kind() == Variant.Kind.FLINK ? flink : flows.contains(each.kind())),
                        Stream.of(new Variant(Variant.Kind.BASELINE, 1)).filter(each -> baseline != null))
                .toList();
    }

    private int passes(int usual) {
        return Objects.requireNonNullElse(passes, usual);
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
