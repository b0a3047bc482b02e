package io.mwjoin.harness;

import java.time.Duration;

/** Retries assertions about what another thread or process does. */
public final class Eventually {
    @FunctionalInterface
    public interface Check {
        void run() throws Exception;
    }

    private Eventually() {}

    public static void holds(Check check) throws Exception {
        long deadline = System.nanoTime() + Duration.ofSeconds(90).toNanos();
        for (long pause = 10; ; pause = Math.min(250, pause * 2)) {
            try {
                check.run();
                return;
            } catch (AssertionError e) {
                if (System.nanoTime() - deadline > 0) {
                    throw e;
                }
                Thread.sleep(pause);
            }
        }
    }
}
