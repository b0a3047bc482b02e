package io.mwjoin.windowjoin.state;

import io.mwjoin.format.PackedSchema;
import io.mwjoin.stored.SchemaDefinition;
import io.mwjoin.stored.StoredStatePart;
import io.mwjoin.windowjoin.engine.WindowJoin;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Interval;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.time.SavedTime;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the content of one {@code window} FlowFile. {@link PartReader} reads it.
 *
 * @param expiryCutoffs by side: records at a lesser position have expired
 */
public record PartWriter(
        SavedTime time, List<Long> expiryCutoffs, Map<Side, PackedSchema> latestSchemas, Map<String, Long> offsets) {
    /** Writes records that are on their way to another node. */
    public static void writePiece(
            OutputStream out,
            List<WindowJoin.Stored<HeldRecord>> records,
            SavedTime time,
            Map<Side, PackedSchema> latestSchemas)
            throws IOException {
        new PartWriter(time, List.of(Long.MIN_VALUE, Long.MIN_VALUE), latestSchemas, Map.of())
                .write(
                        out,
                        records,
                        Map.of(),
                        List.of(),
                        record -> record.arrival().item(),
                        (record, schema) -> {
                            Arrival<HeldRecord> arrival = record.arrival();
                            return new StoredStatePart.Entry(
                                    record.sequence(),
                                    numberOf(arrival.side()),
                                    arrival.time(),
                                    arrival.time(),
                                    record.flags(),
                                    schema,
                                    arrival.item().packed());
                        });
    }

    /** Writes the join's time, these records, and the newer flags of records in older parts: by sequence number, or for spilled ones in blocks. */
    void write(
            OutputStream out,
            List<WindowEntry<HeldRecord>> records,
            Map<Long, Integer> flags,
            List<SpilledPart> spilled)
            throws IOException {
        write(
                out,
                records,
                flags,
                spilled,
                WindowEntry::item,
                (held, schema) -> new StoredStatePart.Entry(
                        held.sequence(),
                        numberOf(held.side()),
                        held.time(),
                        held.position(),
                        held.flags(),
                        schema,
                        held.item().packed()));
    }

    /** Writes a run's records, without their flags. Each has its number in the run as its sequence. */
    void write(OutputStream out, SpilledPart part) throws IOException {
        Kinds kinds = new Kinds();
        part.codec.schemas.forEach(kinds::numberOf);
        StoredStatePart.write(
                out,
                header(kinds, Map.of(), List.of()),
                part.run.end(),
                number -> {
                    WindowEntry<HeldRecord> record = part.run.entry(number);
                    return new StoredStatePart.Entry(
                            number,
                            numberOf(record.side()),
                            record.time,
                            record.position(),
                            0,
                            part.codec.numberOf(record.item()),
                            record.item().packed());
                },
                Stream.empty());
    }

    private <R> void write(
            OutputStream out,
            List<R> records,
            Map<Long, Integer> flags,
            List<SpilledPart> spilled,
            Function<R, HeldRecord> itemOf,
            BiFunction<R, Integer, StoredStatePart.Entry> entryOf)
            throws IOException {
        Kinds kinds = new Kinds();
        records.forEach(record -> kinds.numberOf(itemOf.apply(record).schemaUse()));
        StoredStatePart.write(
                out,
                header(kinds, flags, spilled),
                records.size(),
                index -> {
                    R record = records.get(index);
                    return entryOf.apply(
                            record, kinds.numberOf(itemOf.apply(record).schemaUse()));
                },
                spilled.stream().flatMap(SpilledPart::takeNewFlags));
    }

    private StoredStatePart.Header header(Kinds kinds, Map<Long, Integer> flags, List<SpilledPart> spilled) {
        List<SavedTime.OfSide> sides = List.of(time.left(), time.right());
        List<Integer> latest = Stream.of(Side.values())
                .map(latestSchemas::get)
                .map(schema -> schema == null ? -1 : kinds.numberOf(schema))
                .toList();
        return new StoredStatePart.Header(
                time.watermark(),
                sides.stream().map(SavedTime.OfSide::newest).toList(),
                expiryCutoffs,
                latest,
                List.copyOf(kinds.schemas.keySet()),
                flags,
                sides.stream().map(SavedTime.OfSide::unconfirmed).toList(),
                sides.stream().map(side -> ends(side.forgotten())).toList(),
                time.disorder(),
                offsets,
                spilled.stream()
                        .filter(part -> part.run.start() > 0)
                        .collect(Collectors.toMap(part -> part.number, part -> part.run.start())),
                kinds.inOrder);
    }

    /** Numbers the schemas of one FlowFile, and their uses. */
    private static final class Kinds {
        final Map<SchemaDefinition, Integer> schemas = new LinkedHashMap<>();
        final List<StoredStatePart.Kind> inOrder = new ArrayList<>();
        private final Map<SharedSchemas.Use, Integer> numbers = new HashMap<>();

        int numberOf(PackedSchema schema) {
            return schemas.computeIfAbsent(schema.definition(), unused -> schemas.size());
        }

        int numberOf(SharedSchemas.Use use) {
            return numbers.computeIfAbsent(use, unused -> {
                inOrder.add(new StoredStatePart.Kind(numberOf(use.schema()), use.group()));
                return inOrder.size() - 1;
            });
        }
    }

    /** Whether there is something to store even if the windows are empty. */
    boolean hasStateWithoutRecords() {
        return !offsets.isEmpty()
                || !time.left().forgotten().isEmpty()
                || !time.right().forgotten().isEmpty();
    }

    static int numberOf(Side side) {
        return side == Side.LEFT ? 0 : 1;
    }

    private static List<Long> ends(List<Interval> times) {
        return times.stream().flatMap(run -> Stream.of(run.from(), run.to())).toList();
    }
}
