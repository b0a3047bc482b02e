package io.mwjoin.processors;

import io.mwjoin.stored.StoredSchemas;
import io.mwjoin.stored.StoredWindow;
import io.mwjoin.window.Held;
import io.mwjoin.window.Side;
import io.mwjoin.window.StreamTime;
import io.mwjoin.window.WindowJoin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.serialization.record.RecordSchema;

/**
 * Keeps the windows in FlowFiles on the {@code window} loop. They stay queued while the processor runs, and only
 * {@link WindowRecovery} reads them.
 *
 * <p>Each commit adds one part: the records that came, the new marks of older records, and the join's time. It also takes
 * in the parts that are more than half expired, and small parts where there are many. So the loop holds about twice the
 * windows at most, in few FlowFiles, and a record is written a few times at most.
 */
final class WindowLog {
    static final String CURRENT_FORMAT = "1";

    private static final int PARTS_BEFORE_MERGING = 48;
    private static final int PARTS_MERGED = 8;

    static final class Part {
        private final long number;
        private final List<Held<WindowRecord>> records = new ArrayList<>();
        private final List<Note> notes = new ArrayList<>();
        private int live;
        private boolean replaced;

        private Part(long number) {
            this.number = number;
        }
    }

    /** A mark that the record's own part lacks. */
    private record Note(Held<WindowRecord> record, Part home) {}

    final String id = UUID.randomUUID().toString();
    private final List<Part> parts = new ArrayList<>();
    private Part open = new Part(0);
    private boolean changed;

    void entered(Held<WindowRecord> record) {
        record.item().home = open;
        open.records.add(record);
        open.live++;
        changed = true;
        if (open.records.size() > 2 * open.live + 1000) {
            open.records.removeIf(each -> each.is(Held.GONE));
        }
    }

    void marked(Held<WindowRecord> record) {
        Part home = Objects.requireNonNull(record.item().home);
        if (home.number != open.number) {
            open.notes.add(new Note(record, home));
            changed = true;
        }
    }

    void leaving(Held<WindowRecord> record) {
        Objects.requireNonNull(record.item().home).live--;
        changed = true;
    }

    int flowFiles() {
        return parts.size();
    }

    /** Brings the loop up to date, as part of the session's commit. */
    void write(ProcessSession session, WindowJoin<WindowRecord> join, Map<Side, RecordSchema> latestSchemas)
            throws IOException {
        if (!changed) {
            return;
        }
        changed = false;
        boolean replacedAny = takeInOlderParts();
        if (!parts.isEmpty() || open.live > 0) {
            parts.add(open);
            writeOpenPart(session, join, latestSchemas);
        }
        open = new Part(open.number + 1);
        if (replacedAny) {
            Set<String> current =
                    parts.stream().map(part -> Long.toString(part.number)).collect(Collectors.toSet());
            session.remove(WindowInbox.takeAll(
                    session,
                    flowFile -> id.equals(flowFile.getAttribute(WindowRoutes.LOG))
                            && !current.contains(flowFile.getAttribute(WindowRoutes.NUMBER))));
        }
    }

    private boolean takeInOlderParts() {
        parts.forEach(part -> part.replaced = part.live == 0 || part.live * 2 < part.records.size());
        if (parts.size() >= PARTS_BEFORE_MERGING) {
            lightestRun().forEach(part -> part.replaced = true);
        }
        open.records.removeIf(record -> record.is(Held.GONE));
        for (Part part : parts) {
            if (part.replaced) {
                part.records.stream().filter(record -> !record.is(Held.GONE)).forEach(record -> {
                    record.item().home = open;
                    open.records.add(record);
                    open.live++;
                });
                open.notes.addAll(part.notes);
                part.records.clear();
                part.notes.clear();
            }
        }
        open.notes.removeIf(note -> note.home.replaced);
        return parts.removeIf(part -> part.replaced);
    }

    /** Neighbours, because they will expire together. */
    private List<Part> lightestRun() {
        return IntStream.rangeClosed(0, parts.size() - PARTS_MERGED)
                .mapToObj(first -> parts.subList(first, first + PARTS_MERGED))
                .min(Comparator.comparingLong(run -> run.stream()
                        .mapToLong(part -> part.live + part.notes.size())
                        .sum()))
                .orElseThrow();
    }

    private void writeOpenPart(
            ProcessSession session, WindowJoin<WindowRecord> join, Map<Side, RecordSchema> latestSchemas)
            throws IOException {
        IdentityHashMap<RecordSchema, Integer> numbers = new IdentityHashMap<>();
        List<String> schemas = new ArrayList<>();
        for (RecordSchema schema : Stream.concat(
                        latestSchemas.values().stream(),
                        open.records.stream().map(record -> record.item().record.getSchema()))
                .toList()) {
            if (!numbers.containsKey(schema)) {
                numbers.put(schema, schemas.size());
                schemas.add(StoredSchemas.print(schema));
            }
        }
        Map<Long, Integer> marks = new TreeMap<>();
        open.notes.forEach(note -> marks.put(note.record.sequence(), note.record.marks()));
        StreamTime.Saved time = join.time();
        StoredWindow.Header header = new StoredWindow.Header(
                time.watermark(),
                List.of(time.newestLeft(), time.newestRight()),
                Stream.of(Side.values()).map(join::horizon).toList(),
                Stream.of(Side.values())
                        .map(side -> numbers.getOrDefault(latestSchemas.get(side), -1))
                        .toList(),
                schemas,
                marks);
        Stream<StoredWindow.Entry> entries = open.records.stream()
                .map(held -> new StoredWindow.Entry(
                        held.sequence(),
                        held.side() == Side.LEFT ? 0 : 1,
                        held.time(),
                        held.position(),
                        held.marks(),
                        Objects.requireNonNull(numbers.get(held.item().record.getSchema())),
                        held.item().record));
        FlowFile flowFile = session.write(session.create(), out -> StoredWindow.write(out, header, entries.iterator()));
        Map<String, String> attributes = Map.of(
                WindowRoutes.FORMAT,
                CURRENT_FORMAT,
                WindowRoutes.LOG,
                id,
                WindowRoutes.NUMBER,
                Long.toString(open.number),
                WindowRoutes.PARTS,
                parts.stream().map(part -> Long.toString(part.number)).collect(Collectors.joining(",")),
                CoreAttributes.MIME_TYPE.key(),
                "application/json");
        session.transfer(session.putAllAttributes(flowFile, attributes), WindowRoutes.WINDOW);
    }
}
