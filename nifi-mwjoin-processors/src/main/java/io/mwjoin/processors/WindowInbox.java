package io.mwjoin.processors;

import io.mwjoin.text.Names;
import io.mwjoin.window.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;

/**
 * The queued inputs, by side. They are held in a session of their own, whose rollback puts those that were
 * not used back in their places. In a long queue NiFi would swap them out behind later ones, so then
 * they are held on to the next trigger. */
final class WindowInbox {
    private static final int MOST_FLOWFILES_OF_A_SIDE = 5_000;

    /** Each call gives one connection's FlowFiles, and a busy one never runs dry. */
    private static final int MOST_POLLS = 100;

    /** Up to here NiFi takes swapped FlowFiles straight back, at its default swap threshold. */
    private static final int LONGEST_SHORT_QUEUE = 10_000;

    /** NiFi finds a session that it has to terminate only while its factory is referenced. */
    @SuppressWarnings({"unused", "FieldCanBeLocal"})
    private final ProcessSessionFactory sessions;

    private final Set<Side> cutShort = EnumSet.noneOf(Side.class);
    private final ProcessSession holder;
    private final WindowConfiguration configuration;
    private final Map<Side, List<FlowFile>> bySide =
            Map.of(Side.LEFT, new ArrayList<>(), Side.RIGHT, new ArrayList<>());

    /** With the reason. */
    final Map<FlowFile, String> sideless = new LinkedHashMap<>();

    /** The ids of the queued {@code window} FlowFiles that are not these windows' own. */
    final Set<Long> foreignParts = new HashSet<>();

    WindowInbox(ProcessSessionFactory sessions, WindowConfiguration configuration) {
        this.sessions = sessions;
        this.holder = sessions.createSession();
        this.configuration = configuration;
    }

    /** From all connections. */
    static List<FlowFile> takeAll(ProcessSession session, Predicate<FlowFile> wanted) {
        List<FlowFile> taken = new ArrayList<>();
        boolean more = true;
        for (int poll = 0; more && poll < MOST_POLLS; poll++) {
            more = taken.addAll(session.get(flowFile -> wanted.test(flowFile)
                    ? FlowFileFilterResult.ACCEPT_AND_CONTINUE
                    : FlowFileFilterResult.REJECT_AND_CONTINUE));
        }
        return taken;
    }

    void fill(Windows windows) {
        cutShort.clear();
        sideless.clear();
        foreignParts.clear();
        takeAll(holder, flowFile -> {
            if (windows.isForeign(flowFile)) {
                foreignParts.add(flowFile.getId());
            }
            return flowFile.getAttribute(WindowRoutes.FORMAT) == null && accept(flowFile);
        });
        bySide.forEach((side, flowFiles) -> {
            boolean byEntry = configuration.input(side).paths().time() == null;
            flowFiles.sort(Comparator.comparing((FlowFile flowFile) -> !isBegun(flowFile))
                    .thenComparingLong(flowFile -> byEntry ? flowFile.getEntryDate() : 0));
        });
    }

    private boolean accept(FlowFile flowFile) {
        String problem;
        try {
            String name = Objects.requireNonNullElse(
                    configuration.side().evaluateAttributeExpressions(flowFile).getValue(), "");
            for (Side side : Side.values()) {
                if (side.label().equalsIgnoreCase(name.strip())) {
                    if (of(side).size() < MOST_FLOWFILES_OF_A_SIDE || isBegun(flowFile)) {
                        return of(side).add(flowFile);
                    }
                    cutShort.add(side);
                    return false;
                }
            }
            problem = "gives " + Names.quote(name);
        } catch (RuntimeException e) {
            problem = "cannot be evaluated (" + e.getMessage() + ")";
        }
        return sideless.size() < MOST_FLOWFILES_OF_A_SIDE
                && sideless.put(
                                flowFile,
                                "Stream Side " + problem
                                        + " for this FlowFile, but has to give left or right. Set the attribute that it reads, by default "
                                        + WindowRoutes.SIDE + ".")
                        == null;
    }

    private static boolean isBegun(FlowFile flowFile) {
        return flowFile.getAttribute(WindowRoutes.OFFSET) != null;
    }

    /** In the order in which they are to be joined. */
    List<FlowFile> of(Side side) {
        return Objects.requireNonNull(bySide.get(side));
    }

    Set<Side> waitingSides() {
        return Stream.of(Side.values()).filter(side -> !of(side).isEmpty()).collect(Collectors.toSet());
    }

    void handOver(FlowFile flowFile, ProcessSession user) {
        holder.migrate(user, List.of(flowFile));
    }

    boolean isCutShort(Side side) {
        return cutShort.contains(side);
    }

    boolean queuesAreLong() {
        return holder.getQueueSize().getObjectCount() > LONGEST_SHORT_QUEUE;
    }

    void putBack() {
        holder.rollback();
    }
}
