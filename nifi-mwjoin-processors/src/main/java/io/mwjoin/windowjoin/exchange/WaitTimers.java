package io.mwjoin.windowjoin.exchange;

import io.mwjoin.clock.TimeService;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How long each of some things has been waited for. */
public final class WaitTimers<K> {
    private final TimeService time;
    private final Map<K, Long> since = new HashMap<>();

    public WaitTimers(TimeService time) {
        this.time = time;
    }

    /** Starts the waits that are new among these, and ends all others. */
    public WaitTimers<K> track(Collection<K> things) {
        since.keySet().retainAll(things);
        things.forEach(thing -> since.putIfAbsent(thing, time.nanoTime()));
        return this;
    }

    void end(K thing) {
        since.remove(thing);
    }

    public boolean hasLasted(K thing, Duration duration) {
        Long start = since.get(thing);
        return start != null && time.nanoTime() - start >= duration.toNanos();
    }

    List<K> thatHaveLasted(Duration duration) {
        return since.keySet().stream()
                .filter(thing -> hasLasted(thing, duration))
                .toList();
    }
}
