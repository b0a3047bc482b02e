package io.mwjoin.windowjoin.exchange;

import io.mwjoin.clock.TimeService;
import io.mwjoin.windowjoin.entry.Side;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the pieces of this node's partitions together into rounds again, so that their records are joined in the order in
 * which they were read. A channel is <em>awaited</em> while a piece that is known to have been sent has not come.
 */
public final class Inbox {
    /** Later rounds wait this long for an awaited channel. Going ahead could fill the memory, and make its records late. */
    private static final Duration MAX_WAIT = Duration.ofSeconds(10);

    /** Under steady traffic some piece is always on its way, so only one that takes longer than this holds reports back. */
    private static final Duration USUAL_DELAY = Duration.ofSeconds(2);

    private final OwnedPartitions owned;
    private final WaitTimers<String> unfinished;
    private final WaitTimers<String> waits;

    /** For each channel its rounds by their ends, and for each round its pieces by their partitions. */
    private final Map<String, NavigableMap<Long, Map<Integer, Piece>>> rounds = new TreeMap<>();

    /** For each channel, the time of the round that was taken last. */
    private final Map<String, Long> times = new HashMap<>();

    private Map<String, List<Long>> announced = Map.of();

    public Inbox(OwnedPartitions owned, TimeService time) {
        this.owned = owned;
        this.waits = new WaitTimers<>(time);
        this.unfinished = new WaitTimers<>(time);
    }

    public void refill(LoopContents contents, ClusterState cluster) {
        announced = cluster.channels();
        rounds.clear();
        announced.keySet().forEach(channel -> rounds.put(channel, new TreeMap<>()));
        owned.queued(contents).stream()
                .flatMap(queued -> queued.pieces().stream())
                .filter(piece -> !owned.hasJoined(piece))
                .forEach(piece -> rounds.computeIfAbsent(piece.channel(), unused -> new TreeMap<>())
                        .computeIfAbsent(piece.end(), unused -> new TreeMap<>())
                        .put(piece.partition(), piece));
        times.keySet().retainAll(rounds.keySet());
        waits.track(rounds.keySet().stream().filter(this::isAwaited).toList());
        unfinished.track(rounds.keySet().stream().filter(this::isUnfinished).toList());
    }

    /**
     * Takes the pieces of the side's earliest round, or with a null side those of held records. Empty if there is none,
     * or an earlier one is expected. The round before has to be joined.
     */
    public List<Piece> take(@Nullable Side side) {
        Optional<String> earliest = channelsOf(side)
                .filter(channel -> isReady(channel) || isExpected(channel))
                .min(Comparator.comparingLong(this::timeOf).thenComparing(channel -> !isReady(channel)));
        if (earliest.isEmpty() || !isReady(earliest.get())) {
            return List.of();
        }
        String channel = earliest.get();
        times.put(channel, timeOf(channel));
        waits.end(channel);
        unfinished.end(channel);
        return List.copyOf(Objects.requireNonNull(rounds.get(channel))
                .pollFirstEntry()
                .getValue()
                .values());
    }

    /** Whether the join should wait for a round of this side. */
    public boolean expects(Side side) {
        return channelsOf(side).anyMatch(this::isExpected);
    }

    /** The sides that have records which are not taken yet, here or on their way. */
    public Set<Side> unfinishedSides() {
        return sidesOf(this::isUnfinished);
    }

    /** Those of them whose records are delayed for longer than is usual. */
    public Set<Side> delayedSides() {
        return sidesOf(channel -> unfinished.hasLasted(channel, USUAL_DELAY));
    }

    private Set<Side> sidesOf(Predicate<String> such) {
        return Stream.of(Side.values())
                .filter(side ->
                        Stream.concat(channelsOf(side), channelsOf(null)).anyMatch(such))
                .collect(Collectors.toSet());
    }

    private boolean isUnfinished(String channel) {
        return !next(channel).isEmpty() || isAwaited(channel);
    }

    /** The sides that have more than this many bytes ready to be taken. */
    public Set<Side> sidesBeyond(long bytes) {
        return Stream.of(Side.values())
                .filter(side -> channelsOf(side)
                                .filter(this::isReady)
                                .flatMap(channel -> Objects.requireNonNull(rounds.get(channel)).values().stream())
                                .flatMap(round -> round.values().stream())
                                .mapToLong(piece -> piece.flowFile().getSize())
                                .sum()
                        > bytes)
                .collect(Collectors.toSet());
    }

    boolean hasGivenUpWaiting() {
        return !waits.thatHaveLasted(MAX_WAIT).isEmpty();
    }

    private Stream<String> channelsOf(@Nullable Side side) {
        return rounds.keySet().stream().filter(channel -> Piece.sideOf(channel) == side);
    }

    private Map<Integer, Piece> next(String channel) {
        NavigableMap<Long, Map<Integer, Piece>> queued = Objects.requireNonNull(rounds.get(channel));
        return queued.isEmpty() ? Map.of() : queued.firstEntry().getValue();
    }

    private long timeOf(String channel) {
        return next(channel).values().stream()
                .findAny()
                .map(Piece::time)
                .orElseGet(() -> times.getOrDefault(channel, Long.MIN_VALUE));
    }

    private boolean isReady(String channel) {
        return !next(channel).isEmpty() && !isAwaited(channel);
    }

    private boolean isExpected(String channel) {
        return isAwaited(channel) && !waits.hasLasted(channel, MAX_WAIT);
    }

    private boolean isAwaited(String channel) {
        Map<Integer, Piece> round = next(channel);
        List<Long> ends = round.values().stream()
                .findAny()
                .map(Piece::ends)
                .orElseGet(() -> announced.getOrDefault(channel, List.of()));
        return owned.numbers().stream().filter(number -> number < ends.size()).anyMatch(number -> {
            Piece piece = round.get(number);
            return owned.get(number).position(channel) < (piece == null ? ends.get(number) : piece.after());
        });
    }
}
