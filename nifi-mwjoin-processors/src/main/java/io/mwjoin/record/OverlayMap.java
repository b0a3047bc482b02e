package io.mwjoin.record;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A record's values with some added or replaced, without copying the rest. Read-only. */
final class OverlayMap extends AbstractMap<String, @Nullable Object> {

    /** The names of the added values, which all records of one schema share. */
    static final class Layout {
        private final String[] names;
        private final Map<String, Integer> positions = new HashMap<>();

        Layout(List<String> names) {
            this.names = names.toArray(String[]::new);
            names.forEach(name -> positions.put(name, positions.size()));
        }

        int size() {
            return names.length;
        }
    }

    private final Map<String, Object> base;
    private final Layout layout;
    private final @Nullable Object[] values;

    OverlayMap(Map<String, Object> base, Layout layout, @Nullable Object[] values) {
        this.base = base;
        this.layout = layout;
        this.values = values;
    }

    @Override
    public @Nullable Object get(Object name) {
        Integer position = layout.positions.get(name);
        return position == null ? base.get(name) : values[position];
    }

    @Override
    public boolean containsKey(Object name) {
        return layout.positions.containsKey(name) || base.containsKey(name);
    }

    @Override
    public Set<Entry<String, @Nullable Object>> entrySet() {
        return new EntrySet();
    }

    private final class EntrySet extends AbstractSet<Entry<String, @Nullable Object>> {
        @Override
        public Iterator<Entry<String, @Nullable Object>> iterator() {
            return new Entries();
        }

        @Override
        public int size() {
            int size = base.size();
            for (String name : layout.names) {
                size += base.containsKey(name) ? 0 : 1;
            }
            return size;
        }
    }

    private final class Entries implements Iterator<Entry<String, @Nullable Object>> {
        private final Iterator<Entry<String, Object>> baseEntries =
                base.entrySet().iterator();
        private @Nullable Entry<String, Object> nextOfBase;
        private int position;

        @Override
        public boolean hasNext() {
            while (nextOfBase == null && baseEntries.hasNext()) {
                Entry<String, Object> entry = baseEntries.next();
                nextOfBase = layout.positions.containsKey(entry.getKey()) ? null : entry;
            }
            return nextOfBase != null || position < layout.names.length;
        }

        @Override
        public Entry<String, @Nullable Object> next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            Entry<String, Object> entry = nextOfBase;
            nextOfBase = null;
            return entry != null
                    ? new SimpleImmutableEntry<String, @Nullable Object>(entry.getKey(), entry.getValue())
                    : new SimpleImmutableEntry<String, @Nullable Object>(layout.names[position], values[position++]);
        }
    }
}
