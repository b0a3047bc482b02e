package io.mwjoin.windowjoin.engine;

import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.spill.Run;
import java.util.List;

/** Follows the windows' contents, in order to store them. It must not call the join. */
public interface StateListener<T> {
    /** The memory of what the held records share, which counts against the budget too. */
    default long sharedBytes() {
        return 0;
    }

    /** The record is in a window now. */
    default void entered(WindowEntry<T> record) {}

    /**
     * The record has a new flag. Expiry is not told here, because
     * {@link WindowJoin#expiryCutoff} shows it.
     */
    default void flagged(WindowEntry<T> record) {}

    /** The record is leaving its window. */
    default void leaving(WindowEntry<T> record) {}

    /** These records have gone into a run. Each then leaves the heap, and {@link #leaving} is called for it. */
    default void spilled(Run<T> run, List<WindowEntry<T>> records) {}

    /** The first record of a run has left. */
    default void shortened(Run<T> run) {}
}
