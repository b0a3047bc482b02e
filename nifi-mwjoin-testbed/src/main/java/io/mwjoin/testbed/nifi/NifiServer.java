package io.mwjoin.testbed.nifi;

import io.mwjoin.testbed.processors.SerializedFlowFile;
import io.mwjoin.testbed.system.ChildProcess;
import io.mwjoin.testbed.system.Folders;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.system.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A NiFi in a temporary folder. It has no login, and so listens on loopback only. */
public final class NifiServer implements AutoCloseable {
    private final Path home;
    private final int port;
    private final int heapMegabytes;
    private final NifiClient client;
    private final List<String> jvmOptions = new ArrayList<>();
    private @Nullable ChildProcess process;

    NifiServer(int heapMegabytes, Map<String, String> properties, Path nar, String... jvmOptions) throws IOException {
        this(heapMegabytes, properties, List.of(nar));
        this.jvmOptions.addAll(List.of(jvmOptions));
    }

    private NifiServer(int heapMegabytes, Map<String, String> properties, List<Path> nars) throws IOException {
        this.home = Folders.scratch("nifi");
        this.port = Machine.freePort();
        this.heapMegabytes = heapMegabytes;
        this.client = new NifiClient("http://" + Machine.LOOPBACK + ":" + port + "/nifi-api");
        NifiInstallation.create(home, port, properties);
        for (Path nar : nars) {
            install(nar);
        }
        if (properties.containsKey("nifi.cluster.is.node")) {
            jvmOptions.add(LoopbackAgent.install(home));
        }
    }

    /** Returns at once, so that other set-up can overlap with NiFi's. Call {@link #awaitReady} before using it. */
    public static NifiServer launch(int heapMegabytes, String... jvmOptions) throws IOException {
        NifiServer server = new NifiServer(heapMegabytes, Map.of(), Project.nar(), jvmOptions);
        server.launch();
        return server;
    }

    /** Launches a NiFi that does not have our NAR. */
    public static NifiServer launchFresh(int heapMegabytes) throws IOException {
        NifiServer server = new NifiServer(heapMegabytes, Map.of(), List.of());
        server.launch();
        return server;
    }

    /** Installs our NAR into the running NiFi, as a user would. */
    public void install(Path nar) throws IOException {
        Files.copy(nar, home.resolve("extensions").resolve(nar.getFileName()));
    }

    /**
     * Launches a NiFi that also has the benchmark's own processors, and the {@linkplain Bundle#BASELINE baseline} if
     * one is given.
     */
    public static NifiServer launchWithBenchmarkProcessors(int heapMegabytes, @Nullable Path baselineNar)
            throws IOException {
        NifiServer server = new NifiServer(heapMegabytes, Map.of(), Project.nar());
        NifiInstallation.addBenchmarkProcessors(server.home);
        if (baselineNar != null) {
            Bundle.installBaseline(baselineNar, server.home.resolve("lib"));
        }
        // Otherwise the variant that runs first would pay for the first touch of each page.
        server.jvmOptions.add("-XX:+AlwaysPreTouch");
        server.launch();
        return server;
    }

    /** Also starts a server again that was stopped or killed. */
    public void launch() throws IOException {
        List<String> command = new ArrayList<>(List.of(Machine.jdkTool("java").toString()));
        command.addAll(jvmOptions);
        Optional.ofNullable(System.getProperty("mwjoin.nifi.jvm.option")).ifPresent(command::add);
        command.addAll(List.of(
                "-Xms" + heapMegabytes + "m",
                "-Xmx" + heapMegabytes + "m",
                "-cp",
                "conf" + File.pathSeparator + "lib/*",
                "-Dnifi.properties.file.path=conf/nifi.properties",
                "-Dorg.apache.nifi.management.server.address=" + Machine.LOOPBACK + ":" + Machine.freePort(),
                "org.apache.nifi.NiFi"));
        process = new ChildProcess("NiFi", command, home, log());
    }

    public NifiServer awaitReady() throws IOException, InterruptedException {
        return awaitProcessor("MultiWaySemiStreamJoin");
    }

    public NifiServer awaitProcessor(String type) throws IOException, InterruptedException {
        process()
                .awaitReady(() ->
                        offers(type) && client.get("/flow/process-groups/root").has("processGroupFlow"));
        return this;
    }

    public boolean offers(String type) {
        return client.get("/flow/processor-types").toString().contains(type);
    }

    public int port() {
        return port;
    }

    /** The names of its threads, virtual ones included. */
    public List<String> threads() throws IOException, InterruptedException {
        Path dump = home.resolve("threads.json");
        diagnose("Thread.dump_to_file", "-overwrite", "-format=json", dump.toString());
        return NifiClient.JSON.readTree(dump.toFile()).findValuesAsText("name");
    }

    /** Collects the garbage, and counts what is left. */
    public LiveHeap liveHeap() throws IOException, InterruptedException {
        return new LiveHeap(diagnose("GC.class_histogram"));
    }

    private List<String> diagnose(String... command) throws IOException, InterruptedException {
        Path output = home.resolve("jcmd.txt");
        Files.deleteIfExists(output);
        List<String> whole = new ArrayList<>(List.of(
                Machine.jdkTool("jcmd").toString(), Long.toString(process().pid())));
        whole.addAll(List.of(command));
        new ChildProcess("jcmd", whole, home, output).awaitSuccess();
        return Files.readAllLines(output);
    }

    public NifiClient client() {
        return client;
    }

    public ChildProcess process() {
        return Objects.requireNonNull(process);
    }

    public Path home() {
        return home;
    }

    /** Puts a file into a folder under its home, which is how one node of a cluster gets input of its own. */
    public void drop(String folder, SerializedFlowFile flowFile) throws IOException {
        String name = flowFile.side() + "-" + UUID.randomUUID();
        Files.move(
                Files.write(home.resolve(name), flowFile.content()),
                Files.createDirectories(home.resolve(folder)).resolve(name));
    }

    public Path log() {
        return home.resolve("nifi.log");
    }

    public String canvas(FlowGroup group) {
        return "http://" + Machine.LOOPBACK + ":" + port + "/nifi/#/process-groups/" + group.id();
    }

    @Override
    public void close() {
        if (process != null) {
            process.kill();
        }
        Folders.delete(home);
    }
}
