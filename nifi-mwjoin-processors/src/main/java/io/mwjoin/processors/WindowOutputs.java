package io.mwjoin.processors;

import io.mwjoin.record.BadJoinException;
import io.mwjoin.record.PairShape;
import io.mwjoin.record.WriterTraits;
import io.mwjoin.text.Names;
import io.mwjoin.window.Side;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** One trigger's outputs: a FlowFile for each relationship, side and schema that gets records. */
final class WindowOutputs {
    private static final int MOST_OPEN = 100;

    /** The Record Writer has refused a record, and spoilt its output. */
    static final class Spoilt extends RuntimeException {
        Spoilt(Throwable cause) {
            super(cause);
        }
    }

    /** A pair has two schemas, either of which may be unknown; an unchanged record has a side and the first. */
    private record Kind(
            Relationship relationship,
            @Nullable Side side,
            @Nullable RecordSchema first,
            @Nullable RecordSchema second) {
        /** Schemas are {@link Windows#shared}, and slow to compare. */
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean equals(@Nullable Object other) {
            return other instanceof Kind kind
                    && relationship == kind.relationship
                    && side == kind.side
                    && first == kind.first
                    && second == kind.second;
        }

        @Override
        public int hashCode() {
            return 31 * System.identityHashCode(first) + System.identityHashCode(second);
        }
    }

    private record Open(
            RecordOutput output,
            RecordSchema writerSchema,
            @Nullable PairShape shape,
            Map<String, String> attributes) {}

    private final WindowTrigger trigger;
    private final OutputOpener opener;
    private final boolean wary;
    private final LinkedHashMap<Kind, Open> open = new LinkedHashMap<>(16, 0.75f, true);
    private final List<Map.Entry<FlowFile, Relationship>> finished = new ArrayList<>();

    /** By relationship. */
    final Map<String, Long> counts = new TreeMap<>();

    /** If {@code wary}, each record is tried on a spare writer first, and goes to failure if that refuses it. */
    WindowOutputs(WindowTrigger trigger, WriteBehind.Helpers helpers, boolean wary) {
        this.trigger = trigger;
        this.wary = wary;
        this.opener = new OutputOpener(
                trigger.session(), null, Map.of(), trigger.configuration().writers(), helpers, trigger.log());
    }

    void pair(WindowRecord left, WindowRecord right) {
        pair(
                left.record,
                right.record,
                new Kind(WindowRoutes.SUCCESS, null, left.record.getSchema(), right.record.getSchema()),
                left.bytes + right.bytes);
    }

    void partnerless(Side side, WindowRecord item, @Nullable RecordSchema otherSchema) {
        RecordSchema schema = item.record.getSchema();
        if (!trigger.configuration().joinType().keeps(side)) {
            unchanged(WindowRoutes.UNMATCHED, side, item);
        } else if (side == Side.LEFT) {
            pair(item.record, null, new Kind(WindowRoutes.SUCCESS, null, schema, otherSchema), item.bytes);
        } else {
            pair(null, item.record, new Kind(WindowRoutes.SUCCESS, null, otherSchema, schema), item.bytes);
        }
    }

    void unchanged(Relationship relationship, Side side, WindowRecord item) {
        write(target(new Kind(relationship, side, item.record.getSchema(), null), ""), item.record, item.bytes);
    }

    private void pair(@Nullable Record left, @Nullable Record right, Kind kind, long bytes) {
        Open target = target(kind, "");
        write(target, Objects.requireNonNull(target.shape).pair(left, right), bytes);
    }

    private void write(Open target, Record record, long bytes) {
        trigger.patience().wroteRecord();
        String refusal = wary ? refusal(target.writerSchema, record) : null;
        RecordOutput output = (refusal == null
                        ? target
                        : target(new Kind(WindowRoutes.FAILURE, null, record.getSchema(), null), refusal))
                .output;
        try {
            output.write(record, output.count() + 1, bytes);
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new Spoilt(e);
        }
    }

    private @Nullable String refusal(RecordSchema writerSchema, Record record) {
        try (RecordSetWriter spare =
                opener.writers().createWriter(trigger.log(), writerSchema, OutputStream.nullOutputStream(), Map.of())) {
            spare.write(record);
            return null;
        } catch (IOException | SchemaNotFoundException | RuntimeException | StackOverflowError e) {
            return ContentFaults.describe("The Record Writer cannot write these results, so they are given as JSON", e);
        }
    }

    private Open target(Kind kind, String error) {
        Open target = open.get(kind);
        if (target == null) {
            if (open.size() == MOST_OPEN) {
                finish(Objects.requireNonNull(open.pollFirstEntry()));
            }
            try {
                target = open(kind, error);
            } catch (IOException | SchemaNotFoundException | RuntimeException e) {
                throw new BadJoinException("window", ContentFaults.describe("the Record Writer cannot be opened", e));
            }
            open.put(kind, target);
        }
        return target;
    }

    private Open open(Kind kind, String error) throws IOException, SchemaNotFoundException {
        if (!kind.relationship.equals(WindowRoutes.SUCCESS)) {
            RecordSchema schema = Objects.requireNonNull(kind.first);
            return kind.side == null
                    ? new Open(opener.openStored(schema), schema, null, Map.of(Routes.ERROR, error))
                    : new Open(
                            opener.openUnchanged(schema), schema, null, Map.of(WindowRoutes.SIDE, kind.side.label()));
        }
        WriterTraits traits = trigger.windows().traitsOf(opener.writers(), trigger.log());
        PairShape shape = new PairShape(
                kind.first, kind.second, trigger.configuration().layout().isFlatFor(traits), traits);
        RecordSchema schema = opener.writers().getSchema(Map.of(), shape.schema());
        if (Collections.disjoint(schema.getFieldNames(), shape.schema().getFieldNames())) {
            throw new BadJoinException(
                    "window",
                    "the Record Writer's schema has none of the fields %s. Let it inherit the record's schema, or change Result Layout."
                            .formatted(Names.list(shape.schema().getFieldNames())));
        }
        return new Open(opener.open(schema), schema, shape, Map.of());
    }

    private void finish(Map.Entry<Kind, Open> entry) {
        RecordOutput output = entry.getValue().output;
        Relationship relationship = entry.getKey().relationship;
        if (output.count() == 0) {
            output.discard();
            return;
        }
        try {
            finished.add(Map.entry(output.finish(entry.getValue().attributes), relationship));
        } catch (IOException | RuntimeException e) {
            output.release();
            throw new Spoilt(e);
        }
        counts.merge(relationship.getName(), (long) output.count(), Long::sum);
        Counters.countRecords(trigger.session(), relationship, output.count());
        if (relationship.equals(WindowRoutes.FAILURE)) {
            trigger.log()
                    .error(
                            "{} results go to failure. {}",
                            output.count(),
                            entry.getValue().attributes.get(Routes.ERROR));
        }
    }

    /** Provenance links each output to this trigger's inputs. Older records of the windows came from others. */
    void transfer(List<FlowFile> inputs) {
        while (!open.isEmpty()) {
            finish(Objects.requireNonNull(open.pollFirstEntry()));
        }
        for (Map.Entry<FlowFile, Relationship> output : finished) {
            if (!inputs.isEmpty()) {
                trigger.session().getProvenanceReporter().join(inputs, output.getKey());
            }
            trigger.session().transfer(output.getKey(), output.getValue());
        }
    }

    void release() {
        open.values().forEach(each -> each.output.release());
    }
}
