package io.mwjoin.windowjoin.input;

import io.mwjoin.format.PackedSchema;
import io.mwjoin.record.BadContentException;
import io.mwjoin.stored.SchemaDefinition;
import io.mwjoin.value.Names;
import io.mwjoin.windowjoin.batch.Batch;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;

/** One side of a batch, fragment after fragment. A fault in any of them is thrown as a {@link BadContentException} that names it. */
public final class BatchInput implements AutoCloseable {
    public final Side side;
    private final WindowJoinTrigger trigger;
    private final List<FlowFile> flowFiles;

    /** It stays open from {@link #schemas} on, because opening a FlowFile can mean reading all of it. */
    private final ArrivalReader first;

    public BatchInput(WindowJoinTrigger trigger, Batch batch, Side side) {
        this.side = side;
        this.trigger = trigger;
        this.flowFiles = batch.of(side);
        this.first = new ArrivalReader(trigger, side, flowFiles.getFirst());
    }

    /** The different schemas of the fragments that have any records or columns. */
    public List<PackedSchema> schemas() {
        Map<SchemaDefinition, PackedSchema> schemas = new LinkedHashMap<>();
        read(false, reader -> Optional.ofNullable(reader.schema())
                .ifPresent(schema -> schemas.putIfAbsent(schema.definition(), schema)));
        return List.copyOf(schemas.values());
    }

    /** Returns the number of records. */
    public long forEach(Consumer<Arrival<HeldRecord>> action) {
        long[] records = {0};
        read(true, reader -> {
            for (Arrival<HeldRecord> arrival = reader.next(); arrival != null; arrival = reader.next()) {
                action.accept(arrival);
                records[0]++;
            }
        });
        return records[0];
    }

    private void read(boolean lastTime, Consumer<ArrivalReader> action) {
        for (int index = 0; index < flowFiles.size(); index++) {
            ArrivalReader reader = index == 0 ? first : new ArrivalReader(trigger, side, flowFiles.get(index));
            try {
                action.accept(reader);
            } catch (BadContentException e) {
                throw new BadContentException(
                        "The batch has failed at %s, on the %s side. %s"
                                .formatted(
                                        Names.quote(String.valueOf(
                                                flowFiles.get(index).getAttribute(CoreAttributes.FILENAME.key()))),
                                        trigger.configuration().names().of(side),
                                        e.getMessage()),
                        e);
            } finally {
                if (index > 0 || lastTime) {
                    reader.close();
                }
            }
        }
    }

    @Override
    public void close() {
        first.close();
    }
}
