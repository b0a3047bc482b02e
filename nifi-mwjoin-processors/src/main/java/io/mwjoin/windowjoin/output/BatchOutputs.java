package io.mwjoin.windowjoin.output;

import io.mwjoin.format.JoinedRecord;
import io.mwjoin.format.OutputFactory;
import io.mwjoin.format.OutputFormat;
import io.mwjoin.format.PackedSchema;
import io.mwjoin.format.RawRecord;
import io.mwjoin.format.RecordOutput;
import io.mwjoin.format.SchemaAttributes;
import io.mwjoin.nifi.ContentFaults;
import io.mwjoin.nifi.Routing;
import io.mwjoin.record.BadContentException;
import io.mwjoin.stored.SchemaDefinition;
import io.mwjoin.windowjoin.batch.Batch;
import io.mwjoin.windowjoin.batch.Fragments;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.time.Lateness;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * One batch's outputs, each a child of its side's first FlowFile. A result that cannot be written fails the batch. That is not
 * thrown at once, because the join has to finish its step.
 */
public final class BatchOutputs extends ResultRouter {
    private static final int MAX_OUTPUTS = 100;
    private static final String WRITING = "The Record Writer cannot write the result";

    /** {@code side} is null for pairs. Fragments share an output if they have the same columns. */
    private record Key(@Nullable Side side, String left, String right) {}

    private final Batch batch;
    private final Map<Side, List<PackedSchema>> schemas = new EnumMap<>(Side.class);
    private final Map<Key, RecordOutput> outputs = new LinkedHashMap<>();

    /** By side, or null, and the schemas themselves, which are quicker to compare. */
    private final Map<List<@Nullable Object>, RecordOutput> bySchemas = new HashMap<>();

    private @Nullable BadContentException failure;
    private boolean discarded;

    public BatchOutputs(WindowJoinTrigger trigger, Batch batch) {
        super(trigger);
        this.batch = batch;
    }

    public void begin(List<PackedSchema> left, List<PackedSchema> right) {
        schemas.put(Side.LEFT, left);
        schemas.put(Side.RIGHT, right);
    }

    private List<PackedSchema> schemasOf(Side side) {
        return schemas.getOrDefault(side, List.of());
    }

    private @Nullable PackedSchema firstOf(Side side) {
        return schemasOf(side).isEmpty() ? null : schemasOf(side).getFirst();
    }

    @Override
    @Nullable
    PackedSchema schemaOfMissing(Side side) {
        return firstOf(side);
    }

    @Override
    void writePair(
            @Nullable PackedSchema left,
            @Nullable PackedSchema right,
            HeldRecord either,
            boolean afterTimeout,
            JoinedRecord pair) {
        write(null, left, right, pair);
    }

    @Override
    void writeUnmatched(Side side, HeldRecord item) {
        write(side, item.schema(), null, JoinedRecord.unchanged(RawRecord.of(item.packed())));
    }

    @Override
    public void late(Arrival<HeldRecord> arrival, Lateness lateness) {
        throw new IllegalStateException("A batch has no times");
    }

    @Override
    public void shed(Side side, HeldRecord item) {
        throw new IllegalStateException("A batch sheds nothing");
    }

    private void write(
            @Nullable Side side, @Nullable PackedSchema first, @Nullable PackedSchema second, JoinedRecord result) {
        trigger.stopSignal().wroteRecord();
        try {
            if (failure == null && !discarded) {
                ContentFaults.guardAction(() -> WRITING, () -> {
                    RecordOutput output = outputOf(side, first, second);
                    output.write(result, output.count() + 1L, ResultOutput.heapBytes(result));
                });
            }
        } catch (BadContentException e) {
            failure = e;
        }
    }

    public void throwIfFailed() {
        if (failure != null) {
            throw failure;
        }
    }

    private RecordOutput outputOf(@Nullable Side side, @Nullable PackedSchema first, @Nullable PackedSchema second)
            throws IOException, SchemaNotFoundException {
        List<@Nullable Object> identity = Arrays.asList(side, first, second);
        RecordOutput output = bySchemas.get(identity);
        if (output == null) {
            Key key = new Key(side, columnsOf(first), columnsOf(second));
            output = outputs.containsKey(key) ? Objects.requireNonNull(outputs.get(key)) : open(side, first, second);
            outputs.put(key, output);
            if (bySchemas.size() == MAX_OUTPUTS * MAX_OUTPUTS) {
                bySchemas.clear();
            }
            bySchemas.put(identity, output);
        }
        return output;
    }

    /** A JSON record has its own names. */
    private static String columnsOf(@Nullable PackedSchema schema) {
        SchemaDefinition definition = schema == null ? null : schema.definition();
        return definition == null
                ? ""
                : definition.format() + (definition.format().equals(SchemaDefinition.JSON) ? "" : definition.text());
    }

    private RecordOutput open(@Nullable Side side, @Nullable PackedSchema first, @Nullable PackedSchema second)
            throws IOException, SchemaNotFoundException {
        if (outputs.size() == MAX_OUTPUTS) {
            throw new BadContentException(
                    "Its fragments have so many different schemas that they would give more than %d outputs. Give the reader a schema, or merge the fragments first."
                            .formatted(MAX_OUTPUTS));
        }
        PackedSchema style = Objects.requireNonNull(first != null ? first : second);
        OutputFormat format = side != null
                ? trigger.format().unchanged(style)
                : trigger.format()
                        .pairs(trigger.configuration().pairsOf(first, second, style, own -> schemasOf(own).stream()));
        FlowFile parent = batch.of(Objects.requireNonNullElse(side, Side.LEFT)).getFirst();
        RecordOutput output = format.open(new OutputFactory(trigger.session(), parent, trigger.log()));
        Set<String> outdated = outdatedAttributes();
        outdated.addAll(side != null ? Set.of() : SchemaAttributes.outdated(parent.getAttributes(), format));
        return output.without(outdated);
    }

    private static Set<String> outdatedAttributes() {
        Set<String> outdated = new HashSet<>(Fragments.ATTRIBUTES);
        outdated.add(WindowJoinRoutes.PARTITION);
        return outdated;
    }

    /** Transfers all outputs, or none. There is one for success even if it has no record. */
    public void transfer(WindowJoinOutputs counts) {
        throwIfFailed();
        Map<Key, FlowFile> finished = new LinkedHashMap<>();
        ContentFaults.guardAction(() -> WRITING, () -> {
            if (successes() == 0 && (firstOf(Side.LEFT) != null || firstOf(Side.RIGHT) != null)) {
                outputOf(null, firstOf(Side.LEFT), firstOf(Side.RIGHT));
            }
            for (Map.Entry<Key, RecordOutput> output : outputs.entrySet()) {
                finished.put(output.getKey(), output.getValue().finish(Map.of()));
            }
        });
        ProcessSession session = trigger.session();
        if (outputs.isEmpty()) {
            FlowFile empty =
                    session.removeAllAttributes(session.clone(batch.left().getFirst()), outdatedAttributes());
            session.transfer(
                    session.putAttribute(Routing.withoutOutdatedAttributes(session, empty), Routing.RECORD_COUNT, "0"),
                    WindowJoinRoutes.SUCCESS);
        } else if (successes() > 1) {
            trigger.bulletins()
                    .warn(
                            "The fragments of a batch have different columns, so it gives several FlowFiles of the same name. Give them the same header, or the reader a schema.");
        }
        finished.forEach((key, flowFile) -> {
            Relationship relationship = key.side == null ? WindowJoinRoutes.SUCCESS : WindowJoinRoutes.UNMATCHED;
            session.getProvenanceReporter().join(key.side == null ? batch.flowFiles() : batch.of(key.side), flowFile);
            session.transfer(
                    key.side == null
                            ? flowFile
                            : session.putAttribute(flowFile, WindowJoinRoutes.SIDE, key.side.label()),
                    relationship);
            counts.count(relationship, Objects.requireNonNull(outputs.get(key)).count());
        });
        counts.countPairs(pairs);
    }

    private long successes() {
        return outputs.keySet().stream().filter(key -> key.side == null).count();
    }

    /** Drops what has been written, and all later results. */
    public void discard() {
        discarded = true;
        outputs.values().forEach(RecordOutput::discard);
        outputs.clear();
    }

    public void release() {
        outputs.values().forEach(RecordOutput::release);
    }
}
