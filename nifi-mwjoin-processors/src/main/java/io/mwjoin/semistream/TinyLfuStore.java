package io.mwjoin.semistream;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import org.jspecify.annotations.Nullable;

/** Keeps the keys that are asked for most often, whichever table they belong to. */
final class TinyLfuStore implements RowStore {
    private final Cache<Key, Match> cache;

    TinyLfuStore(long maximumBytes) {
        this.cache = Caffeine.newBuilder()
                .maximumWeight(maximumBytes)
                .<Key, Match>weigher(Key::weigh)
                // On the caller's thread: eviction then keeps pace with loading, and no pool outlives the engine.
                .executor(Runnable::run)
                .removalListener(TinyLfuStore::removed)
                .build();
    }

    private static void removed(@Nullable Key key, @Nullable Match match, RemovalCause cause) {
        if (key != null && match != null) {
            key.owner().removed(key, match, cause.wasEvicted());
        }
    }

    @Override
    public @Nullable Match get(Key key) {
        return cache.getIfPresent(key);
    }

    @Override
    public @Nullable Match peek(Key key) {
        return cache.policy().getIfPresentQuietly(key);
    }

    @Override
    public void offer(Key key, Match match, int matches) {
        key.owner().added(key, match);
        cache.put(key, match);
    }

    @Override
    public void remove(Key key) {
        cache.invalidate(key);
    }
}
