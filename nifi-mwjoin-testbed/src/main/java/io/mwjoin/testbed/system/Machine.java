package io.mwjoin.testbed.system;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

public final class Machine {
    public static final String LOOPBACK = "127.0.0.1";

    private static final Set<Integer> PORTS_GIVEN = ConcurrentHashMap.newKeySet();

    private Machine() {}

    /** Never the same one twice, because its server may not have bound it yet. */
    public static int freePort() throws IOException {
        while (true) {
            try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (PORTS_GIVEN.add(socket.getLocalPort())) {
                    return socket.getLocalPort();
                }
            }
        }
    }

    public static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    public static Path jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name);
    }

    public static void await(String what, Duration atMost, Duration pause, Callable<Boolean> done) throws Exception {
        long deadline = System.nanoTime() + atMost.toNanos();
        while (!done.call()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IOException("Gave up waiting for " + what + " after " + atMost.toSeconds() + " s");
            }
            Thread.sleep(pause);
        }
    }
}
