package io.mwjoin.windowjoin.output;

import io.mwjoin.format.JoinedRecord;
import io.mwjoin.format.OutputFormat;
import io.mwjoin.format.PackedSchema;
import io.mwjoin.format.RawRecord;
import io.mwjoin.nifi.Routing;
import io.mwjoin.value.Names;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.time.Lateness;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.jspecify.annotations.Nullable;

/** One trigger's outputs: a FlowFile for each relationship, side, group and schema that gets records. */
public final class WindowJoinOutputs extends ResultRouter {
    private static final int MAX_OPEN_OUTPUTS = 100;

    /**
     * What tells outputs apart. Pairs have two schemas, either of which may be unknown. Unchanged records have a side,
     * and only the first schema.
     */
    private record OutputKey(
            Relationship relationship,
            @Nullable Side side,
            boolean afterTimeout,
            Map<String, String> group,
            @Nullable PackedSchema first,
            @Nullable PackedSchema second) {
        static OutputKey ofPair(
                @Nullable PackedSchema left, @Nullable PackedSchema right, HeldRecord either, boolean afterTimeout) {
            return new OutputKey(
                    WindowJoinRoutes.SUCCESS,
                    null,
                    afterTimeout,
                    either.group(),
                    left == null ? null : left.forOutput(),
                    right == null ? null : right.forOutput());
        }

        static OutputKey ofUnchanged(Relationship relationship, Side side, HeldRecord item) {
            return new OutputKey(
                    relationship, side, false, item.group(), item.schema().forOutput(), null);
        }
    }

    private static final class OpenOutput {
        final DeferredOutput output;
        final Map<String, String> attributes;
        long maxLateness;

        OpenOutput(DeferredOutput output, Map<String, String> attributes) {
            this.output = output;
            this.attributes = attributes;
        }
    }

    private record Finished(FlowFile flowFile, Relationship relationship, Map<String, String> group) {}

    private final TimeIncidents incidents;
    private final Map<String, Long> counts = new TreeMap<>();

    private final LinkedHashMap<OutputKey, OpenOutput> open = new LinkedHashMap<>(16, 0.75f, true);
    private final List<Finished> finished = new ArrayList<>();

    /** A record can be in many pairs that fail, but goes to failure once in a trigger. */
    private final Set<byte[]> failedRecords = Collections.newSetFromMap(new WeakHashMap<>());

    private long keptBytes;
    private int openStreams;

    public WindowJoinOutputs(WindowJoinTrigger trigger) {
        super(trigger);
        this.incidents = new TimeIncidents(
                trigger.configuration().engineSettings(),
                trigger.configuration().memory().budget());
    }

    public TimeIncidents incidents() {
        return incidents;
    }

    /** The records that were written, by the name of their relationship. */
    public Map<String, Long> counts() {
        return Map.copyOf(counts);
    }

    @Override
    @Nullable
    PackedSchema schemaOfMissing(Side side) {
        return trigger.state().latestSchema(side);
    }

    @Override
    void writePair(
            @Nullable PackedSchema left,
            @Nullable PackedSchema right,
            HeldRecord either,
            boolean afterTimeout,
            JoinedRecord pair) {
        write(target(OutputKey.ofPair(left, right, either, afterTimeout)), pair);
    }

    @Override
    void writeUnmatched(Side side, HeldRecord item) {
        unchanged(WindowJoinRoutes.UNMATCHED, side, item);
    }

    @Override
    public void late(Arrival<HeldRecord> arrival, Lateness lateness) {
        HeldRecord item = arrival.item();
        OpenOutput target = target(OutputKey.ofUnchanged(WindowJoinRoutes.LATE, arrival.side(), item));
        target.maxLateness = Math.max(target.maxLateness, lateness.micros());
        write(target, JoinedRecord.unchanged(RawRecord.of(item.packed())));
        incidents.late(arrival.side(), arrival.time(), lateness);
    }

    @Override
    public void shed(Side side, HeldRecord item) {
        unchanged(WindowJoinRoutes.SHED, side, item);
    }

    @Override
    public void wild(Side side, long time, long sideTime) {
        incidents.wild(side, time, sideTime);
    }

    @Override
    public void forgotten(Side side) {
        incidents.forgotten();
    }

    /** Sends a stored record that cannot be restored to failure. */
    public void failed(Side side, HeldRecord item, String error) {
        fail(side, item.group(), item.schema().forOutput(), item.packed(), error);
    }

    /** Does nothing for the missing side of an outer join's result. */
    private void fail(
            Side side,
            Map<String, String> group,
            @Nullable PackedSchema schema,
            @Nullable Object record,
            String error) {
        if (record instanceof byte[] packed && failedRecords.add(packed)) {
            OpenOutput target = target(new OutputKey(WindowJoinRoutes.FAILURE, side, false, group, schema, null));
            target.attributes.put(Routing.ERROR, error);
            write(target, JoinedRecord.unchanged(RawRecord.of(packed)));
        }
    }

    private void unchanged(Relationship relationship, Side side, HeldRecord item) {
        write(
                target(OutputKey.ofUnchanged(relationship, side, item)),
                JoinedRecord.unchanged(RawRecord.of(item.packed())));
    }

    /** Open outputs keep their results, so the eldest are completed when memory is short. */
    private void write(OpenOutput target, JoinedRecord result) {
        account(target, -1);
        target.output.write(result);
        account(target, 1);
        long limit =
                trigger.configuration().memory().outputs(trigger.state().join().bytes());
        while (keptBytes > limit || openStreams > MAX_OPEN_OUTPUTS) {
            finishEldest();
        }
    }

    private void account(OpenOutput target, int sign) {
        keptBytes += sign * target.output.bytes();
        openStreams += target.output.isOpen() ? sign : 0;
    }

    private OpenOutput target(OutputKey key) {
        OpenOutput target = open.get(key);
        if (target == null) {
            OutputFormat format = formatOf(key);
            target = new OpenOutput(
                    new DeferredOutput(() -> new ResultOutput(trigger.outputs(), format, trigger.stopSignal())),
                    attributes(key));
            account(target, 1);
            open.put(key, target);
        }
        return target;
    }

    private OutputFormat formatOf(OutputKey key) {
        if (key.side != null) {
            return trigger.format().unchanged(Objects.requireNonNull(key.first));
        }

        PackedSchema style = Stream.of(trigger.state().latestSchema(Side.LEFT), key.first, key.second)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
        try {
            return trigger.format()
                    .pairs(trigger.configuration()
                            .pairsOf(
                                    key.first,
                                    key.second,
                                    style,
                                    side -> Stream.ofNullable(side == Side.LEFT ? key.first : key.second)));
        } catch (IOException | SchemaNotFoundException | RuntimeException e) {
            throw ResultOutput.cannotOpen(e);
        }
    }

    private void finishEldest() {
        Map.Entry<OutputKey, OpenOutput> eldest = Objects.requireNonNull(open.firstEntry());
        OutputKey key = eldest.getKey();
        OpenOutput target = eldest.getValue();
        account(target, -1);
        if (key.relationship.equals(WindowJoinRoutes.LATE)) {
            target.attributes.put(WindowJoinRoutes.LATE_BY, Long.toString(Math.ceilDiv(target.maxLateness, 1000)));
        }
        for (ResultOutput.Finished each : target.output.open().finish(target.attributes)) {
            Relationship relationship = each.error() == null ? key.relationship : WindowJoinRoutes.FAILURE;
            finished.add(new Finished(each.flowFile(), relationship, key.group));
            count(relationship, each.records());
            if (each.error() != null) {
                logFailure(Names.counted(each.records(), "result"), each.error());
            }
        }
        open.remove(key);
        if (key.relationship.equals(WindowJoinRoutes.FAILURE)) {
            logFailure("held records", String.valueOf(target.attributes.get(Routing.ERROR)));
        }
        target.output.open().forEachUnwritablePair((pair, error) -> {
            pairs -= pair.values()[0] != null && pair.values()[1] != null ? 1 : 0;
            fail(Side.LEFT, key.group, key.first, pair.values()[0], error);
            fail(Side.RIGHT, key.group, key.second, pair.values()[1], error);
        });
    }

    private void logFailure(String what, String error) {
        trigger.log().error("Sending {} to failure. {}", what, Names.message(error));
    }

    void count(Relationship relationship, long records) {
        counts.merge(relationship.getName(), records, Long::sum);
        Routing.countRecords(trigger.session(), relationship, records);
    }

    void countPairs(long more) {
        pairs += more;
    }

    private static Map<String, String> attributes(OutputKey key) {
        Map<String, String> attributes = new HashMap<>(key.group);
        if (key.side != null) {
            attributes.put(WindowJoinRoutes.SIDE, key.side.label());
        }
        if (key.afterTimeout) {
            attributes.put(WindowJoinRoutes.AFTER_TIMEOUT, "true");
        }
        return attributes;
    }

    /**
     * Completes and transfers all outputs. Provenance links each to this trigger's inputs of its group, but not to those of earlier
     * triggers.
     */
    public void transfer(List<FlowFile> inputs) {
        while (!open.isEmpty()) {
            finishEldest();
        }
        // A piece from another node has no attributes, and may hold records of any group.
        Map<Map<String, String>, List<FlowFile>> byGroup = inputs.stream()
                .collect(Collectors.groupingBy(trigger.configuration().groups()::valuesIn));
        for (Finished output : finished) {
            List<FlowFile> parents = byGroup.getOrDefault(output.group, byGroup.getOrDefault(Map.of(), List.of()));
            if (!parents.isEmpty()) {
                trigger.session().getProvenanceReporter().join(parents, output.flowFile);
            }
            trigger.session().transfer(output.flowFile, output.relationship);
        }
        incidents.count(trigger.session());
        if (pairs > 0) {
            trigger.session().adjustCounter("Pairs", pairs, false);
        }
    }

    public void release() {
        open.values().forEach(each -> each.output.release());
    }
}
