package io.mwjoin.semistream;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The paper's frequency detector: a row is frequent when one query matches it often enough. The paper names no way out
 * of a full cache, so the least recently used row leaves.
 */
final class ThresholdStore implements RowStore {
    private final LinkedHashMap<Key, Match> entries = new LinkedHashMap<>(16, 0.75f, true);
    private final long maximumBytes;
    private final int threshold;
    private long bytes;

    ThresholdStore(long maximumBytes, int threshold) {
        this.maximumBytes = maximumBytes;
        this.threshold = threshold;
    }

    @Override
    public synchronized @Nullable Match get(Key key) {
        return entries.get(key);
    }

    @Override
    public @Nullable Match peek(Key key) {
        return get(key);
    }

    @Override
    public synchronized void offer(Key key, Match match, int matches) {
        Match replaced = entries.remove(key);
        if (replaced != null) {
            release(key, replaced, false);
        }
        boolean wasFrequent = replaced != null && replaced.rowCount() > 0;
        if (match.rowCount() > 0 && matches < threshold && !wasFrequent) {
            return;
        }
        entries.put(key, match);
        bytes += key.weigh(match);
        key.owner().added(key, match);
        while (bytes > maximumBytes) {
            Map.Entry<Key, Match> eldest = Objects.requireNonNull(entries.pollFirstEntry());
            release(eldest.getKey(), eldest.getValue(), true);
        }
    }

    @Override
    public synchronized void remove(Key key) {
        Match removed = entries.remove(key);
        if (removed != null) {
            release(key, removed, false);
        }
    }

    private void release(Key key, Match match, boolean evicted) {
        bytes -= key.weigh(match);
        key.owner().removed(key, match, evicted);
    }
}
