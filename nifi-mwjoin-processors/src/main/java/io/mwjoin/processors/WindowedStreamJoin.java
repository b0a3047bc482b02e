package io.mwjoin.processors;

import io.mwjoin.clock.SystemTimeService;
import io.mwjoin.clock.TimeService;
import io.mwjoin.disk.DiskFolder;
import io.mwjoin.disk.FileAccess;
import io.mwjoin.nifi.ProcessorEnvironment;
import io.mwjoin.nifi.Routing;
import io.mwjoin.nifi.StopSignal;
import io.mwjoin.windowjoin.config.WindowJoinConfiguration;
import io.mwjoin.windowjoin.config.WindowJoinProperties;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.config.WindowJoinValidation;
import io.mwjoin.windowjoin.flow.WindowJoinRuntime;
import io.mwjoin.windowjoin.flow.WindowJoinVerifier;
import io.mwjoin.windowjoin.trigger.Loop;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.ReadsAttribute;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.SystemResource;
import org.apache.nifi.annotation.behavior.SystemResourceConsideration;
import org.apache.nifi.annotation.behavior.TriggerSerially;
import org.apache.nifi.annotation.behavior.TriggerWhenEmpty;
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
import org.apache.nifi.migration.PropertyConfiguration;
import org.apache.nifi.processor.AbstractSessionFactoryProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;
import org.apache.nifi.processor.exception.ProcessException;
import org.jspecify.annotations.Nullable;

/** Joins two streams of records over sliding windows. */
@Tags({"join", "stream", "window", "sliding", "interval", "correlate", "match", "record", "event time"})
@CapabilityDescription(
        "Joins two streams of records, such as orders and payments, where their keys match and they lie within a window of each other, or two whole files. "
                + "Mark each FlowFile with the attribute join.side, left or right, and connect the relationship window back to this processor: it keeps the windows across a stop or a crash. "
                + "On a cluster, balance that connection by the attribute mwjoin.partition.")
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@TriggerSerially
// Partnerless records have to be reported also while no input comes. The yield is the pause between two polls of the
// queues.
@TriggerWhenEmpty
@DefaultSettings(yieldDuration = "20 millis")
@ReadsAttribute(
        attribute = WindowJoinRoutes.SIDE,
        description = "left or right, unless Stream Side reads something else.")
@WritesAttributes({
    @WritesAttribute(attribute = Routing.RECORD_COUNT, description = "The number of records in the FlowFile."),
    @WritesAttribute(attribute = "mime.type", description = "That of the Content Format, or of the Record Writer."),
    @WritesAttribute(
            attribute = WindowJoinRoutes.SIDE,
            description = "On unmatched, late and shed: the side of the records."),
    @WritesAttribute(
            attribute = WindowJoinRoutes.AFTER_TIMEOUT,
            description = "On success: true where each pair has a record that was reported as partnerless before."),
    @WritesAttribute(
            attribute = WindowJoinRoutes.LATE_BY,
            description = "On late: the greatest lateness among the records, in milliseconds."),
    @WritesAttribute(attribute = Routing.ERROR, description = "On failure: the cause and the remedy."),
    @WritesAttribute(
            attribute = WindowJoinRoutes.OFFSET,
            description = "On an input that stays queued: how many of its records have been joined."),
    @WritesAttribute(
            attribute = WindowJoinRoutes.FLUSH_POSITION,
            description = "On an input that stays queued and asks for a flush: when it was first queued."),
    @WritesAttribute(
            attribute = WindowJoinRoutes.FORMAT,
            description = "On window: the version of the content's format."),
    @WritesAttribute(
            attribute = WindowJoinRoutes.LOG,
            description = "On window: the same for all FlowFiles of one pair of windows."),
    @WritesAttribute(attribute = WindowJoinRoutes.NUMBER, description = "On window: the FlowFile's place among them."),
    @WritesAttribute(
            attribute = WindowJoinRoutes.PARTS,
            description = "On window: the numbers of all that were current when it was written."),
    @WritesAttribute(
            attribute = WindowJoinRoutes.RUN,
            description = "On window: the id of the file that has the same records on disk."),
    @WritesAttribute(
            attribute = WindowJoinRoutes.PARTITION,
            description = "On window, on a cluster: the attribute to balance that connection by.")
})
@Stateful(
        scopes = {Scope.LOCAL, Scope.CLUSTER},
        description =
                "The windows' statistics, and on a cluster which node has which partitions. Clearing them loses no record.")
@SystemResourceConsideration(
        resource = SystemResource.MEMORY,
        description = "Uses heap up to Memory Budget while it runs.")
@SeeAlso(MultiWaySemiStreamJoin.class)
@UseCase(
        description = "Pair each order with the payments that follow within ten minutes, and find the unpaid orders.",
        keywords = {"interval join", "correlate", "timeout"},
        configuration = """
                Set the attribute `join.side` to `left` on orders and to `right` on payments.
                Set "Left Key" and "Right Key" to `/order_id`, "Left Time" to `/placed_at` and "Right Time" to `/paid_at`.
                Set "Left Window" to `10 mins` and "Right Window" to `0 secs`. Connect 'window' back to this processor.
                Unpaid orders go to 'unmatched' once their ten minutes are over.
                """)
@UseCase(
        description = "Join two files, or two query results, on an id.",
        keywords = {"batch", "merge", "files", "csv"},
        configuration = """
                Set the attribute `join.side` to `left` on one file and to `right` on the other, and give each a connection of its own.
                Set "Window Type" to `Batch`, and "Left Key" and "Right Key" to `/id`. Connect 'window' back to this processor.
                The result is one FlowFile, with the name and the order of the left one.
                """)
@UseCase(
        description = "Match two sensors' readings that differ by at most 0.5, among the latest thousand of each.",
        keywords = {"band join", "tolerance", "count window"},
        configuration = """
                Set "Left Key" and "Right Key" to `/reading`, and "Key Tolerance" to `0.5`.
                Set "Window Type" to `Count`, and "Left Window" and "Right Window" to `1000`.
                Connect 'window' back to this processor.
                """)
public class WindowedStreamJoin extends AbstractSessionFactoryProcessor implements VerifiableProcessor {
    private static final Duration STATISTICS_INTERVAL = Duration.ofSeconds(1);

    private final TimeService time;
    private final FileAccess files;
    private final AtomicLong countedAsHeld = new AtomicLong();
    private final AtomicReference<@Nullable WindowJoinRuntime> running =
            new AtomicReference<@Nullable WindowJoinRuntime>(null);
    private volatile List<PropertyDescriptor> descriptors = WindowJoinProperties.all(WindowJoinRuntime.NO_STATISTICS);
    private volatile boolean sheds;
    private volatile boolean batches;
    private volatile long publishedAt;

    public WindowedStreamJoin() {
        this(new SystemTimeService(), FileAccess.LOCAL);
    }

    WindowedStreamJoin(TimeService time, FileAccess files) {
        this.time = time;
        this.files = files;
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return descriptors;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return batches
                ? WindowJoinRoutes.OF_BATCHES
                : sheds ? WindowJoinRoutes.WITH_SHED : WindowJoinRoutes.WITHOUT_SHED;
    }

    /** A flow from before Cluster Routing has partitioned its input itself, and has not balanced the loop. */
    @Override
    public void migrateProperties(PropertyConfiguration saved) {
        if (!saved.hasProperty(WindowJoinProperties.CLUSTER_ROUTING)) {
            saved.setProperty(WindowJoinProperties.CLUSTER_ROUTING, WindowJoinProperties.ClusterRouting.NONE.name());
        }
    }

    @Override
    public void onPropertyModified(
            PropertyDescriptor descriptor, @Nullable String oldValue, @Nullable String newValue) {
        if (descriptor.equals(WindowJoinProperties.OVERLOAD_POLICY)) {
            sheds = WindowJoinProperties.Overload.SHED.name().equals(newValue);
        } else if (descriptor.equals(WindowJoinProperties.WINDOW_TYPE)) {
            batches = WindowJoinProperties.WindowType.BATCH.name().equals(newValue);
        }
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
        return WindowJoinValidation.problems(context);
    }

    @Override
    public List<ConfigVerificationResult> verify(
            ProcessContext context, ComponentLog log, Map<String, String> attributes) {
        return WindowJoinVerifier.verify(context, getNodeTypeProvider().isConfiguredForClustering(), attributes, log);
    }

    @OnScheduled
    public void start(ProcessContext context) throws IOException {
        release();
        for (Relationship relationship : getRelationships()) {
            if (context.isRelationshipRetried(relationship) && !relationship.equals(WindowJoinRoutes.FAILURE)) {
                throw new ProcessException(
                        "Retry is set on " + relationship.getName()
                                + ", but a record cannot be taken out of the windows again. Switch it off, and retry in a later processor.");
            }
        }
        WindowJoinRuntime runtime = new WindowJoinRuntime(
                WindowJoinConfiguration.of(context, getNodeTypeProvider().isConfiguredForClustering()),
                ProcessorEnvironment.of(this, getLogger(), time, files),
                countedAsHeld,
                context.getStateManager(),
                getNodeTypeProvider());
        runtime.warnOfSetUp(Loop.OPEN);
        running.set(runtime);
        publishedAt = time.nanoTime();
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSessionFactory sessions) {
        WindowJoinRuntime runtime = running.get();
        Loop loop = context.isAutoTerminated(WindowJoinRoutes.WINDOW)
                ? Loop.TERMINATED
                : context.getAvailableRelationships().contains(WindowJoinRoutes.WINDOW) ? Loop.OPEN : Loop.FULL;
        if (runtime == null || !runtime.trigger(sessions, new StopSignal(this::isScheduled, time), loop)) {
            context.yield();
        }
        if (runtime != null && time.nanoTime() - publishedAt > STATISTICS_INTERVAL.toNanos()) {
            publish(context, runtime);
            runtime.warnOfSetUp(loop);
        }
    }

    private void publish(ProcessContext context, WindowJoinRuntime runtime) {
        publishedAt = time.nanoTime();
        runtime.publish(context.getStateManager())
                .ifPresent(statistics -> descriptors = WindowJoinProperties.all(statistics));
    }

    /** Terminate and offload skip {@code OnStopped}. Without a thread that refers to them, the windows go with this object. */
    @OnUnscheduled
    public void unschedule() {
        WindowJoinRuntime runtime = running.get();
        if (runtime != null) {
            runtime.stop();
        }
    }

    @OnStopped
    public void stop(ProcessContext context) {
        WindowJoinRuntime runtime = running.get();
        if (runtime != null) {
            publish(context, runtime);
            runtime.finish();
        }
        release();
    }

    @OnRemoved
    public void remove() {
        release();
        DiskFolder.remove(files, getIdentifier());
    }

    @OnShutdown
    public void release() {
        WindowJoinRuntime stopped = running.getAndSet(null);
        if (stopped != null) {
            stopped.stop();
        }
    }
}
