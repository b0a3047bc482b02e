package io.mwjoin.windowjoin.input;

import io.mwjoin.nifi.Queues;
import io.mwjoin.record.BadContentException;
import io.mwjoin.value.Names;
import io.mwjoin.windowjoin.config.WindowJoinConfiguration;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.plan.SideNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.jspecify.annotations.Nullable;

/**
 * The queued inputs, by side, up to the {@link FlushBarrier}. They are held in a session of their own, whose rollback
 * puts those that were not used back in their places. In a long queue NiFi would swap those out behind later ones, so
 * then they are held until the next trigger.
 */
public final class QueuedInputs {
    private static final int MAX_FLOWFILES_PER_SIDE = 5_000;

    /** A batch's FlowFiles can be anywhere in the queues, so more of them are looked at. */
    private static final int MAX_FLOWFILES_OF_BATCHES = 50_000;

    /** At its default swap threshold, NiFi keeps the order of a queue up to this size when FlowFiles are put back. */
    private static final int SWAP_FREE_QUEUE_SIZE = 10_000;

    /** NiFi finds a session that it has to terminate only while its factory is referenced. */
    private final ProcessSessionFactory sessions;

    private final Set<Side> cutShort = EnumSet.noneOf(Side.class);
    private final ProcessSession holder;
    private final WindowJoinConfiguration configuration;
    private final Map<Side, List<FlowFile>> bySide =
            Map.of(Side.LEFT, new ArrayList<>(), Side.RIGHT, new ArrayList<>());

    /** Held, but not given out in this trigger. */
    private final List<FlowFile> deferred = new ArrayList<>();

    private final FlushBarrier barrier = new FlushBarrier();

    /** The marker, if it has no side or no content. One that has both is among its side's FlowFiles. */
    private @Nullable FlowFile bareMarker;

    /** The FlowFiles that have to go to failure, each with the cause. */
    private final Map<FlowFile, String> refused = new LinkedHashMap<>();

    /** The {@code window} FlowFiles, by their ids. They stay queued. */
    private final Map<Long, FlowFile> onLoop = new HashMap<>();

    private QueuePosition limit = QueuePosition.LAST;

    /** The held inputs that are partly joined, each with the number of its records that are. */
    private final Map<FlowFile, Long> offsets = new HashMap<>();

    public QueuedInputs(ProcessSessionFactory sessions, WindowJoinConfiguration configuration) {
        this.sessions = sessions;
        this.holder = sessions.createSession();
        this.configuration = configuration;
    }

    /** Takes the input that was queued up to this position. A marker is noticed beyond it too. */
    public void fill(QueuePosition until) {
        limit = until;
        refused.clear();
        onLoop.clear();
        barrier.lower();
        QueuePosition known;
        // A marker can turn up after FlowFiles that it holds back, and those may have crowded earlier ones out. So the
        // sorting repeats until the barrier stays.
        do {
            known = barrier.position();
            cutShort.clear();
            sortHeldAgain();
            Queues.takeAll(holder, flowFile -> {
                if (flowFile.getAttribute(WindowJoinRoutes.FORMAT) != null) {
                    onLoop.put(flowFile.getId(), flowFile);
                    return false;
                }
                return accept(flowFile);
            });
        } while (!Objects.equals(known, barrier.position()));
        bySide.forEach((side, flowFiles) -> {
            boolean byEntry = configuration.input(side).paths().time() == null;
            flowFiles.sort(Comparator.comparing((FlowFile flowFile) -> !isPartlyJoined(flowFile))
                    .thenComparingLong(flowFile -> byEntry ? flowFile.getEntryDate() : 0));
        });
    }

    private void sortHeldAgain() {
        List<FlowFile> held = Stream.of(
                        of(Side.LEFT).stream(),
                        of(Side.RIGHT).stream(),
                        Stream.ofNullable(bareMarker),
                        deferred.stream())
                .flatMap(Function.identity())
                .toList();
        bySide.values().forEach(List::clear);
        bareMarker = null;
        deferred.clear();
        for (FlowFile flowFile : held) {
            if (!accept(flowFile)) {
                deferred.add(flowFile);
            }
        }
    }

    private boolean accept(FlowFile flowFile) {
        if (barrier.holdsBack(flowFile, isPartlyJoined(flowFile))) {
            return false;
        }
        try {
            boolean marker =
                    flowFile.getAttribute(WindowJoinRoutes.FLUSH_POSITION) != null || configuration.flushes(flowFile);
            String name = configuration.sideName(flowFile);
            Side side = configuration.names().sideOf(name);
            if (marker) {
                barrier.raiseAt(flowFile);
            }
            if (!isPartlyJoined(flowFile) && QueuePosition.of(flowFile).isAfter(limit)) {
                return false;
            }
            if (marker && (side == null || flowFile.getSize() == 0)) {
                Stream.ofNullable(bareMarker).forEach(deferred::add);
                bareMarker = flowFile;
                return true;
            }
            configuration.groups().of(flowFile);
            return side == null ? refuse(flowFile, noSide(name, configuration.names())) : acceptFor(side, flowFile);
        } catch (BadContentException e) {
            return refuse(flowFile, String.valueOf(e.getMessage()));
        }
    }

    private boolean acceptFor(Side side, FlowFile flowFile) {
        if (of(side).size() < (configuration.isBatch() ? MAX_FLOWFILES_OF_BATCHES : MAX_FLOWFILES_PER_SIDE)
                || isPartlyJoined(flowFile)) {
            return of(side).add(flowFile);
        }
        cutShort.add(side);
        return false;
    }

    private boolean isPartlyJoined(FlowFile flowFile) {
        return offsets.containsKey(flowFile) || InputFlowFile.isPartlyJoined(flowFile);
    }

    private boolean refuse(FlowFile flowFile, String reason) {
        return refused.size() < MAX_FLOWFILES_PER_SIDE && refused.put(flowFile, reason) == null;
    }

    /** The message for a FlowFile for which Stream Side gives this name. */
    static String noSide(String name, SideNames names) {
        return "Stream Side gives " + Names.quote(name)
                + " for this FlowFile, but has to give " + names.left() + " or " + names.right()
                + ". Set the attribute that it reads, by default "
                + WindowJoinRoutes.SIDE + ".";
    }

    private List<FlowFile> of(Side side) {
        return Objects.requireNonNull(bySide.get(side));
    }

    /** The side's FlowFile that is to be joined next, if it has one. */
    @Nullable
    public FlowFile peek(Side side) {
        return of(side).isEmpty() ? null : of(side).getFirst();
    }

    /** The side's FlowFiles that have not been taken. */
    public List<FlowFile> all(Side side) {
        return Collections.unmodifiableList(of(side));
    }

    /** Moves these of them into the session. */
    public void take(List<FlowFile> flowFiles, ProcessSession user) {
        Set<FlowFile> taken = new HashSet<>(flowFiles);
        bySide.values().forEach(own -> own.removeIf(taken::contains));
        flowFiles.forEach(flowFile -> handOver(flowFile, user));
    }

    /** Moves the side's next FlowFile, if it has one, into the session. */
    @Nullable
    public FlowFile take(Side side, ProcessSession user) {
        FlowFile next = peek(side);
        if (next != null) {
            handOver(of(side).removeFirst(), user);
        }
        return next;
    }

    /** Moves the FlowFiles that cannot be given a side into the session, and gives each with the cause. */
    public void takeRefused(ProcessSession user, BiConsumer<FlowFile, String> sink) {
        refused.forEach((flowFile, error) -> {
            handOver(flowFile, user);
            sink.accept(flowFile, error);
        });
    }

    /** The queued {@code window} FlowFiles. */
    public Collection<FlowFile> onLoop() {
        return Collections.unmodifiableCollection(onLoop.values());
    }

    /** Refuses the inputs that were queued up to this position, or are partly joined. Returns whether there were any. */
    public boolean refuseUpTo(QueuePosition position, String reason) {
        int before = refused.size();
        bySide.values()
                .forEach(flowFiles -> flowFiles.removeIf(flowFile ->
                        (isPartlyJoined(flowFile) || !QueuePosition.of(flowFile).isAfter(position))
                                && refuse(flowFile, reason)));
        return refused.size() > before;
    }

    public boolean hasMarker() {
        return marker() != null;
    }

    /** The earliest FlowFile that asks for a flush. */
    @Nullable
    public FlowFile marker() {
        return barrier.marker();
    }

    public boolean isMarker(FlowFile flowFile) {
        return barrier.isMarker(flowFile);
    }

    /** The marker, if it has been taken, and has no side or no content. */
    @Nullable
    public FlowFile bareMarker() {
        return bareMarker;
    }

    /** Moves that marker into the session, if there is one. */
    @Nullable
    public FlowFile takeBareMarker(ProcessSession user) {
        FlowFile marker = bareMarker;
        bareMarker = null;
        if (marker != null) {
            handOver(marker, user);
        }
        return marker;
    }

    private void handOver(FlowFile flowFile, ProcessSession user) {
        offsets.remove(flowFile);
        holder.migrate(user, List.of(flowFile));
    }

    /** Holds an input again that has records left. */
    void takeBack(Side side, FlowFile flowFile, ProcessSession user, long offset) {
        user.migrate(holder, List.of(flowFile));
        of(side).addFirst(flowFile);
        offsets.put(flowFile, offset);
    }

    /**
     * Queues the partly joined inputs with their offsets as attributes, which go with them to another node and outlast
     * the windows. Call it only when those offsets have been committed.
     */
    public void saveOffsets() {
        if (!offsets.isEmpty()) {
            ProcessSession session = sessions.createSession();
            Map.copyOf(offsets).forEach((flowFile, offset) -> {
                handOver(flowFile, session);
                Map<String, String> attributes = new HashMap<>(Map.of(WindowJoinRoutes.OFFSET, offset.toString()));
                if (isMarker(flowFile)) {
                    attributes.put(
                            WindowJoinRoutes.FLUSH_POSITION,
                            QueuePosition.of(flowFile).text());
                }
                session.transfer(session.putAllAttributes(flowFile, attributes));
            });
            session.commitAsync();
        }
    }

    public boolean isCutShort(Side side) {
        return cutShort.contains(side);
    }

    public boolean queuesAreLong() {
        return holder.getQueueSize().getObjectCount() > SWAP_FREE_QUEUE_SIZE;
    }

    public void putBack() {
        holder.rollback();
    }
}
