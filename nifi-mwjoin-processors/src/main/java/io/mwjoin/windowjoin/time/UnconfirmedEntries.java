package io.mwjoin.windowjoin.time;

import io.mwjoin.windowjoin.entry.WindowEntry;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * One side's held records whose times were jumps ahead, in order of arrival. The watermark may never reach them, so
 * each has a deadline on the clock.
 */
public final class UnconfirmedEntries<T> {
    private static final int ENTRY_BYTES = 80;

    private record Entry(long deadline, long acceptedBefore) {}

    private final Map<WindowEntry<T>, Entry> entries = new LinkedHashMap<>();
    private final SideTime time;

    public UnconfirmedEntries(SideTime time) {
        this.time = time;
    }

    public void add(WindowEntry<T> record, long deadline) {
        entries.putIfAbsent(record, new Entry(deadline, time.accepted()));
    }

    /** {@link Long#MAX_VALUE} for a record that is confirmed. */
    public long deadlineOf(WindowEntry<T> record) {
        Entry entry = entries.get(record);
        return entry == null ? Long.MAX_VALUE : entry.deadline;
    }

    public boolean contains(WindowEntry<T> record) {
        return !entries.isEmpty() && entries.containsKey(record);
    }

    public void remove(WindowEntry<T> record) {
        if (!entries.isEmpty()) {
            entries.remove(record);
        }
    }

    /**
     * Whether ten ordinary records of its side have followed the record, so that it cannot have been the start of a
     * real jump.
     */
    public boolean isWild(WindowEntry<T> record) {
        Entry entry = entries.get(record);
        return entry != null
                && record.is(WindowEntry.UNCONFIRMED)
                && time.accepted() - entry.acceptedBefore >= SideTime.RECORDS_TO_CONFIRM;
    }

    /**
     * The records that are past their deadline. Those that are no longer {@code isUnconfirmed} are confirmed and removed on
     * the way.
     */
    public List<WindowEntry<T>> due(long now, Predicate<WindowEntry<T>> isUnconfirmed) {
        return leading(isUnconfirmed, entry -> now - entry.getValue().deadline >= 0);
    }

    /**
     * The records that are known to be wild, whatever their deadline. Those that are no longer {@code isUnconfirmed} are
     * confirmed and removed on the way.
     */
    public List<WindowEntry<T>> wild(Predicate<WindowEntry<T>> isUnconfirmed) {
        return leading(isUnconfirmed, entry -> isWild(entry.getKey()));
    }

    private List<WindowEntry<T>> leading(
            Predicate<WindowEntry<T>> isUnconfirmed, Predicate<Map.Entry<WindowEntry<T>, Entry>> wanted) {
        List<WindowEntry<T>> found = new ArrayList<>();
        for (Iterator<Map.Entry<WindowEntry<T>, Entry>> each =
                        entries.entrySet().iterator();
                each.hasNext(); ) {
            Map.Entry<WindowEntry<T>, Entry> entry = each.next();
            if (!isUnconfirmed.test(entry.getKey())) {
                entry.getKey().confirm();
                each.remove();
            } else if (wanted.test(entry)) {
                found.add(entry.getKey());
            } else {
                break;
            }
        }
        return found;
    }

    public long bytes() {
        return (long) ENTRY_BYTES * entries.size();
    }
}
