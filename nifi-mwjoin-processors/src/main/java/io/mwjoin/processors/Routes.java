package io.mwjoin.processors;

import java.util.regex.Pattern;
import org.apache.nifi.processor.Relationship;

/** The relationships and attributes of {@link MultiWaySemiStreamJoin}. Flows depend on their names. */
final class Routes {
    static final Relationship SUCCESS = new Relationship.Builder()
            .name("success")
            .description("The enriched records, in input order, in one FlowFile for each input.")
            .build();

    static final Relationship UNMATCHED = new Relationship.Builder()
            .name("unmatched")
            .description("The records that an inner join found no row for, unchanged, so that they can be sent again.")
            .build();

    static final Relationship WAIT = new Relationship.Builder()
            .name("wait")
            .description(
                    "The records whose row has not arrived yet, unchanged and penalized. Connect it back to this processor.")
            .build();
    static final Relationship FAILURE = new Relationship.Builder()
            .name("failure")
            .description(
                    "The untouched FlowFile, when the fault is in its content or in a row that it needs. A database that is down fails nothing.")
            .build();

    static final String ERROR = "mwjoin.error";
    static final String WARNING = "mwjoin.warning";
    static final String UNMATCHED_PREFIX = "mwjoin.unmatched.";
    static final String RECORD_COUNT = "record.count";

    /** What an earlier pass may have left on a FlowFile that is sent again. */
    static final Pattern OUTDATED = Pattern.compile("mwjoin\\.(error|warning|(unmatched|wait)\\..*)");

    private Routes() {}
}
