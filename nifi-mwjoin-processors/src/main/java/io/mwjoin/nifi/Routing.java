package io.mwjoin.nifi;

import io.mwjoin.value.Names;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

/** What both processors do with relationships, and the attributes that both write. */
public final class Routing {
    public static final String ERROR = "mwjoin.error";
    public static final String RECORD_COUNT = "record.count";
    /** The attributes that an earlier pass may have left on a FlowFile that is sent again. */
    private static final Pattern OUTDATED =
            Pattern.compile("mwjoin\\.(error|warning|stale|(unmatched|reason|wait)\\..*)");

    private Routing() {}

    public static Relationship route(String name, String description) {
        return new Relationship.Builder().name(name).description(description).build();
    }

    /** The order of {@code Set.of} changes from run to run, and would get into the NAR's documentation. */
    public static Set<Relationship> inOrder(Relationship... relationships) {
        return Collections.unmodifiableSet(new LinkedHashSet<>(List.of(relationships)));
    }

    /** Counts at the commit, so that records which are rolled back do not count twice. */
    public static void countRecords(ProcessSession session, Relationship relationship, long records) {
        session.adjustCounter("Records to " + relationship.getName(), records, false);
    }

    /** Sends an input to {@code failure}, with the cause in an attribute and in a bulletin. */
    public static void fail(
            ProcessSession session, FlowFile input, String error, Relationship failure, ComponentLog log) {
        log.error("{} goes to failure. {}", input, Names.message(error));
        session.transfer(session.putAttribute(input, ERROR, Names.shortened(error)), failure);
    }

    /** Removes what an output has inherited from an earlier pass of its input. */
    public static FlowFile withoutOutdatedAttributes(ProcessSession session, FlowFile output) {
        Set<String> outdated = output.getAttributes().keySet().stream()
                .filter(name ->
                        name.startsWith("mwjoin.") && OUTDATED.matcher(name).matches())
                .collect(Collectors.toSet());
        return outdated.isEmpty() ? output : session.removeAllAttributes(output, outdated);
    }

    /** Sets the attributes, and removes those that are null. */
    public static FlowFile withAttributes(
            ProcessSession session, FlowFile flowFile, Map<String, @Nullable String> attributes) {
        FlowFile changed = flowFile;
        for (Map.Entry<String, @Nullable String> attribute : attributes.entrySet()) {
            String value = attribute.getValue();
            changed = value == null
                    ? session.removeAttribute(changed, attribute.getKey())
                    : session.putAttribute(changed, attribute.getKey(), value);
        }
        return changed;
    }
}
