package io.mwjoin.table.lookup;

import java.util.List;
import java.util.Map;

/** Where a table's rows come from: a batch of keys in, their rows out. Keys are immutable, and compared with {@code equals}. Thread-safe. */
public interface Source extends AutoCloseable {
    /**
     * Answers the keys, and leaves some out once the results exceed {@code byteLimit}. It answers few or none while it narrows down a key that
     * makes its query fail. A key with no row is answered with {@link LookupResult#ABSENT}.
     */
    Fetched fetch(List<Object> keys, long byteLimit) throws TableException;

    /** It may change from query to query. */
    int maxKeysPerQuery();

    /** A guess at the bytes of one row, used until rows have been measured and to put the tables in order. */
    int estimatedRowBytes();

    /** Cancels running queries without waiting for them. */
    @Override
    void close();

    /** Its optional operations, such as pages, polls and inserts. */
    default Capabilities capabilities() {
        return Capabilities.NONE;
    }

    record Fetched(Map<Object, LookupResult> results, int rowsRead) {
        public static final Fetched NOTHING = new Fetched(Map.of(), 0);
    }
}
