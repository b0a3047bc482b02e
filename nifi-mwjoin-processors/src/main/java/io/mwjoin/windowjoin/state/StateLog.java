package io.mwjoin.windowjoin.state;

import io.mwjoin.stored.StoredFormat;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;

/**
 * Keeps the windows in FlowFiles on the {@code window} loop, which are called parts. They stay queued while the
 * processor runs, and only {@link PartReader} reads them.
 *
 * <p>Each commit adds one part: the records that came, the new flags of older records, and the join's time. The new
 * part also absorbs the parts that are more than half outdated, and parts of like size where there are many. So the loop holds
 * about twice the windows at most, in few FlowFiles, and a record or a flag is written a few times at most.
 *
 * <p>Records that go to disk leave these parts for a {@link SpilledPart}.
 */
public final class StateLog {

    private static final int PARTS_BEFORE_MERGING = 48;
    private static final int PARTS_MERGED = 16;
    private static final int GONE_ENTRIES_KEPT = 64;

    static final class Part {
        final StateLog log;
        private long number;

        /** Each side has its own queue, so that the record which leaves is usually at the head of one. */
        private final Deque<WindowEntry<HeldRecord>> left = new ArrayDeque<>();

        private final Deque<WindowEntry<HeldRecord>> right = new ArrayDeque<>();

        /** The newer flags of records in older parts, by the part that has the record. */
        private final Map<Part, FlagUpdates> flaggedElsewhere = new HashMap<>();

        private int live;
        private int written;

        /** The blocks of spilled records' flags that no later part has outdated. */
        int blocks;

        boolean replaced;

        private Part(StateLog log) {
            this.log = log;
        }

        private Deque<WindowEntry<HeldRecord>> queueOf(WindowEntry<HeldRecord> record) {
            return record.side() == Side.LEFT ? left : right;
        }

        private void add(WindowEntry<HeldRecord> record) {
            record.item().owner = this;
            queueOf(record).add(record);
            live++;
        }

        /** Entries that have left take memory that the budget does not count, so only a few are kept. */
        private void remove(WindowEntry<HeldRecord> gone) {
            live--;
            if (gone.equals(queueOf(gone).peekFirst())) {
                queueOf(gone).removeFirst();
            } else if (left.size() + right.size() > live + live / 8 + GONE_ENTRIES_KEPT) {
                left.removeIf(record -> record.is(WindowEntry.GONE));
                right.removeIf(record -> record.is(WindowEntry.GONE));
            }
        }

        private Stream<WindowEntry<HeldRecord>> records() {
            return Stream.concat(left.stream(), right.stream()).filter(record -> !record.is(WindowEntry.GONE));
        }

        private FlagUpdates flaggedIn(Part owner) {
            return flaggedElsewhere.computeIfAbsent(owner, unused -> new FlagUpdates());
        }

        /** The number of records and flags that would have to be written again if this part were replaced. */
        private int needed() {
            return live
                    + blocks
                    + flaggedElsewhere.values().stream()
                            .mapToInt(FlagUpdates::size)
                            .sum();
        }

        /** Each tier's parts are eight times as large as those of the one below. */
        private int sizeTier() {
            return (Integer.SIZE - Integer.numberOfLeadingZeros(needed())) / 3;
        }
    }

    private final String id = UUID.randomUUID().toString();
    private final List<Part> parts = new ArrayList<>();
    private final List<SpilledPart> spilled = new ArrayList<>();

    /** By side, what its records take in the heap. */
    private final long[] heapBytes = new long[2];

    /** The numbers of the parts that are on the loop, as attributes have them. */
    private Set<String> current = Set.of();

    private long nextNumber;
    private Part open = new Part(this);
    private Map<String, String> labels = Map.of();
    private boolean changed;

    StateLog() {}

    public String id() {
        return id;
    }

    /** The numbers of the current parts, as an attribute has them. */
    public String partNumbers() {
        return String.join(",", current);
    }

    /** Whether the next commit will write the log. */
    public boolean isChanged() {
        return changed || spilled.stream().anyMatch(SpilledPart::hasNewFlags);
    }

    /** Sets further attributes for the parts that are written from now on. */
    public void label(Map<String, String> attributes) {
        labels = attributes;
    }

    long heapBytes(Side side) {
        return heapBytes[PartWriter.numberOf(side)];
    }

    void add(SpilledPart part) {
        spilled.add(part);
        changed = true;
    }

    void entered(WindowEntry<HeldRecord> record) {
        heapBytes[PartWriter.numberOf(record.side())] += record.bytes;
        open.add(record);
        changed = true;
    }

    void flagged(WindowEntry<HeldRecord> record) {
        Part owner = Objects.requireNonNull(record.item().owner);
        if (!owner.equals(open)) {
            open.flaggedIn(owner).add(record.sequence(), record.flags());
            changed = true;
        }
    }

    void leaving(WindowEntry<HeldRecord> record) {
        heapBytes[PartWriter.numberOf(record.side())] -= record.bytes;
        Objects.requireNonNull(record.item().owner).remove(record);
        changed = true;
    }

    void headerChanged() {
        changed = true;
    }

    boolean owns(FlowFile flowFile) {
        return id.equals(flowFile.getAttribute(WindowJoinRoutes.LOG));
    }

    int flowFiles() {
        return current.size();
    }

    /** Whether this is a part that has been replaced. */
    boolean hasReplaced(FlowFile flowFile) {
        return owns(flowFile) && !current.contains(flowFile.getAttribute(WindowJoinRoutes.NUMBER));
    }

    /** Writes what has changed, and returns whether that has replaced any part. */
    boolean write(ProcessSession session, PartWriter writer) {
        changed = false;
        spilled.forEach(SpilledPart::leaveOwners);
        boolean droppedAny = dropEmptyRuns(session);
        boolean replacedAny = compactOlderParts() || droppedAny;
        spilled.stream().filter(part -> !part.isOnLoop()).forEach(part -> putOnLoop(session, writer, part));
        boolean hasState = !parts.isEmpty() || !spilled.isEmpty() || open.live > 0 || writer.hasStateWithoutRecords();
        if (hasState) {
            spilled.forEach(part -> part.moveFlagsTo(open));
            open.number = nextNumber++;
            open.written = open.needed();
            parts.add(open);
        }
        current = Stream.concat(
                        spilled.stream().map(part -> part.number),
                        parts.stream().map(part -> part.number))
                .sorted()
                .map(String::valueOf)
                .collect(Collectors.toCollection(LinkedHashSet::new));
        if (hasState) {
            writeOpenPart(session, writer);
        }
        open = new Part(this);
        return replacedAny;
    }

    private boolean dropEmptyRuns(ProcessSession session) {
        spilled.stream()
                .filter(part -> part.run.size() == 0)
                .flatMap(part -> Stream.ofNullable(part.inherited))
                .forEach(session::remove);
        return spilled.removeIf(part -> part.run.size() == 0);
    }

    private void putOnLoop(ProcessSession session, PartWriter writer, SpilledPart part) {
        part.number = nextNumber++;
        FlowFile flowFile = part.inherited != null
                ? part.inherited
                : session.write(session.create(), out -> writer.write(out, part));
        part.inherited = null;
        transfer(session, session.putAttribute(flowFile, WindowJoinRoutes.RUN, part.id), part.number);
    }

    private boolean compactOlderParts() {
        for (Part part : parts) {
            // Flags refer only to older parts, so it is known by now which of those are replaced.
            part.flaggedElsewhere.keySet().removeIf(owner -> owner.replaced);
            part.replaced = part.needed() == 0 || part.needed() * 2 < part.written;
        }
        if (parts.size() >= PARTS_BEFORE_MERGING) {
            partsToMerge().forEach(part -> part.replaced = true);
        }

        for (Part part : parts) {
            if (part.replaced) {
                part.records().forEach(open::add);
                part.flaggedElsewhere.forEach(
                        (owner, flagged) -> open.flaggedIn(owner).addAll(flagged));
                part.left.clear();
                part.right.clear();
                part.flaggedElsewhere.clear();
            }
        }
        parts.forEach(part -> part.flaggedElsewhere.keySet().removeIf(owner -> owner.replaced));
        open.flaggedElsewhere.keySet().removeIf(owner -> owner.replaced);
        if (parts.stream().anyMatch(part -> part.replaced && part.blocks > 0)) {
            spilled.forEach(SpilledPart::leaveReplacedOwners);
        }
        return parts.removeIf(part -> part.replaced);
    }

    /**
     * The latest parts of the commonest size. Merging only like with like keeps the number of times that a record is written
     * logarithmic in the number of commits that it outlasts.
     */
    private List<Part> partsToMerge() {
        List<Part> alike = parts.stream()
                .collect(Collectors.groupingBy(Part::sizeTier, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .max(Comparator.comparingInt(List::size))
                .orElseThrow();
        return alike.subList(Math.max(0, alike.size() - PARTS_MERGED), alike.size());
    }

    private void writeOpenPart(ProcessSession session, PartWriter writer) {
        Map<Long, Integer> flags = new TreeMap<>();
        open.flaggedElsewhere.values().forEach(flagged -> flagged.mergeInto(flags));
        FlowFile flowFile = session.write(
                session.create(), out -> writer.write(out, open.records().toList(), flags, spilled));
        transfer(session, session.putAttribute(flowFile, WindowJoinRoutes.PARTS, partNumbers()), open.number);
    }

    private void transfer(ProcessSession session, FlowFile flowFile, long number) {
        Map<String, String> attributes = Map.of(
                WindowJoinRoutes.FORMAT,
                StoredFormat.WINDOW.version(),
                WindowJoinRoutes.LOG,
                id,
                WindowJoinRoutes.NUMBER,
                Long.toString(number),
                CoreAttributes.MIME_TYPE.key(),
                "application/octet-stream");
        session.transfer(
                session.putAllAttributes(session.putAllAttributes(flowFile, labels), attributes),
                WindowJoinRoutes.WINDOW);
    }
}
