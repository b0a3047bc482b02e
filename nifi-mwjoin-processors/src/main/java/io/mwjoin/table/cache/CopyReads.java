package io.mwjoin.table.cache;

import io.mwjoin.table.lookup.LookupResult;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one probe takes from the second tier: how much it may take, and which rows it offers to the cache. Owned by that probe. */
final class CopyReads {
    /** One in so many rows from the second tier is offered to the cache. The frequent ones soon get in, and the rare ones cost little. */
    private static final int COPIED_ROWS_PER_OFFER = 8;

    /** Rows from the second tier are made afresh, before their chunk has reserved any memory. Beyond this, a probe takes no more. */
    private static final long MAX_COPIED_BYTES = 4 << 20;

    /** A larger result from the second tier is shared by the probe's records of that key. */
    private static final int MAX_UNSHARED_BYTES = 1 << 10;

    private final Map<Object, LookupResult> largeResults = new HashMap<>();
    private int hits;
    private long bytes;

    /** A result that {@code replacesCached} is always offered, so that the cache does not keep the older one. */
    @Nullable
    LookupResult get(
            SecondTier tier, Object key, long readSince, boolean replacesCached, Consumer<LookupResult> offer) {
        LookupResult known = largeResults.isEmpty() ? null : largeResults.get(key);
        if (known != null || bytes > MAX_COPIED_BYTES) {
            return known;
        }
        LookupResult result = tier.get(key, readSince, false);
        if (result != null) {
            hits++;
            bytes += result.bytes();
            if (result.bytes() > MAX_UNSHARED_BYTES) {
                largeResults.put(key, result);
            }
            if (replacesCached
                    || result.kind() == LookupResult.Kind.INDEX
                    || ThreadLocalRandom.current().nextInt(COPIED_ROWS_PER_OFFER) == 0) {
                offer.accept(result);
            }
        }
        return result;
    }

    int hits() {
        return hits;
    }
}
