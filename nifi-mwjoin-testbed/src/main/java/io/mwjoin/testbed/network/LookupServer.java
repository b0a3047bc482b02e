package io.mwjoin.testbed.network;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.mwjoin.testbed.nifi.FolderFlow;
import io.mwjoin.testbed.nifi.NifiClient;
import io.mwjoin.testbed.system.Machine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A REST service on loopback, which has a row for any key, unless it has been given a status for that key. */
public final class LookupServer implements AutoCloseable {
    /** In place of a key, for all keys. */
    public static final String ALL = "*";

    private static final int OK = 200;

    public final Map<String, Integer> statuses = new ConcurrentHashMap<>();
    public final AtomicLong calls = new AtomicLong();
    private final HttpServer server;
    private final Duration delay;

    public LookupServer(Duration delay) throws IOException {
        // Otherwise each answer's body waits for an acknowledgement of its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        this.delay = delay;
        this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 200);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/", this::answer);
        server.start();
    }

    private void answer(HttpExchange exchange) throws IOException {
        calls.incrementAndGet();
        LockSupport.parkNanos(delay.toNanos());
        String key = exchange.getRequestURI().getPath().substring(1);
        int status = statuses.getOrDefault(key, statuses.getOrDefault(ALL, OK));
        byte[] body = NifiClient.JSON.writeValueAsBytes(
                status == OK
                        ? new TreeMap<>(Map.of("name", "Name " + key, "tags", List.of(1, 2)))
                        : Map.of("error", status));
        try (exchange) {
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    /** A key follows it. */
    public String url() {
        return "http://%s:%d/".formatted(Machine.LOOPBACK, server.getAddress().getPort());
    }

    /** Adds NiFi's RestLookupService for this server to the flow, and returns its id. */
    public String addServiceTo(FolderFlow flow, String responseHandling) {
        return flow.group.service(
                "org.apache.nifi.lookup.RestLookupService",
                Map.of(
                        "rest-lookup-url",
                        url() + "${key:urlEncode():replace('+', '%20')}",
                        "rest-lookup-record-reader",
                        flow.reader,
                        "rest-lookup-response-handling-strategy",
                        responseHandling));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
