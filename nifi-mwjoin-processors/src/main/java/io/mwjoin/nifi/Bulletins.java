package io.mwjoin.nifi;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.mwjoin.clock.TimeService;
import io.mwjoin.value.Names;
import java.time.Duration;
import org.apache.nifi.logging.ComponentLog;

/** Posts each problem once, and again only when its bulletin has left the canvas. Thread-safe. */
public final class Bulletins {
    private static final Duration BULLETIN_LIFETIME = Duration.ofMinutes(5);
    private static final int MAX_REMEMBERED = 200;

    private final ComponentLog log;
    private final String prefix;
    private final Cache<String, Boolean> warnings;
    private final Cache<String, Boolean> blockers;

    Bulletins(ComponentLog log, String prefix, TimeService time) {
        this.log = log;
        this.prefix = prefix;
        this.warnings = recentProblems(time);
        this.blockers = recentProblems(time);
    }

    private static Cache<String, Boolean> recentProblems(TimeService time) {
        return Caffeine.newBuilder()
                .ticker(time::nanoTime)
                .expireAfterWrite(BULLETIN_LIFETIME)
                .maximumSize(MAX_REMEMBERED)
                .executor(Runnable::run)
                .build();
    }

    public void warn(String message) {
        warn(message, message);
    }

    /** Posts one warning for all the messages that have the same {@code problem}. */
    public void warn(String problem, String message) {
        if (warnings.asMap().putIfAbsent(problem, true) == null) {
            log.warn("{}", Names.message(prefix + message));
        }
    }

    /** Posts a fault that leaves the FlowFiles queued. */
    public void postBlocked(Exception fault) {
        String message = String.valueOf(fault.getMessage());
        postBlocked(message, message, fault);
    }

    /** Posts one error for all the faults that leave the FlowFiles queued and have the same {@code problem}. */
    public void postBlocked(String problem, String message, Exception fault) {
        if (blockers.asMap().putIfAbsent(problem, true) == null) {
            log.error("{} FlowFiles stay queued, and are tried again.", Names.message(prefix + message));
            log.debug("The cause of that error", fault);
        }
    }

    public boolean isBlockedBy(String problem) {
        return blockers.getIfPresent(problem) != null;
    }

    /** Notes that FlowFiles flow again, so that the next fault is posted at once. */
    public void resumed() {
        if (blockers.estimatedSize() > 0) {
            blockers.invalidateAll();
            log.info("{}", prefix + "Joining again.");
        }
    }
}
