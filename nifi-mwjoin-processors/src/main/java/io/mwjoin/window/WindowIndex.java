package io.mwjoin.window;

import java.util.function.Consumer;

/** Finds a window's records by key. It takes no record whose key is null. */
sealed interface WindowIndex<T> permits NestedLoop, HashIndex, BPlusTree, TTree {
    /** Before the sequence of every record. */
    long FIRST = -1;

    void insert(Held<T> record);

    /** For a record that was inserted. */
    void remove(Held<T> record);

    /** Gives each record whose key lies in {@code [low, high]}. The sink must not change the index. */
    void probe(Object low, Object high, Consumer<Held<T>> sink);
}
