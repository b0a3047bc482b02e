package io.mwjoin.testbed.system;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Undoes things when the JVM ends, Ctrl-C included, newest first: a server goes before its folder. */
final class Cleanup {
    private static final Deque<Runnable> STEPS = new ConcurrentLinkedDeque<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::runAll));
    }

    private Cleanup() {}

    static void atExit(Runnable step) {
        STEPS.push(step);
    }

    private static void runAll() {
        for (Runnable step = STEPS.poll(); step != null; step = STEPS.poll()) {
            try {
                step.run();
            } catch (RuntimeException e) {
                System.err.println("Could not clean up: " + e);
            }
        }
    }
}
