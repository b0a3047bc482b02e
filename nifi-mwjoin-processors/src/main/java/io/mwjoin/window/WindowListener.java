package io.mwjoin.window;

/** Gets what a join makes of its records. It must not call the join. */
public interface WindowListener<T> {
    void paired(T left, T right);

    /** The record has expired without ever being in a pair. */
    void partnerless(Side side, T item);

    /** The record came after time had passed it, and met nothing. */
    void late(Side side, T item);

    /** Some of the record's pairs may be missing. Told once for a record. */
    void shed(Side side, T item);

    /** For whoever stores the windows: the record is in one now. */
    default void entered(Held<T> record) {}

    /** The record has a new mark that the {@link WindowJoin#horizon} does not tell. */
    default void marked(Held<T> record) {}

    /** The record is leaving its window. */
    default void leaving(Held<T> record) {}
}
