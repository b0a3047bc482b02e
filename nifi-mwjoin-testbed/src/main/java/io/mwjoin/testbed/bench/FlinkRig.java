package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.nifi.NifiClient;
import io.mwjoin.testbed.processors.SerializedFlowFile;
import io.mwjoin.testbed.system.ChildProcess;
import io.mwjoin.testbed.system.Folders;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.system.Project;
import io.mwjoin.windowjoin.spill.Run;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A join in Flink, in a JVM of its own. The module {@code flink-rival} has the jobs, and says how the two talk. */
final class FlinkRig implements Rig {
    private static final Duration PASS_TIMEOUT = Duration.ofMinutes(20);

    private final Path folder = Folders.scratch("flink");
    private final ChildProcess job;

    private FlinkRig(String mainClass, int heapMegabytes, List<String> arguments)
            throws IOException, InterruptedException {
        Path target = Project.root().resolve("nifi-mwjoin-testbed/flink-rival/target");
        List<String> command = new ArrayList<>(List.of(
                Machine.jdkTool("java").toString(),
                "-Xms" + heapMegabytes + "m",
                "-Xmx" + heapMegabytes + "m",
                "-XX:+UseParallelGC",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                target.resolve("classes") + File.pathSeparator + Files.readString(target.resolve("classpath.txt")),
                "io.mwjoin.flink." + mainClass));
        command.addAll(arguments);
        this.job = new ChildProcess("Flink", command, folder, folder.resolve("log"));
        job.awaitReady(() -> Files.exists(folder.resolve("ready")));
    }

    static FlinkRig lookupJoin(Workload workload, JdbcAddress database, int parallelism)
            throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(
                database.url(),
                database.user(),
                Integer.toString(parallelism),
                Integer.toString(Workload.RIVALS_CACHED_ROWS)));
        workload.paperTables().forEach(table -> arguments.add(table.name()));
        return new FlinkRig("LookupJoinJob", 1536, arguments);
    }

    /** It gets as much heap as NiFi, and both cores. */
    static FlinkRig intervalJoin(String api) throws IOException, InterruptedException {
        return new FlinkRig("IntervalJoinJob", Benchmark.HEAP_MEGABYTES, List.of(api, "2"));
    }

    /** With a window of a day in RocksDB. Its heap is as small as NiFi's, and RocksDB gets 1 GB beside it. */
    static FlinkRig longIntervalJoin() throws IOException, InterruptedException {
        return new FlinkRig("IntervalJoinJob", Benchmark.SMALL_HEAP_MEGABYTES, List.of("RocksDB", "2"));
    }

    /** Flink reads JSON only with one object on each line. */
    private static byte[] jsonLines(byte[] content) throws IOException {
        if (content[0] != '[') {
            return content;
        }
        StringBuilder lines = new StringBuilder();
        NifiClient.JSON.readTree(content).forEach(record -> lines.append(record).append('\n'));
        return lines.toString().getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public Run run(List<SerializedFlowFile> input, long recordsExpected, Duration pause) throws Exception {
        Path staged = folder.resolve("staged");
        for (int file = 0; file < input.size(); file++) {
            Path side = Files.createDirectories(staged.resolve(input.get(file).side()));
            Files.write(
                    side.resolve("%06d.json".formatted(file)),
                    jsonLines(input.get(file).content()));
        }
        Files.move(Files.writeString(folder.resolve("next"), Long.toString(recordsExpected)), folder.resolve("job"));
        Path result = folder.resolve("result");
        Machine.await("Flink", PASS_TIMEOUT, Duration.ofMillis(20), () -> Files.exists(result) || !job.isAlive());
        job.awaitReady(() -> Files.exists(result));
        long nanos = Long.parseLong(Files.readString(result));
        Files.delete(result);
        List<byte[]> output = new ArrayList<>();
        for (Path file : Folders.list(folder.resolve("out"))) {
            output.add(Files.readAllBytes(file));
            Files.delete(file);
        }
        return new Run(output, List.of(nanos));
    }

    @Override
    public void remove() {
        job.kill();
        Folders.delete(folder);
    }
}
