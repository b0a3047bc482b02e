package io.mwjoin.tablejoin.flow;

import io.mwjoin.tablejoin.config.Tenant;
import io.mwjoin.tablejoin.config.TenantTable;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.FlowFileFilter;
import org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/**
 * The FlowFiles of one trigger, which are all of one tenant. They are taken a few at a time, which leaves work for other tasks, until the queue is
 * empty or a second has passed. Owned by the trigger's thread.
 */
final class FlowFileSupply {
    private static final Duration MAX_BATCH_DURATION = Duration.ofSeconds(1);

    /** Keeps NiFi from spinning on FlowFiles that cannot be joined yet. A yield would hold the others up for longer. */
    private static final Duration PAUSE = Duration.ofMillis(100);

    /**
     * A Stateless group triggers a processor without rest for as long as anything is queued, even if that is penalized or the processor
     * has yielded. This is as long as NiFi otherwise rests a processor that has no work.
     */
    static final Duration IDLE_PAUSE = Duration.ofMillis(10);

    private static final int MAX_FLOWFILES = 10_000;
    private static final int FLOWFILES_AT_A_TIME = 250;
    private static final long BYTES_AT_A_TIME = 256 * 1024;

    /** About one query's keys. Fewer would add commits, and let no FlowFile leave sooner. */
    private static final int RECORDS_PER_SESSION = 1_000;

    private final TriggerSessions sessions;
    private SessionContext trigger;
    private final boolean hasTenants;
    /** With the time by which each was queued. */
    private final SequencedMap<FlowFile, Long> taken = new LinkedHashMap<>();

    private @Nullable Tenant tenant;
    private long start;
    private int total;
    private long recordsInSession;
    private boolean ended;
    private boolean begun;

    FlowFileSupply(SessionContext trigger, TriggerSessions sessions) {
        this.sessions = sessions;
        this.trigger = trigger;
        this.hasTenants = trigger.configuration().hasTenants();
    }

    /** The tenant of the first FlowFile that may be joined now, or null if there is none. */
    @Nullable
    Tenant chooseTenant() {
        if (!hasTenants) {
            return Tenant.SINGLE;
        }
        take();
        return tenant;
    }

    /** The next FlowFile, which is in the session of {@link #trigger()}, and the time by which it was queued. */
    Map.@Nullable Entry<FlowFile, Long> next() {
        if (recordsInSession >= RECORDS_PER_SESSION) {
            recordsInSession = 0;
            sessions.startNext(List.copyOf(taken.keySet()));
            trigger = trigger.in(sessions.newest());
        }
        if (taken.isEmpty() && !ended && (total == 0 || mayTakeMore())) {
            take();
        }
        begun = true;
        return taken.pollFirstEntry();
    }

    SessionContext trigger() {
        return trigger;
    }

    /** Notes the FlowFiles that have come meanwhile, so that the next query can serve them too. */
    void lookAtQueue() {
        trigger.runtime().queueTimes().look(trigger.session());
    }

    boolean hasBegun() {
        return begun;
    }

    /** Notes records of the FlowFile that was given last. */
    void wasRead(long records) {
        recordsInSession += records;
    }

    /** Commits the FlowFiles ahead of the oldest one that is unfinished, as far as they are in other sessions. */
    void commitAheadOf(@Nullable FlowFileJob unfinished) {
        sessions.commitOlderThan(unfinished == null ? trigger.session() : unfinished.session());
    }

    private void take() {
        if (total == 0) {
            start = trigger.time().nanoTime();
        }
        Portion portion = new Portion();
        taken.putAll(trigger.runtime().queueTimes().take(trigger.session(), portion));
        total += taken.size();
        if (total == 0 && portion.passedOver > 0) {
            makeWayForSwapped(portion.passedOver);
        }
        if (total == 0) {
            trigger.time().pause(portion.passedOver > 0 ? PAUSE : IDLE_PAUSE);
        }
        // Once the whole queue has been searched, it is another tenant's turn.
        ended = taken.isEmpty() || (portion.passedOver > 0 && !portion.isFull());
    }

    /**
     * NiFi swaps FlowFiles in only once none is left in front of them. So those that have to wait go to the end of the queue from time to time.
     */
    private void makeWayForSwapped(int visible) {
        ProcessSession session = trigger.session();
        if (session.getQueueSize().getObjectCount() > visible
                && trigger.runtime().parked().mayRequeue()) {
            session.transfer(session.get(flowFile -> isParked(flowFile, tenantOf(flowFile))
                    ? FlowFileFilterResult.ACCEPT_AND_CONTINUE
                    : FlowFileFilterResult.REJECT_AND_CONTINUE));
        }
    }

    boolean tookAny() {
        return total > 0;
    }

    /** Whether a FlowFile could be joined now that has another table than this one for the join. Takes none. */
    boolean othersCouldGo(int join, TenantTable table) {
        AtomicBoolean found = new AtomicBoolean();
        trigger.session().get(flowFile -> {
            Tenant its = tenantOf(flowFile);
            if (!its.equals(tenant)
                    && !isParked(flowFile, its)
                    && !table.isMeantBy(trigger.configuration().joins().get(join), its)) {
                found.set(true);
            }
            return found.get() ? FlowFileFilterResult.REJECT_AND_TERMINATE : FlowFileFilterResult.REJECT_AND_CONTINUE;
        });
        return found.get();
    }

    private boolean isParked(FlowFile flowFile, Tenant its) {
        return trigger.runtime().parked().contains(flowFile, its);
    }

    private Tenant tenantOf(FlowFile flowFile) {
        return hasTenants ? trigger.configuration().tenantOf(flowFile.getAttributes()) : Tenant.SINGLE;
    }

    private boolean mayTakeMore() {
        return total < MAX_FLOWFILES
                && trigger.time().nanoTime() - start < MAX_BATCH_DURATION.toNanos()
                && trigger.stopSignal().isScheduled();
    }

    private final class Portion implements FlowFileFilter {
        private int flowFiles;
        private long bytes;
        private int passedOver;

        @Override
        public FlowFileFilterResult filter(FlowFile flowFile) {
            Tenant its = tenantOf(flowFile);
            if ((tenant != null && !its.equals(tenant)) || isParked(flowFile, its)) {
                passedOver++;
                return FlowFileFilterResult.REJECT_AND_CONTINUE;
            }
            tenant = its;
            bytes += flowFile.getSize();
            flowFiles++;
            return isFull() ? FlowFileFilterResult.ACCEPT_AND_TERMINATE : FlowFileFilterResult.ACCEPT_AND_CONTINUE;
        }

        boolean isFull() {
            return flowFiles >= FLOWFILES_AT_A_TIME || bytes >= BYTES_AT_A_TIME;
        }
    }
}
