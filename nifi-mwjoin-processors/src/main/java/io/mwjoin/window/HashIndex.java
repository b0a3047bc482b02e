package io.mwjoin.window;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** A hash table of keys. The records of one key form a ring, so that any of them leaves in constant time. */
final class HashIndex<T> implements WindowIndex<T> {
    final Map<Object, Held<T>> oldestByKey = new HashMap<>();

    @Override
    public void insert(Held<T> record) {
        Held<T> oldest = oldestByKey.putIfAbsent(record.indexKey(), record);
        if (oldest == null) {
            link(record, record);
        } else {
            link(Objects.requireNonNull(oldest.previous), record);
            link(record, oldest);
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A record equals only itself.
    public void remove(Held<T> record) {
        Held<T> next = Objects.requireNonNull(record.next);
        if (next == record) {
            oldestByKey.remove(record.indexKey());
        } else {
            link(Objects.requireNonNull(record.previous), next);
            oldestByKey.replace(record.indexKey(), record, next);
        }
        record.previous = null;
        record.next = null;
    }

    private static <T> void link(Held<T> earlier, Held<T> later) {
        earlier.next = later;
        later.previous = earlier;
    }

    /** Only for a range of one key. */
    @Override
    @SuppressWarnings("ReferenceEquality") // A record equals only itself.
    public void probe(Object low, Object high, Consumer<Held<T>> sink) {
        Held<T> oldest = oldestByKey.get(low);
        for (Held<T> record = oldest; record != null; record = record.next == oldest ? null : record.next) {
            sink.accept(record);
        }
    }
}
