package io.mwjoin.processors;

import io.mwjoin.clock.SystemTimeService;
import io.mwjoin.clock.TimeService;
import io.mwjoin.disk.DiskFolder;
import io.mwjoin.disk.FileAccess;
import io.mwjoin.nifi.ProcessorEnvironment;
import io.mwjoin.nifi.Routing;
import io.mwjoin.nifi.StopSignal;
import io.mwjoin.tablejoin.config.JoinSuffix;
import io.mwjoin.tablejoin.config.PropertyOrder;
import io.mwjoin.tablejoin.config.TableJoinConfiguration;
import io.mwjoin.tablejoin.config.TableJoinProperties;
import io.mwjoin.tablejoin.config.TableJoinRoutes;
import io.mwjoin.tablejoin.config.TableJoinValidation;
import io.mwjoin.tablejoin.flow.TableJoinRuntime;
import io.mwjoin.tablejoin.flow.TriggerRun;
import io.mwjoin.tablejoin.verify.JoinVerifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.SideEffectFree;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.SystemResource;
import org.apache.nifi.annotation.behavior.SystemResourceConsideration;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.configuration.DefaultSettings;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.annotation.lifecycle.OnRemoved;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnShutdown;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.annotation.lifecycle.OnUnscheduled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractSessionFactoryProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;
import org.jspecify.annotations.Nullable;

/** Enriches a stream of records from any number of database tables in one step. */
@Tags({"join", "lookup", "enrich", "record", "database", "jdbc", "sql", "cache", "dimension", "warehouse", "cachejoin"})
@CapabilityDescription(
        "Enriches records from any number of database tables in one step, with the result of the database's own join. "
                + "Add one property for each table: its name, such as customer, with the RecordPath of the foreign key, such as /customer_id. "
                + "Frequent rows are cached, and the others are fetched many at a time while records are being read and written.")
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@SideEffectFree
// The penalty is the pause between two tries of a record that waits for its row.
@DefaultSettings(penaltyDuration = "1 sec")
@DynamicProperty(
        name =
                "A join's name, such as customer, alone or with a suffix: .on.COLUMN, .table, .query, .columns, .where, .join, .into, .existing, .default.COLUMN, .insert.missing, .rows, .order.by, .as.of, .valid.from, .valid.to, .valid.to.inclusive, .in.range, .range, .longest.prefix.COLUMN, .pool, .service, .cache.expiration, .updated.column, .copy",
        value = "For the name alone, the RecordPath of the foreign key",
        description =
                "The name alone joins the table of that name on its primary key. Each suffix shows its own description once it is added.")
@WritesAttributes({
    @WritesAttribute(attribute = Routing.RECORD_COUNT, description = "The number of records in the FlowFile."),
    @WritesAttribute(attribute = "mime.type", description = "The MIME type of the output's format."),
    @WritesAttribute(
            attribute = TableJoinRoutes.UNMATCHED_PREFIX + "NAME",
            description =
                    "On unmatched: for how many of the records the join NAME found no row, or with NOT_EXISTS found one."),
    @WritesAttribute(
            attribute = TableJoinRoutes.REASON_PREFIX + "REASON",
            description =
                    "On unmatched: how many of the records have this reason, if any do. It is NO_ROW, NULL_KEY, BAD_KEY, SEVERAL_ROWS, BAD_ROW or ROW_EXISTS."),
    @WritesAttribute(
            attribute = TableJoinRoutes.STALE,
            description = "true if a record was joined to an expired row, under Maximum Staleness."),
    @WritesAttribute(
            attribute = TableJoinRoutes.WARNING,
            description =
                    "Set when a key field is not in the input, a key cannot be converted, a left join erased a value, or the writer's schema drops joined fields."),
    @WritesAttribute(
            attribute = TableJoinRoutes.WAIT_UNTIL,
            description = "On wait: when the wait for the rows is over."),
    @WritesAttribute(
            attribute = TableJoinRoutes.WAIT_FORMAT,
            description = "On wait: the version of the content's format."),
    @WritesAttribute(
            attribute = TableJoinRoutes.WAIT_SCHEMA,
            description = "On wait, with Content Format Records: the records' schema, if it is short."),
    @WritesAttribute(
            attribute = TableJoinRoutes.WAIT_MIME_TYPE,
            description = "On wait, with Content Format Records: the mime.type that the input had."),
    @WritesAttribute(attribute = Routing.ERROR, description = "On failure: the cause and the remedy.")
})
@Stateful(
        scopes = Scope.LOCAL,
        description = "Each table's cache, queue and query statistics, for display only. Clearing them is harmless.")
@SystemResourceConsideration(
        resource = SystemResource.MEMORY,
        description = "Uses heap up to Memory Budget while it runs.")
@SeeAlso(WindowedStreamJoin.class)
@UseCase(
        description = "Enrich sales with their customer and product, in place of two LookupRecord processors.",
        keywords = {"lookup", "star join", "dimension"},
        configuration = """
                Set "Database Connection Pooling Service". JSON, CSV and Avro need no reader or writer.
                Add the property "customer" with the value `/customer_id`, and "product" with `/product_id`.
                Each record gets the fields `customer` and `product`. One that lacks either row goes to 'unmatched'.
                """)
@UseCase(
        description = "Join each record to the version of a row that was valid at the record's time.",
        keywords = {"slowly changing dimension", "scd", "temporal"},
        configuration = """
                Add these properties: "tier.on.customer_id" = `/customer_id`, "tier.as.of" = `/sold_at`,
                "tier.valid.from" = `valid_from` and "tier.valid.to" = `valid_to`.
                """)
@UseCase(
        description = "Find the price band, the IP range or the longest prefix that a value falls in.",
        keywords = {"range", "between", "cidr", "geoip", "prefix"},
        configuration = """
                Add "band.in.range" = `/cents` and "band.range" = `low, high`. For CIDR networks, name one column in "band.range".
                For a prefix, add "dial.longest.prefix.code" = `/phone`.
                """)
@UseCase(
        description = "Load a fact table while its dimension rows may still be on their way.",
        keywords = {"late arriving dimension", "retry", "warehouse"},
        configuration = """
                Add the joins, set "Late Row Wait" to `5 mins`, and connect 'wait' back to this processor.
                Set "NAME.into" to `/` for each join, and connect 'success' to PutDatabaseRecord. Verify says what your times need.
                """)
public class MultiWaySemiStreamJoin extends AbstractSessionFactoryProcessor implements VerifiableProcessor {

    private final TimeService time;
    private final FileAccess files;
    private final AtomicReference<@Nullable TableJoinRuntime> running =
            new AtomicReference<@Nullable TableJoinRuntime>(null);
    private final PropertyOrder properties = new PropertyOrder(TableJoinRuntime.NO_STATISTICS);

    private volatile boolean waitsForLateRows;

    public MultiWaySemiStreamJoin() {
        this(new SystemTimeService(), FileAccess.LOCAL);
    }

    MultiWaySemiStreamJoin(TimeService time, FileAccess files) {
        this.time = time;
        this.files = files;
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return properties.descriptors();
    }

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
        return JoinSuffix.descriptor(name);
    }

    @Override
    public Set<Relationship> getRelationships() {
        return waitsForLateRows ? TableJoinRoutes.WITH_WAIT : TableJoinRoutes.WITHOUT_WAIT;
    }

    @Override
    public void onPropertyModified(
            PropertyDescriptor descriptor, @Nullable String oldValue, @Nullable String newValue) {
        if (descriptor.equals(TableJoinProperties.LATE_ROW_WAIT)) {
            waitsForLateRows = TableJoinProperties.isPositivePeriod(newValue);
        } else if (descriptor.isDynamic()) {
            properties.changed(descriptor, newValue);
        }
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return TableJoinValidation.problems(context);
    }

    @Override
    public List<ConfigVerificationResult> verify(
            ProcessContext context, ComponentLog log, Map<String, String> attributes) {
        return JoinVerifier.verify(
                TableJoinConfiguration.of(context), attributes, ProcessorEnvironment.of(this, log, time, files));
    }

    @OnScheduled
    public void start(ProcessContext context) {
        release();
        running.set(new TableJoinRuntime(
                TableJoinConfiguration.of(context),
                ProcessorEnvironment.of(this, getLogger(), time, files),
                context,
                properties::showStatistics,
                stopped -> running.compareAndSet(stopped, null)));
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSessionFactory sessions) {
        TableJoinRuntime runtime = running.get();
        if (runtime == null || TriggerRun.joinOrRollBack(runtime, sessions, new StopSignal(this::isScheduled, time))) {
            context.yield();
        }
    }

    /** From NiFi 2.5.0, this is the last call that a processor gets if it is then terminated, or its node offloaded. */
    @OnUnscheduled
    public void unschedule() {
        TableJoinRuntime runtime = running.get();
        if (runtime != null) {
            runtime.unscheduled();
        }
    }

    @OnStopped
    public void stop() throws InterruptedException {
        TableJoinRuntime stopped = running.get();
        release();
        if (stopped != null) {
            stopped.awaitStop();
        }
    }

    /** Up to NiFi 2.4.0, Terminate calls this too, in place of {@code OnStopped}. It holds the scheduler's lock, so this must not wait. */
    @OnRemoved
    public void remove() {
        release();
        DiskFolder.remove(files, getIdentifier());
    }

    @OnShutdown
    public void release() {
        TableJoinRuntime stopped = running.getAndSet(null);
        if (stopped != null) {
            stopped.close();
        }
    }
}
