package io.mwjoin.windowjoin.config;

import static io.mwjoin.nifi.Descriptors.choice;
import static io.mwjoin.nifi.Descriptors.named;
import static io.mwjoin.nifi.Descriptors.optional;
import static io.mwjoin.nifi.Descriptors.value;
import static io.mwjoin.nifi.Descriptors.withDefault;

import io.mwjoin.format.ResultLayout;
import io.mwjoin.format.settings.FormatProperties;
import io.mwjoin.nifi.CommonProperties;
import io.mwjoin.nifi.Validators;
import io.mwjoin.path.KeyPath;
import io.mwjoin.path.PathCondition;
import io.mwjoin.types.NumberValues;
import io.mwjoin.windowjoin.engine.Matches;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.index.IndexStructure;
import io.mwjoin.windowjoin.plan.Groups;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.serialization.RecordReaderFactory;

/** The properties of {@code WindowedStreamJoin}. Flows store their names and values. */
public final class WindowJoinProperties {
    public enum WindowType {
        TIME,
        COUNT,
        BATCH
    }

    public enum JoinType {
        INNER,
        LEFT,
        RIGHT,
        FULL;

        public boolean keeps(Side side) {
            return this == FULL || this == (side == Side.LEFT ? LEFT : RIGHT);
        }
    }

    public enum ClusterRouting {
        BY_KEY,
        NONE
    }

    public enum Overload {
        BACK_PRESSURE,
        SHED
    }

    static final PropertyDescriptor RECORD_READER = FormatProperties.onlyForRecords(
            CommonProperties.recordReader(
                    "Reads the records of both sides, or of the left where Right Record Reader is set. JSON, CSV and Avro need none, unless they are to be converted."));
    static final PropertyDescriptor RECORD_WRITER = FormatProperties.onlyForRecords(CommonProperties.recordWriter(
            "Writes the outgoing records. Let it inherit the record's schema, which has both sides' fields."));
    static final PropertyDescriptor RIGHT_RECORD_READER = FormatProperties.onlyForRecords(
            named("Right Record Reader", "Reads the right side, if that has another format or schema than the left.")
                    .identifiesControllerService(RecordReaderFactory.class)
                    .build());
    static final PropertyDescriptor STREAM_SIDE = named(
                    "Stream Side",
                    "Gives left or right for each FlowFile. Set the attribute with UpdateAttribute, and give each side a connection of its own.")
            .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
            .addValidator(StandardValidators.ATTRIBUTE_EXPRESSION_LANGUAGE_VALIDATOR)
            .defaultValue("${" + WindowJoinRoutes.SIDE + "}")
            .required(true)
            .build();
    static final PropertyDescriptor KEY_TOLERANCE = optional(
            "Key Tolerance",
            "Numeric keys match where they lie within this distance. In a composite key it applies to the last part. Unset: keys have to be equal.",
            Validators.parsedBy(WindowJoinProperties::parseTolerance));
    static final PropertyDescriptor JOIN_CONDITION = optional(
            "Join Condition",
            "A further test that a pair has to pass, such as /right/amount >= /left/amount. Put several on a line each. As in SQL's ON, a record whose candidates all fail has no partner.",
            Validators.parsedBy(WindowJoinProperties::parseCondition));
    public static final PropertyDescriptor WINDOW_TYPE = choice(
            "Window Type",
            "Which records can pair.",
            value(WindowType.TIME, "Time", "Those whose times lie within Left Window and Right Window of each other."),
            value(WindowType.COUNT, "Count", "Each side's latest records. Left Window and Right Window say how many."),
            value(
                    WindowType.BATCH,
                    "Batch",
                    "Those of one left FlowFile and one right FlowFile, or of all fragments of each. It needs no times and no windows."));

    static final PropertyDescriptor GROUP_ATTRIBUTES = optional(
            "Group Attributes",
            "Names of attributes, with commas between them, such as tenant. Records pair only where their FlowFiles have the same values in these, and the outputs have them too.",
            Validators.parsedBy(Groups::parse));

    static final PropertyDescriptor BATCH_TIMEOUT = withDefault(
                    "Batch Timeout",
                    "1 hour",
                    "How long a FlowFile waits for the rest of its batch, before it goes to failure.",
                    Validators.TIMEOUT)
            .dependsOn(WINDOW_TYPE, WindowType.BATCH.name())
            .build();
    static final PropertyDescriptor MATCHES = new PropertyDescriptor.Builder()
            .fromPropertyDescriptor(choice(
                    "Matches",
                    "Which of its partners a left record is paired with.",
                    value(Matches.ALL, "All", "Each of them, as in SQL's join."),
                    value(Matches.FIRST, "First", "The one with the earliest time."),
                    value(
                            Matches.NEAREST,
                            "Nearest",
                            "The one whose time is nearest to its own. The earlier wins a tie.")))
            .dependsOn(WINDOW_TYPE, WindowType.TIME.name())
            .build();
    static final PropertyDescriptor ALLOWED_LATENESS = named(
                    "Allowed Lateness",
                    "Leave it unset to join records in any order, for as long as Memory Budget holds them. If it is set, a record that is further behind the slower side than this goes to late, and the windows hold only what they must. Where a cluster routes by key, it only delays reports.")
            .addValidator(Validators.PERIOD)
            .dependsOn(WINDOW_TYPE, WindowType.TIME.name())
            .build();
    static final PropertyDescriptor IDLE_TIMEOUT = withDefault(
                    "Idle Timeout",
                    "1 min",
                    "How long to wait, on the clock, for a silent side or for records that are out of order, before a record is reported as having no partner. A partner that comes later still gives its pair.",
                    Validators.PERIOD)
            .dependsOn(WINDOW_TYPE, WindowType.TIME.name())
            .build();
    static final PropertyDescriptor FLUSH_WHEN = forStreams(named(
                    "Flush When",
                    "Ends a batch at a FlowFile for which this is true, such as ${batch.end}. The input queued before it is joined, and its own records if it has a side. Then all partnerless records are reported, the windows are emptied, and time starts afresh.")
            .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
            .addValidator(StandardValidators.ATTRIBUTE_EXPRESSION_LANGUAGE_VALIDATOR)
            .build());

    static final PropertyDescriptor JOIN_TYPE = choice(
            "Join Type",
            "Which records go to success although they have no partner. The others go to unmatched.",
            value(JoinType.INNER, "Inner", "None."),
            value(JoinType.LEFT, "Left", "Those of the left side."),
            value(JoinType.RIGHT, "Right", "Those of the right side."),
            value(JoinType.FULL, "Full", "Those of both sides."));
    static final PropertyDescriptor MEMORY_BUDGET =
            CommonProperties.memoryBudget("Heap for both windows, and for the records on their way in and out.");
    static final PropertyDescriptor DISK_BUDGET = CommonProperties.diskBudget(
            "for the records that do not fit in Memory Budget. The window connection needs room for as much again.");

    public static final PropertyDescriptor OVERLOAD_POLICY = forStreams(
            choice(
                    "Overload Policy",
                    "What happens when the windows fit neither in Memory Budget nor in Disk Budget.",
                    value(
                            Overload.BACK_PRESSURE,
                            "Back pressure",
                            "The side that is ahead waits until the other catches up or falls silent. If the windows still do not fit, the join stops, and a bulletin says what budget is needed."),
                    value(
                            Overload.SHED,
                            "Shed",
                            "Memory and probes go where they yield most pairs. Every record that is given up on goes to shed.")));
    static final PropertyDescriptor MAXIMUM_PROBE_RATE = named(
                    "Maximum Probe Rate", "The most records a second that look for their partners. Unset: no limit.")
            .addValidator(Validators.COUNT)
            .dependsOn(OVERLOAD_POLICY, Overload.SHED.name())
            .build();
    static final PropertyDescriptor RESULT_LAYOUT = choice(
            "Result Layout",
            "Where the two records of a pair go.",
            value(
                    ResultLayout.AUTOMATIC,
                    "Automatic",
                    "Merged for a batch. Otherwise flat for CSV, and nested for any other format."),
            value(ResultLayout.NESTED, "Nested", "In two child records, as in left: {id}."),
            value(ResultLayout.FLAT, "Flat", "In one record, as in left_id."),
            value(
                    ResultLayout.MERGED,
                    "Merged",
                    "In one record and under their own names, as in SQL's USING. A key of one name is there once. Any other name that both sides have gets a prefix, as in left_id."));

    public static final PropertyDescriptor CLUSTER_ROUTING = choice(
            "Cluster Routing",
            "How partners meet on a cluster. It has no effect on a single NiFi.",
            value(
                    ClusterRouting.BY_KEY,
                    "By key",
                    "Input may arrive on any node. Balance the window connection by the attribute mwjoin.partition."),
            value(
                    ClusterRouting.NONE,
                    "None",
                    "Each node joins only what it receives. For input that is partitioned by key already, on a cluster whose nodes stay the same."));

    /** The properties that each side has. */
    record OfSide(
            PropertyDescriptor key,
            PropertyDescriptor window,
            PropertyDescriptor time,
            PropertyDescriptor name,
            PropertyDescriptor index) {}

    static final OfSide LEFT = side("Left");
    static final OfSide RIGHT = side("Right");

    private WindowJoinProperties() {}

    public static List<PropertyDescriptor> all(PropertyDescriptor statistics) {
        return List.of(
                FormatProperties.CONTENT_FORMAT,
                RECORD_READER,
                RECORD_WRITER,
                LEFT.key,
                RIGHT.key,
                LEFT.window,
                RIGHT.window,
                LEFT.time,
                RIGHT.time,
                statistics,
                WINDOW_TYPE,
                STREAM_SIDE,
                JOIN_TYPE,
                JOIN_CONDITION,
                MATCHES,
                LEFT.name,
                RIGHT.name,
                GROUP_ATTRIBUTES,
                BATCH_TIMEOUT,
                ALLOWED_LATENESS,
                IDLE_TIMEOUT,
                FLUSH_WHEN,
                MEMORY_BUDGET,
                DISK_BUDGET,
                CLUSTER_ROUTING,
                RESULT_LAYOUT,
                CommonProperties.TIME_ZONE,
                FormatProperties.CSV_SEPARATOR,
                FormatProperties.CSV_QUOTING,
                FormatProperties.CSV_HEADER,
                FormatProperties.CSV_DECIMAL_SEPARATOR,
                FormatProperties.CHARACTER_SET,
                FormatProperties.CSV_FORMULA_GUARD,
                RIGHT_RECORD_READER,
                KEY_TOLERANCE,
                OVERLOAD_POLICY,
                MAXIMUM_PROBE_RATE,
                LEFT.index,
                RIGHT.index);
    }

    private static PropertyDescriptor forStreams(PropertyDescriptor property) {
        return new PropertyDescriptor.Builder()
                .fromPropertyDescriptor(property)
                .dependsOn(WINDOW_TYPE, WindowType.TIME.name(), WindowType.COUNT.name())
                .build();
    }

    static OfSide of(Side side) {
        return side == Side.LEFT ? LEFT : RIGHT;
    }

    private static OfSide side(String name) {
        String side = name.toLowerCase(Locale.ROOT);
        return new OfSide(
                named(
                                name + " Key",
                                "RecordPath of the " + side
                                        + " side's key, such as /order_id. For a composite key, one on each line.")
                        .addValidator(Validators.parsedBy(WindowJoinProperties::parsePaths))
                        .required(true)
                        .build(),
                forStreams(named(
                                name + " Window",
                                "How long a " + side
                                        + " record stays joinable after its own time, such as 10 mins. One of the two may be negative, for an interval that leaves out zero. Where Window Type is Count, a number of records.")
                        .addValidator(Validators.SPAN)
                        .required(true)
                        .build()),
                forStreams(optional(
                        name + " Time",
                        "RecordPath of the " + side
                                + " side's event time: a timestamp, a date and time as text, or a time since 1970 in any unit. Unset: when the FlowFile entered NiFi.",
                        Validators.parsedBy(WindowJoinProperties::parsePath))),
                withDefault(
                                name + " Name",
                                side,
                                "What the " + side
                                        + " side is called in the output and in Join Condition. Stream Side may give this name too.",
                                Validators.FIELD_NAME)
                        .build(),
                choice(
                        name + " Index",
                        "The structure that holds the " + side + " window. The output is always the same.",
                        value(
                                IndexStructure.AUTOMATIC,
                                "Automatic",
                                "Picked from the streams' rates and the window's size, and changed as they change."),
                        value(
                                IndexStructure.NESTED_LOOP,
                                "Nested loop",
                                "A list. Best for a window that is seldom probed, or tiny."),
                        value(IndexStructure.HASH, "Hash", "A hash table. Not with Key Tolerance."),
                        value(IndexStructure.B_PLUS_TREE, "B+tree", "A tree with all records in its leaves."),
                        value(IndexStructure.T_TREE, "T-tree", "A binary tree with records in every node.")));
    }

    static List<KeyPath> parsePaths(String lines) {
        return lines.lines()
                .filter(line -> !line.isBlank())
                .map(WindowJoinProperties::parsePath)
                .toList();
    }

    static KeyPath parsePath(String text) {
        KeyPath path = KeyPath.parse(text);
        if (path.references().stream().flatMap(List::stream).anyMatch(KeyPath.Step::each)) {
            throw new IllegalArgumentException(
                    "a record has one key and one time, so [*] cannot be used. Split the array with ForkRecord first");
        }
        return path;
    }

    static List<PathCondition> parseCondition(String lines) {
        return lines.lines()
                .filter(line -> !line.isBlank())
                .map(PathCondition::parse)
                .toList();
    }

    static BigDecimal parseTolerance(String text) {
        BigDecimal tolerance = NumberValues.of(text);
        if (tolerance == null || tolerance.signum() < 0) {
            throw new IllegalArgumentException("it has to be a number that is not negative, such as 0.5");
        }
        return tolerance;
    }
}
