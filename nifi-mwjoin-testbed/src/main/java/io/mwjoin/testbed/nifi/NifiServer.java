package io.mwjoin.testbed.nifi;

import io.mwjoin.testbed.system.ChildProcess;
import io.mwjoin.testbed.system.Folders;
import io.mwjoin.testbed.system.Machine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A NiFi in a temporary folder. It has no login, and so listens on loopback only. */
public final class NifiServer implements AutoCloseable {
    private final Path home;
    private final int port;
    private final int heapMegabytes;
    private final NifiClient client;
    private @Nullable ChildProcess process;

    NifiServer(int heapMegabytes, Map<String, String> properties) throws IOException {
        this.home = Folders.scratch("nifi");
        this.port = Machine.freePort();
        this.heapMegabytes = heapMegabytes;
        this.client = new NifiClient("http://" + Machine.LOOPBACK + ":" + port + "/nifi-api");
        NifiInstallation.create(home, port, properties);
    }

    /** Returns at once, so that other set-up can overlap with NiFi's. Call {@link #awaitReady} before using it. */
    public static NifiServer launch(int heapMegabytes) throws IOException {
        NifiServer server = new NifiServer(heapMegabytes, Map.of());
        server.launch();
        return server;
    }

    /** Also starts a server again that was stopped or killed. */
    public void launch() throws IOException {
        process = new ChildProcess(
                "NiFi",
                List.of(
                        Machine.jdkTool("java").toString(),
                        "-Xms" + heapMegabytes + "m",
                        "-Xmx" + heapMegabytes + "m",
                        "-cp",
                        "conf" + File.pathSeparator + "lib/*",
                        "-Dnifi.properties.file.path=conf/nifi.properties",
                        "-Dorg.apache.nifi.management.server.address=" + Machine.LOOPBACK + ":" + Machine.freePort(),
                        "org.apache.nifi.NiFi"),
                home,
                log());
    }

    public NifiServer awaitReady() throws IOException, InterruptedException {
        process()
                .awaitReady(() -> client.get("/flow/processor-types").toString().contains("MultiWaySemiStreamJoin")
                        && client.get("/flow/process-groups/root").has("processGroupFlow"));
        return this;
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
