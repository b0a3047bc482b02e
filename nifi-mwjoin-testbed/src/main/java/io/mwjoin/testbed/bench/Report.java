package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.bench.Comparison.Result;
import io.mwjoin.testbed.bench.Variant.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The table join's results so far: as CSV, as a chart and against the targets. */
final class Report {
    private final List<Result> results = new ArrayList<>();
    private final Path folder;

    Report(Path folder) {
        this.folder = folder;
    }

    /** The files are written afresh each time, so that a run that is broken off leaves what it had. */
    void add(List<Result> more) throws IOException {
        results.addAll(more);
        for (Result result : more) {
            System.out.printf(
                    "  %-32s %,8.0f records/s (%,.0f to %,.0f), %.2f us of CPU, %.1f queries and %.0f rows per 1,000 records, %.0f MB of heap%n",
                    result.variant().label(),
                    result.rates().median(),
                    result.rates().min(),
                    result.rates().max(),
                    result.cpuMicros().median(),
                    result.queriesPerThousand(),
                    result.rowsPerThousand(),
                    result.heapMegabytes());
        }
        Files.write(
                folder.resolve("semi-stream.csv"),
                Stream.concat(
                                Stream.of(
                                        "case,flow,tasks,passes,records_per_pass,median_records_per_second,least,most,queries_per_1000_records,heap_mb,rows_read_per_1000_records,cpu_us_per_record"),
                                results.stream().map(Report::line))
                        .toList());
        chart();
    }

    private static String line(Result result) {
        Samples rates = result.rates();
        return String.format(
                Locale.ROOT,
                "%s,%s,%d,%d,%d,%.0f,%.0f,%.0f,%.2f,%.0f,%.0f,%.2f",
                result.workload().name(),
                result.variant().kind().label,
                result.variant().tasks(),
                rates.values().size(),
                result.records(),
                rates.median(),
                rates.min(),
                rates.max(),
                result.queriesPerThousand(),
                result.heapMegabytes(),
                result.rowsPerThousand(),
                result.cpuMicros().median());
    }

    private void chart() throws IOException {
        Chart chart = new Chart(
                "Workload",
                "Records/s: mwjoin with one task, rivals at their best task count",
                Workload.ALL.stream().map(Workload::title).toList(),
                false);
        for (Kind kind : EnumSet.complementOf(EnumSet.of(Kind.BASELINE))) {
            Map<String, Samples> points = new HashMap<>();
            Workload.ALL.forEach(
                    workload -> best(workload, kind).ifPresent(rates -> points.put(workload.title(), rates)));
            chart.add(kind.label, points);
        }
        chart.write(folder.resolve("semi-stream.svg"));
    }

    /** The rates of a kind of flow at its best task count. */
    private Optional<Samples> best(Workload workload, Kind kind) {
        return results.stream()
                .filter(result ->
                        result.workload().equals(workload) && result.variant().kind() == kind)
                .map(Result::rates)
                .max(Comparator.comparingDouble(Samples::median));
    }

    void printTargets() {
        if (results.isEmpty()) {
            return;
        }
        System.out.printf("%nTargets, as ratios of medians:%n");
        target(Workload.STANDARD, Kind.DEFAULTS, Kind.CHAIN_DEFAULTS, 10);
        target(Workload.STANDARD, Kind.ADAPTIVE, Kind.CHAIN, 10);
        target(Workload.STANDARD, Kind.ADAPTIVE, Kind.BATCHING, 1.3);
        target(Workload.STANDARD, Kind.DIRECT, Kind.ADAPTIVE, 2.5);
        target(Workload.STANDARD, Kind.DIRECT, Kind.CHAIN, 25);
        target(Workload.STANDARD, Kind.DIRECT, Kind.BATCHING, 2);
        target(Workload.STANDARD, Kind.DIRECT, Kind.BASELINE, 1.7);
        target(Workload.STANDARD, Kind.COPY, Kind.CHAIN, 50);
        target(Workload.STANDARD, Kind.COPY, Kind.BASELINE, 3.5);
        target(Workload.CACHED, Kind.DIRECT, Kind.ADAPTIVE, 5);
        target(Workload.CACHED, Kind.DIRECT, Kind.CHAIN, 10);
        target(Workload.CACHED, Kind.DIRECT, Kind.FLINK, 5);
        target(Workload.CACHED, Kind.DIRECT, Kind.BASELINE, 2.5);
        target(Workload.ONE_RECORD, Kind.ADAPTIVE, Kind.CHAIN, 2);
        target(
                "4 queries at 20 ms, to one on loopback",
                best(Workload.DISTANT, Kind.CONCURRENT),
                best(Workload.STANDARD, Kind.DIRECT),
                0.5);
        target(
                "a copy at 20 ms, to one on loopback",
                best(Workload.DISTANT, Kind.COPY),
                best(Workload.STANDARD, Kind.COPY),
                0.9);
    }

    private void target(Workload workload, Kind kind, Kind rival, double min) {
        target(
                "%s: %s, to %s".formatted(workload.name(), kind.label, rival.label),
                best(workload, kind),
                best(workload, rival),
                min);
    }

    private static void target(String name, Optional<Samples> measured, Optional<Samples> other, double min) {
        measured.ifPresent(ours -> other.ifPresent(theirs -> {
            double ratio = ours.median() / theirs.median();
            System.out.printf("  %-64s %6.2f, target %4.1f: %s%n", name, ratio, min, ratio >= min ? "met" : "MISSED");
        }));
    }
}
