package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.nifi.Bundle;
import io.mwjoin.testbed.nifi.FlowGroup;
import io.mwjoin.testbed.nifi.FlowProcessor;
import io.mwjoin.testbed.nifi.FlowQueue;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.NifiClient;
import io.mwjoin.testbed.processors.SerializedFlowFile;
import io.mwjoin.testbed.system.Folders;
import io.mwjoin.testbed.workload.OrdersAndPayments;
import io.mwjoin.windowjoin.spill.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A group in which JSON FlowFiles go from a stopwatch, through some processors, back to it. */
final class MeasuredFlow implements Rig {
    static final String PROCESSORS = "io.mwjoin.testbed.processors.";

    final FlowGroup group;
    final String reader;
    final String writer;
    private final Path folder;
    private final FlowProcessor stopwatch;
    private final List<FlowQueue> queues = new ArrayList<>();
    private FlowProcessor last;

    MeasuredFlow(NifiClient nifi, String name) throws IOException {

        this.group = FlowGroup.create(nifi, name);
        this.reader = group.service(FolderFlow.Format.JSON.reader, Map.of());
        this.writer = group.service(FolderFlow.Format.JSON.writer, Map.of());
        this.folder = Folders.scratch("flow");
        this.stopwatch = group.processor(PROCESSORS + "Stopwatch", Map.of("Folder", folder.toString()))
                .configure(Map.of("yieldDuration", "50 millis"));
        this.last = stopwatch;
    }

    /** What goes to a relationship that is dropped never comes back, which fails the run. */
    FlowProcessor append(String type, Map<String, String> properties, String... dropped) {
        return append(group.processor(type, properties), dropped);
    }

    FlowProcessor append(FlowProcessor processor, String... dropped) {
        processor.configure(Map.of("autoTerminatedRelationships", List.of(dropped)));
        connect(last, "success", processor);
        last = processor;
        return processor;
    }

    private void connect(FlowProcessor from, String relationship, FlowProcessor to) {
        queues.add(group.connect(from, relationship, to)
                .configure(Map.of("backPressureObjectThreshold", 0, "backPressureDataSizeThreshold", "0 B")));
    }

    /** Adds the join of {@link OrdersAndPayments}, with its loop and these further properties. */
    FlowProcessor appendWindowJoin(Bundle bundle, Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(OrdersAndPayments.PROPERTIES);
        all.putAll(properties);
        FlowProcessor join =
                append(group.processor(bundle, OrdersAndPayments.JOIN, all), "unmatched", "late", "shed", "failure");
        queues.getFirst().firstInFirstOut();
        connect(join, "window", join);
        return join;
    }

    /** The FlowFiles that the first processor has not finished. */
    int queuedInput() {
        return queues.getFirst().size();
    }

    void start() throws Exception {
        connect(last, "success", stopwatch);
        group.start();
    }

    @Override
    public Run run(List<SerializedFlowFile> input, long recordsExpected, Duration pause) throws Exception {
        return run(input, recordsExpected, pause, 1);
    }

    @Override
    public Run runCopies(List<SerializedFlowFile> input, long recordsExpected, int copies) throws Exception {
        return run(input, recordsExpected, Duration.ZERO, copies);
    }

    private Run run(List<SerializedFlowFile> input, long recordsExpected, Duration pause, int copies) throws Exception {
        SerializedFlowFile.write(folder.resolve("input"), input);
        Files.move(
                Files.writeString(folder.resolve("next"), recordsExpected + "\n" + pause.toMillis() + "\n" + copies),
                folder.resolve("job"));
        Path result = folder.resolve("result");
        // The REST API is asked seldom, because it runs on the cores that are being measured.
        for (int polls = 1; !Files.exists(result); polls++) {
            Thread.sleep(20);
            if (polls % 500 == 0 && !group.bulletins().isEmpty()) {
                throw new IOException("NiFi reports: " + group.bulletins());
            }
        }
        List<String[]> rounds = Files.readAllLines(result).stream()
                .map(line -> line.split(" ", -1))
                .toList();
        Files.delete(result);
        return new Run(
                SerializedFlowFile.read(folder.resolve("output")).stream()
                        .map(SerializedFlowFile::content)
                        .toList(),
                rounds.stream().map(round -> Long.valueOf(round[0])).toList(),
                rounds.stream().mapToLong(round -> Long.parseLong(round[1])).sum());
    }

    @Override
    public void remove() throws Exception {
        group.stop();
        for (FlowQueue queue : queues) {
            queue.empty();
        }
        group.services("DISABLED");
        group.client()
                .delete(group.path() + "?version="
                        + group.client().get(group.path()).at("/revision/version"));
        Folders.delete(folder);
    }
}
