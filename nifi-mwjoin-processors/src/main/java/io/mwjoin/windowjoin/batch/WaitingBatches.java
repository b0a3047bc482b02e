package io.mwjoin.windowjoin.batch;

import io.mwjoin.clock.TimeService;
import io.mwjoin.nifi.Routing;
import io.mwjoin.value.Names;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.plan.Groups;
import io.mwjoin.windowjoin.plan.SideNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.jspecify.annotations.Nullable;

/** Sorts the queued FlowFiles into batches that are ready, that wait, and that have to fail. Owned by whichever thread has the trigger. */
public final class WaitingBatches {
    /** What is to become of the batches that do not go on waiting. {@code failures} has the error for each list of FlowFiles. */
    public record Decisions(List<Batch> ready, Map<List<FlowFile>, String> failures) {}

    /**
     * The partners of FlowFiles that have failed without them. They would otherwise be joined to the next batches.
     *
     * @param cause goes on from "a FlowFile that failed for"
     */
    private record Orphans(Side side, long count, long since, String cause) {}

    private static final String DOUBLED = "waiting together with another";
    private static final String TIMED_OUT = "Batch Timeout";

    private final Map<Map<String, String>, Orphans> orphans = new HashMap<>();
    private final Groups groups;
    private final SideNames names;
    private final Duration timeout;
    private final boolean routed;
    private final TimeService time;
    private final Fragments fragments = new Fragments();

    /** By a FlowFile's id. It starts afresh with the processor, because downtime is no reason to give up. */
    private Map<Long, Long> firstSeen = Map.of();

    private int waiting;

    /** {@code routed} says that batches meet through the loop. */
    public WaitingBatches(Groups groups, SideNames names, Duration timeout, boolean routed, TimeService time) {
        this.groups = groups;
        this.names = names;
        this.timeout = timeout;
        this.routed = routed;
        this.time = time;
    }

    /** The batches that waited at the last look. */
    public int size() {
        return waiting;
    }

    /** While input {@code isHeldBack} by the loop, no batch times out. */
    public Decisions look(Function<Side, List<FlowFile>> queued, boolean isHeldBack) {
        long now = time.nanoTime();
        Map<Long, Long> seen = new HashMap<>();
        Map<Map<String, String>, Batch> batches = new LinkedHashMap<>();
        for (Side side : Side.values()) {
            for (FlowFile flowFile : queued.apply(side)) {
                seen.put(flowFile.getId(), isHeldBack ? now : firstSeen.getOrDefault(flowFile.getId(), now));
                batches.computeIfAbsent(
                                groups.of(flowFile), group -> new Batch(group, new ArrayList<>(), new ArrayList<>()))
                        .of(side)
                        .add(flowFile);
            }
        }
        firstSeen = seen;
        fragments.look(queued);
        orphans.values().removeIf(expected -> now - expected.since >= timeout.toNanos());
        waiting = 0;
        Decisions decisions = new Decisions(new ArrayList<>(), new LinkedHashMap<>());
        batches.values().forEach(batch -> decide(batch, now, decisions));
        return decisions;
    }

    private void decide(Batch batch, long now, Decisions decisions) {
        Optional<Side> doubled = Stream.of(Side.values())
                .filter(side -> isAmbiguous(batch.of(side)))
                .findFirst();
        Optional<String> lack = Stream.of(Side.values())
                .flatMap(side -> lackOf(batch, side).stream())
                .findFirst();
        Orphans expected = expectedBy(batch);
        if (expected != null && lackOf(batch, expected.side).isEmpty()) {
            expect(
                    batch,
                    new Orphans(
                            expected.side,
                            expected.count - setsIn(batch.of(expected.side)),
                            expected.since,
                            expected.cause));
            decisions
                    .failures()
                    .put(
                            batch.of(expected.side),
                            "It may belong to a FlowFile of the %s side%s that failed for %s. Set Group Attributes to attributes that tell the batches apart. Or restart the processor, and send one batch at a time."
                                    .formatted(names.of(expected.side.other()), describe(batch), expected.cause));
        } else if (doubled.isPresent()) {
            long surplus = setsIn(batch.left()) - setsIn(batch.right());
            Side awaited = surplus > 0 ? Side.RIGHT : Side.LEFT;
            expect(
                    batch,
                    new Orphans(
                            awaited,
                            Math.abs(surplus) + (expected != null && expected.side == awaited ? expected.count : 0),
                            now,
                            DOUBLED));
            decisions
                    .failures()
                    .put(
                            batch.flowFiles(),
                            "%d FlowFiles of the %s side wait together%s, and nothing says which belongs to which batch. Set Group Attributes to attributes that tell the batches apart, or send one batch at a time."
                                    .formatted(
                                            batch.of(doubled.get()).size(), names.of(doubled.get()), describe(batch)));
        } else if (lack.isEmpty()) {
            Stream.of(Side.values()).forEach(side -> batch.of(side).sort(Comparator.comparingLong(Fragments::indexOf)));
            decisions.ready().add(batch);
        } else if (batch.flowFiles().stream()
                .anyMatch(flowFile -> now - firstSeen.getOrDefault(flowFile.getId(), now) >= timeout.toNanos())) {
            Stream.of(Side.values())
                    // With Group Attributes, the user has said which files belong together.
                    .filter(side -> batch.of(side).isEmpty() && batch.group().isEmpty())
                    .forEach(side -> expect(batch, new Orphans(side, 1, now, TIMED_OUT)));
            decisions
                    .failures()
                    .put(
                            batch.flowFiles(),
                            "The batch%s was not whole within Batch Timeout: %s. Check that back pressure does not hold the rest back, or raise Batch Timeout.%s"
                                    .formatted(
                                            describe(batch),
                                            lack.get(),
                                            routed ? " " + WindowJoinRoutes.BALANCE_THE_LOOP : ""));
        } else {
            waiting++;
        }
    }

    /** A FlowFile that has timed out and is sent again waits for its partner itself. */
    private @Nullable Orphans expectedBy(Batch batch) {
        return orphans.computeIfPresent(
                batch.group(),
                (group, expected) -> expected.cause.equals(TIMED_OUT)
                                && batch.of(expected.side.other()).stream()
                                        .anyMatch(flowFile -> flowFile.getAttribute(Routing.ERROR) != null)
                        ? null
                        : expected);
    }

    private void expect(Batch batch, Orphans expected) {
        if (expected.count > 0) {
            orphans.put(batch.group(), expected);
        } else {
            orphans.remove(batch.group());
        }
    }

    private static long setsIn(List<FlowFile> side) {
        return side.stream()
                .map(flowFile -> Objects.requireNonNullElse(Fragments.setOf(flowFile), "whole " + flowFile.getId()))
                .distinct()
                .count();
    }

    /** Several FlowFiles of one side have to be different fragments of one set. */
    private static boolean isAmbiguous(List<FlowFile> side) {
        String set = side.isEmpty() ? null : Fragments.setOf(side.getFirst());
        return side.size() > 1
                && (set == null
                        || side.stream().anyMatch(flowFile -> !set.equals(Fragments.setOf(flowFile)))
                        || side.stream()
                                        .mapToLong(Fragments::indexOf)
                                        .distinct()
                                        .count()
                                < side.size());
    }

    private Optional<String> lackOf(Batch batch, Side side) {
        return (batch.of(side).isEmpty()
                        ? Optional.of("has not come")
                        : fragments.lackOf(side, batch.of(side).getFirst()))
                .map(lack -> "the " + names.of(side) + " side " + lack);
    }

    private static String describe(Batch batch) {
        return batch.group().isEmpty() ? "" : " for " + Names.list(batch.group().values());
    }
}
