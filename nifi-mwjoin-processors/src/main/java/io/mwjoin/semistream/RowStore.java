package io.mwjoin.semistream;

import org.jspecify.annotations.Nullable;

/** The cache that all tables share, bounded in bytes, and the policy that decides what is frequent. Thread-safe. */
sealed interface RowStore permits TinyLfuStore, ThresholdStore {

    @Nullable
    Match get(Key key);

    /** As {@link #get}, but does not count as a use. */
    @Nullable
    Match peek(Key key);

    /** Offers the answer that {@code matches} tuples were waiting for. It replaces any older answer. */
    void offer(Key key, Match match, int matches);

    void remove(Key key);

    /** An entry's owner is told when it comes and goes. */
    record Key(HotRows owner, Object value) {
        /** The key object, the policy's node, the hash table's node and slot, and the frequency sketch's share. */
        private static final int ENTRY_BYTES = 128;

        int weigh(Match match) {
            return ENTRY_BYTES + (int) HeapSize.of(value) + match.bytes();
        }

        @Override
        public int hashCode() {
            return value.hashCode() + owner.hashSeed();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && owner == key.owner && value.equals(key.value);
        }
    }
}
