package io.mwjoin.record;

import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

final class CompositeKeys {
    private CompositeKeys() {}

    /** Null where any part is, since such a key matches nothing. */
    static @Nullable List<Object> of(int count, IntFunction<@Nullable Object> partAt) {
        Object[] parts = new Object[count];
        for (int index = 0; index < count; index++) {
            Object part = partAt.apply(index);
            if (part == null) {
                return null;
            }
            parts[index] = part;
        }
        return List.of(parts);
    }
}
