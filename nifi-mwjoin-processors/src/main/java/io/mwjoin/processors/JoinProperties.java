package io.mwjoin.processors;

import io.mwjoin.semistream.FetchMethod;
import io.mwjoin.semistream.Strategy;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.util.FormatUtils;
import org.jspecify.annotations.Nullable;

/** The fixed properties of {@link MultiWaySemiStreamJoin}. Flows store their names and values. */
final class JoinProperties {
    /** A hundred years at most, so that a period always fits in nanoseconds. */
    static final Validator PERIOD =
            StandardValidators.createTimePeriodValidator(0, TimeUnit.MILLISECONDS, 36_500, TimeUnit.DAYS);

    static final PropertyDescriptor RECORD_READER = new PropertyDescriptor.Builder()
            .name("Record Reader")
            .description("Reads the incoming records.")
            .identifiesControllerService(RecordReaderFactory.class)
            .required(true)
            .build();

    static final PropertyDescriptor RECORD_WRITER = new PropertyDescriptor.Builder()
            .name("Record Writer")
            .description(
                    "Writes the outgoing records. Let it inherit the record's schema, which includes the joined fields.")
            .identifiesControllerService(RecordSetWriterFactory.class)
            .required(true)
            .build();

    static final PropertyDescriptor POOL = new PropertyDescriptor.Builder()
            .name("Database Connection Pooling Service")
            .description("Reaches the tables. Each join borrows one connection for the length of a query.")
            .identifiesControllerService(DBCPService.class)
            .required(true)
            .build();

    static final PropertyDescriptor STRATEGY = new PropertyDescriptor.Builder()
            .name("Join Strategy")
            .description(
                    "How a record moves between the tables' caches and the database. The output is always the same.")
            .allowableValues(
                    value(
                            Strategy.SEQUENTIAL,
                            "Sequential",
                            "Each table's cache, then its query, then the next table."),
                    value(
                            Strategy.SEMI_CONCURRENT,
                            "Semi-concurrent",
                            "All caches first; then the tables that are still missing, one after another."),
                    value(
                            Strategy.CONCURRENT,
                            "Concurrent",
                            "All caches first; then all the tables that are still missing, at once."))
            .defaultValue(Strategy.SEMI_CONCURRENT.name())
            .required(true)
            .build();

    static final PropertyDescriptor MEMORY_BUDGET = new PropertyDescriptor.Builder()
            .name("Memory Budget")
            .description(
                    "Heap for the cached rows (70%), the waiting records (20%) and the rows being fetched (10%), for all tables and all concurrent tasks together.")
            .addValidator(StandardValidators.DATA_SIZE_VALIDATOR)
            .addValidator(new HeapValidator(Runtime.getRuntime().maxMemory()))
            .defaultValue("128 MB")
            .required(true)
            .build();

    static final PropertyDescriptor RESULT_LAYOUT = new PropertyDescriptor.Builder()
            .name("Result Layout")
            .description("Where a join's columns go in the record.")
            .allowableValues(
                    value(ResultLayout.AUTOMATIC, "Automatic", "Flat for a CSV writer, and nested for any other."),
                    value(ResultLayout.NESTED, "Nested", "One child record for each join, as in customer: {name}."),
                    value(ResultLayout.FLAT, "Flat", "One field for each column, as in customer_name."))
            .defaultValue(ResultLayout.AUTOMATIC.name())
            .required(true)
            .build();

    static final PropertyDescriptor CACHE_EXPIRATION = new PropertyDescriptor.Builder()
            .name("Cache Expiration")
            .description(
                    "The greatest age of a row, counted from when it was read. Use does not extend it. 0 secs caches no rows.")
            .addValidator(PERIOD)
            .defaultValue("5 mins")
            .required(true)
            .build();

    static final PropertyDescriptor MISSING_KEY_EXPIRATION = new PropertyDescriptor.Builder()
            .name("Missing Key Expiration")
            .description("How long it is remembered that a key has no row.")
            .addValidator(PERIOD)
            .defaultValue("10 secs")
            .required(true)
            .build();

    static final PropertyDescriptor LATE_ROW_WAIT = new PropertyDescriptor.Builder()
            .name("Late Row Wait")
            .description(
                    "How long a record whose row is absent is tried again, while other records flow on. Above 0 secs it adds the relationship wait, which has to be connected back to this processor.")
            .addValidator(PERIOD)
            .defaultValue("0 secs")
            .required(true)
            .build();

    static final PropertyDescriptor QUERY_TIMEOUT = new PropertyDescriptor.Builder()
            .name("Query Timeout")
            .description(
                    "The longest wait for a connection, and for a query, also on a network that has gone silent. After it, FlowFiles stay queued and are tried again.")
            .addValidator(StandardValidators.createTimePeriodValidator(1, TimeUnit.MILLISECONDS, 1, TimeUnit.DAYS))
            .defaultValue("30 secs")
            .required(true)
            .build();

    static final PropertyDescriptor FETCH_METHOD = new PropertyDescriptor.Builder()
            .name("Fetch Method")
            .description(
                    "How missing rows are read. Pages need a key that is one integer column; any other key is always read by list.")
            .allowableValues(
                    value(
                            FetchMethod.ADAPTIVE,
                            "Adaptive",
                            "Picks for each query whichever has been measured to cost less."),
                    value(
                            FetchMethod.PAGE,
                            "Page",
                            "Consecutive rows from the key that has waited longest, as in CACHEJOIN."),
                    value(FetchMethod.KEYS, "Keys", "A list of the keys that have waited longest."))
            .defaultValue(FetchMethod.ADAPTIVE.name())
            .required(true)
            .build();

    static final PropertyDescriptor WINDOW_SIZE = knob(
            "Window Size",
            "The most records that one task holds while their rows are fetched. Unset: what Memory Budget allows, up to 50,000.");

    static final PropertyDescriptor DISK_BUFFER_SIZE = knob(
            "Disk Buffer Size",
            "The rows of one page, and the most keys of one list. Unset: what Memory Budget allows, up to 2,048 rows and 999 keys.");

    static final PropertyDescriptor FREQUENCY_THRESHOLD = knob(
            "Frequency Threshold",
            "Caches a row only when at least this many records wait for it in one query, as in CACHEJOIN. Unset: the most frequent keys are found automatically (TinyLFU).");

    static final List<PropertyDescriptor> EVERYDAY = List.of(
            RECORD_READER,
            RECORD_WRITER,
            POOL,
            STRATEGY,
            MEMORY_BUDGET,
            RESULT_LAYOUT,
            CACHE_EXPIRATION,
            MISSING_KEY_EXPIRATION,
            LATE_ROW_WAIT);

    static final List<PropertyDescriptor> TUNING =
            List.of(QUERY_TIMEOUT, FETCH_METHOD, WINDOW_SIZE, DISK_BUFFER_SIZE, FREQUENCY_THRESHOLD);

    private JoinProperties() {}

    /** False also for text that is no period, which validation reports. */
    static boolean isPositivePeriod(@Nullable String text) {
        try {
            return text != null && FormatUtils.getPreciseTimeDuration(text.strip(), TimeUnit.NANOSECONDS) > 0;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    static AllowableValue value(Enum<?> value, String displayName, String description) {
        return new AllowableValue(value.name(), displayName, description);
    }

    private static PropertyDescriptor knob(String name, String description) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .description(description)
                .addValidator(StandardValidators.POSITIVE_INTEGER_VALIDATOR)
                .build();
    }
}
