package io.mwjoin.tablejoin.flow;

import io.mwjoin.format.Chunk;
import io.mwjoin.format.Content;
import io.mwjoin.format.JoinedRecord;
import io.mwjoin.format.OutputFactory;
import io.mwjoin.format.OutputFormat;
import io.mwjoin.format.OutputShape;
import io.mwjoin.format.OutputStyle;
import io.mwjoin.format.RecordOutput;
import io.mwjoin.format.ResultLayout;
import io.mwjoin.format.SchemaAttributes;
import io.mwjoin.format.settings.FormatSettings;
import io.mwjoin.nifi.Routing;
import io.mwjoin.record.BadContentException;
import io.mwjoin.table.PendingChunk;
import io.mwjoin.tablejoin.config.TableJoinRoutes;
import io.mwjoin.tablejoin.definition.BadJoinException;
import io.mwjoin.tablejoin.plan.Enricher;
import io.mwjoin.tablejoin.plan.FlowFileContext;
import io.mwjoin.tablejoin.plan.JoinPlan;
import io.mwjoin.tablejoin.plan.PlanCache;
import io.mwjoin.tablejoin.plan.RecordWarnings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/**
 * Routes one FlowFile's joined records into its outputs. Each output is opened at its first record. Owned by the
 * trigger's thread.
 */
final class TableJoinOutputs implements JobOutputs {

    private final SessionContext trigger;
    private final OutputFactory factory;
    private final Content content;
    private final FlowFile input;
    private final Supplier<RecordSchema> realFields;
    private final LateRowWait lateRowWait;

    private final RecordSchema inputSchema;
    private final JoinPlan plan;
    private final RecordWarnings recordWarnings;
    private final Map<Relationship, RecordOutput> outputs = new LinkedHashMap<>();
    private final Map<Relationship, RecordOutput> unchanged = new HashMap<>();
    private final Rejections rejections;
    private final Set<Relationship> stale = new HashSet<>();

    /** Null without a Reason Field. */
    private final @Nullable OutputShape reasonShape;

    private final Consumer<JoinedRecord> toSuccess = this::writeSuccess;

    private final Enricher enricher;
    private OutputFormat successFormat;
    private OutputShape successShape = OutputShape.NONE;

    /** Whether the record that is being written has the Reason Field of an earlier pass. */
    private boolean hasOldReason;

    /** Whether it has some other value under that name. */
    private boolean reasonFieldHasUserValue;

    private boolean dropsReasonField;

    private @Nullable RecordOutput success;
    private @Nullable RecordOutput unmatchedWithReason;
    private @Nullable Map<String, @Nullable String> rowAttributes;
    private long recordNumber;
    private long recordBytes;

    TableJoinOutputs(
            SessionContext trigger,
            FlowFile input,
            LateRowWait lateRowWait,
            Content content,
            RecordSchema inputSchema,
            PlanCache.Plans plans,
            FlowFileContext context,
            Supplier<RecordSchema> realFields)
            throws IOException, SchemaNotFoundException {
        this.trigger = trigger;
        this.input = input;
        this.realFields = realFields;
        this.factory = trigger.outputsOf(input);
        this.lateRowWait = lateRowWait;
        this.content = content;
        this.inputSchema = inputSchema;
        this.plan = plans.join();
        this.recordWarnings = context.warnings();
        this.rejections = new Rejections(trigger.configuration().joins());
        this.enricher = new Enricher(
                plan, context, trigger.configuration().engineSettings().bytesPerKeyLimit());
        this.reasonShape = plans.reason();
        this.successFormat = chooseSuccessFormat(null);
        content.locate(successShape, reasonShape == null ? Set.of() : reasonShape.newFields());
    }

    private OutputFormat chooseSuccessFormat(@Nullable String field) throws IOException, SchemaNotFoundException {
        return content.joined(style -> {
            successShape =
                    field == null ? joinedShape(style) : joinedShape(style).without(field);
            return successShape;
        });
    }

    @Override
    public void write(Chunk chunk, int record, PendingChunk<?> pending, long bytes, boolean lacksRow)
            throws IOException, SchemaNotFoundException {
        recordNumber++;
        recordBytes = bytes;
        String reasonField = trigger.configuration().reasonField();
        Object own = reasonField == null ? null : JoinedRecord.ownValue(chunk.base(record), reasonField);
        hasOldReason = Rejections.isReason(own);
        reasonFieldHasUserValue = !hasOldReason && own != null && !own.equals("");
        if (success == null) {
            // A FlowFile from unmatched loses the field. Where such records follow others, it can only be emptied.
            if (hasOldReason) {
                successFormat = chooseSuccessFormat(reasonField);
                dropsReasonField = true;
            }
            openSuccess();
        }
        if (lacksRow) {
            unchanged(TableJoinRoutes.WAIT)
                    .write(JoinedRecord.unchanged(chunk.base(record)), recordNumber, recordBytes);
            return;
        }
        boolean matched = enricher.enrich(chunk, record, pending, toSuccess);
        if (!matched) {
            writeUnmatched(chunk.base(record));
        }
        if (enricher.usedStaleRow()) {
            stale.add(matched ? TableJoinRoutes.SUCCESS : TableJoinRoutes.UNMATCHED);
        }
    }

    private void writeUnmatched(Object record) throws IOException, SchemaNotFoundException {
        rejections.count(enricher);
        OutputShape shape = reasonShape;
        if (shape == null) {
            unchanged(TableJoinRoutes.UNMATCHED).write(JoinedRecord.unchanged(record), recordNumber, recordBytes);
            return;
        }
        if (unmatchedWithReason == null) {
            OutputFormat format = content.joined(style -> shape);
            format.warnings().forEach(trigger.bulletins()::warn);
            unmatchedWithReason =
                    format.open(factory).without(SchemaAttributes.outdated(input.getAttributes(), format));
            outputs.put(TableJoinRoutes.UNMATCHED, unmatchedWithReason);
        }
        String field = Objects.requireNonNull(trigger.configuration().reasonField());
        if (reasonFieldHasUserValue) {
            recordWarnings.replacedByReason(field);
        }
        unmatchedWithReason.write(rejections.withReasons(record, enricher), recordNumber, recordBytes);
    }

    private void writeSuccess(JoinedRecord record) {
        if (rowAttributes == null) {
            rowAttributes = enricher.attributes();
        }
        if (dropsReasonField && reasonFieldHasUserValue) {
            throw new BadContentException(
                    "The Reason Field holds an earlier reason in the first record, and a value of your own in record %d. Choose another name for Reason Field."
                            .formatted(recordNumber));
        }
        try {
            Objects.requireNonNull(success)
                    .write(
                            hasOldReason
                                    ? record.overwriting(Objects.requireNonNull(
                                            trigger.configuration().reasonField()))
                                    : record,
                            recordNumber,
                            recordBytes + enricher.arrayBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        trigger.stopSignal().wroteRecord();
    }

    private void openSuccess() throws IOException, SchemaNotFoundException {
        success = successFormat.open(factory);
        if (dropsReasonField || !successShape.additions().isEmpty()) {
            success.without(SchemaAttributes.outdated(input.getAttributes(), successFormat));
        }
        outputs.put(TableJoinRoutes.SUCCESS, success);
    }

    /** The output for {@code unmatched} or {@code wait}, which is opened if need be. */
    private RecordOutput unchanged(Relationship relationship) throws IOException, SchemaNotFoundException {
        RecordOutput output = unchanged.get(relationship);
        if (output == null) {
            output = (relationship.equals(TableJoinRoutes.WAIT)
                            ? lateRowWait.waitFormat(content, inputSchema)
                            : content.unchanged())
                    .open(factory);
            unchanged.put(relationship, output);
            outputs.put(relationship, output);
        }
        return output;
    }

    @Override
    public boolean isBehind(boolean complete) {
        return success != null && success.isBehind(complete);
    }

    @Override
    public void transfer() throws IOException, SchemaNotFoundException {
        boolean hadRecords = success != null;
        if (!hadRecords) {
            openSuccess();
        } else if (Objects.requireNonNull(success).count() == 0) {
            Objects.requireNonNull(outputs.remove(TableJoinRoutes.SUCCESS)).discard();
        }
        List<String> warnings = new ArrayList<>();
        if (hadRecords) {
            warnings.addAll(plan.warnings(realFields));
            warnings.addAll(successFormat.warnings());
            warnings.addAll(content.warnings());
        }
        warnings.forEach(trigger.bulletins()::warn);
        recordWarnings.forEach(realFields, (problem, warning) -> {
            trigger.bulletins().warn(problem, warning);
            warnings.add(warning);
        });
        Map<Relationship, FlowFile> finished = new LinkedHashMap<>();
        for (Map.Entry<Relationship, RecordOutput> output : outputs.entrySet()) {
            finished.put(output.getKey(), output.getValue().finish(attributes(output.getKey(), warnings)));
        }
        finished.computeIfPresent(
                TableJoinRoutes.SUCCESS,
                (route, flowFile) -> rowAttributes == null
                        ? flowFile
                        : Routing.withAttributes(trigger.session(), flowFile, rowAttributes));
        finished.computeIfPresent(
                TableJoinRoutes.WAIT, (wait, flowFile) -> trigger.session().penalize(flowFile));
        finished.forEach((relationship, flowFile) -> trigger.session().transfer(flowFile, relationship));
        outputs.forEach(
                (relationship, output) -> Routing.countRecords(trigger.session(), relationship, output.count()));
        trigger.session().remove(input);
    }

    private Map<String, String> attributes(Relationship relationship, List<String> warnings) throws IOException {
        Map<String, String> attributes = relationship.equals(TableJoinRoutes.WAIT)
                ? lateRowWait.waitAttributes(content, inputSchema)
                : new HashMap<>();
        if (!warnings.isEmpty()) {
            attributes.put(TableJoinRoutes.WARNING, String.join(" ", warnings));
        }
        if (relationship.equals(TableJoinRoutes.UNMATCHED)) {
            attributes.putAll(rejections.attributes());
        }
        if (stale.contains(relationship)) {
            attributes.put(TableJoinRoutes.STALE, "true");
        }
        return attributes;
    }

    @Override
    public void discard() {
        outputs.values().forEach(RecordOutput::discard);
        outputs.clear();
    }

    @Override
    public void release() {
        outputs.values().forEach(RecordOutput::release);
    }

    /** Where the content decides the layout, a clash of flat names must not hold up the FlowFiles of other formats. */
    private OutputShape joinedShape(OutputStyle style) {
        try {
            return enricher.shape(style);
        } catch (BadJoinException e) {
            boolean flatByContent = style.flat()
                    && trigger.configuration().layout() == ResultLayout.AUTOMATIC
                    && trigger.configuration().format() instanceof FormatSettings.Automatic;
            throw flatByContent ? new BadContentException(String.valueOf(e.getMessage())) : e;
        }
    }
}
