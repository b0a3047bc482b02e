package io.mwjoin.processors;

import static io.mwjoin.processors.Routes.route;

import java.util.Set;
import org.apache.nifi.processor.Relationship;

/** The relationships and attributes of {@link WindowedStreamJoin}. Flows depend on their names. */
final class WindowRoutes {
    static final Relationship SUCCESS =
            route("success", "The pairs, and the partnerless records that an outer join keeps.");
    static final Relationship UNMATCHED = route("unmatched", "The records that found no partner in time, unchanged.");
    static final Relationship LATE =
            route("late", "The records that came after time had passed them, unchanged. They were not joined.");
    static final Relationship SHED =
            route("shed", "The records that were given up on, unchanged. Some of their pairs may be missing.");
    static final Relationship WINDOW = route(
            "window",
            "The windows' contents, which keep them across a stop or a crash. Connect it straight back to this processor.");
    static final Relationship FAILURE = route(
            "failure",
            "The untouched FlowFile, when its content, its side or one of its times cannot be read, or one of its records cannot be held. None of its records is joined.");

    static final Set<Relationship> WITHOUT_SHED = Routes.inOrder(SUCCESS, UNMATCHED, LATE, WINDOW, FAILURE);
    static final Set<Relationship> WITH_SHED = Routes.inOrder(SUCCESS, UNMATCHED, LATE, SHED, WINDOW, FAILURE);

    static final String SIDE = "join.side";

    /** On an input that stays queued: how many of its records have been joined. */
    static final String OFFSET = "mwjoin.window.offset";

    /** On an input that stays queued and asks for a flush: its {@link QueuePlace}. */
    static final String FLUSH_PLACE = "mwjoin.window.flush";

    static final String AFTER_TIMEOUT = "mwjoin.after.timeout";
    static final String LATE_BY = "mwjoin.late.by";

    static final String FORMAT = "mwjoin.window.format";
    static final String LOG = "mwjoin.window.log";
    static final String NUMBER = "mwjoin.window.number";
    static final String PARTS = "mwjoin.window.parts";

    private WindowRoutes() {}
}
