package io.mwjoin.tablejoin.config;

import io.mwjoin.format.ResultLayout;
import io.mwjoin.format.settings.FormatSettings;
import io.mwjoin.nifi.CommonProperties;
import io.mwjoin.path.KeyPath;
import io.mwjoin.source.TableRequest;
import io.mwjoin.table.lookup.EngineSettings;
import io.mwjoin.table.lookup.FetchMethod;
import io.mwjoin.table.lookup.Freshness;
import io.mwjoin.table.lookup.Strategy;
import io.mwjoin.tablejoin.definition.BadJoinException;
import io.mwjoin.tablejoin.definition.JoinDefinition;
import io.mwjoin.tablejoin.definition.JoinGraph;
import io.mwjoin.tablejoin.definition.ValueSource;
import io.mwjoin.value.Names;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.PropertyValue;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.lookup.LookupService;
import org.apache.nifi.processor.ProcessContext;
import org.jspecify.annotations.Nullable;

/** The processor's properties, parsed once. */
public record TableJoinConfiguration(
        FormatSettings format,
        JoinGraph graph,
        List<Join> joins,
        AttributeExpressions expressions,
        EngineSettings engineSettings,
        long diskBudget,
        ResultLayout layout,
        ZoneId zone,
        boolean nativeTimes,
        @Nullable String reasonField,
        boolean rejectsRowFaults,

        Duration lateRowWait,
        Duration queryTimeout) {

    /**
     * One join, with what NiFi supplies for it.
     *
     * @param attributes those among the join's values
     * @param provider its pool, or its lookup service
     * @param picksDatabase whether the pool picks its database by attribute
     * @param tenantExpressions those that pick the join's table and database
     */
    public record Join(
            JoinDefinition definition,
            List<ValueSource.Attribute> attributes,
            ControllerService provider,
            boolean picksDatabase,
            List<String> tenantExpressions,
            Freshness freshness,
            boolean copied) {
        /** Text that changes with its pool and its definition. */
        public String identity() {
            return provider.getIdentifier() + definition.request();
        }
    }

    public static TableJoinConfiguration of(ProcessContext context) {
        JoinGraph graph = graph(context, context.getProperties());
        List<Join> joins =
                graph.joins().stream().map(join -> join(context, join)).toList();
        return new TableJoinConfiguration(
                FormatSettings.of(context, TableJoinProperties.RECORD_READER, TableJoinProperties.RECORD_WRITER),
                graph,
                joins,
                new AttributeExpressions(
                        context,
                        joins.stream()
                                .flatMap(join -> Stream.concat(
                                        join.attributes().stream().map(ValueSource::text),
                                        join.tenantExpressions().stream()))),
                new EngineSettings(
                        Strategy.valueOf(context.getProperty(TableJoinProperties.STRATEGY)
                                .getValue()),
                        FetchMethod.valueOf(context.getProperty(TableJoinProperties.FETCH_METHOD)
                                .getValue()),
                        CommonProperties.bytes(context, TableJoinProperties.MEMORY_BUDGET),
                        context.getProperty(TableJoinProperties.CONCURRENT_QUERIES)
                                .asInteger(),
                        optionalCount(context, TableJoinProperties.WINDOW_SIZE),
                        optionalCount(context, TableJoinProperties.DISK_BUFFER_SIZE),
                        optionalCount(context, TableJoinProperties.FREQUENCY_THRESHOLD)),
                CommonProperties.bytes(context, TableJoinProperties.DISK_BUDGET),
                layout(context),
                CommonProperties.zone(context),
                FormatSettings.allowsTypedTimes(context)
                        && context.getProperty(TableJoinProperties.TIME_VALUES)
                                .getValue()
                                .equals("NATIVE"),
                reasonField(context),
                context.getProperty(TableJoinProperties.ROW_FAULTS).getValue().equals("REJECT_RECORD"),
                context.getProperty(TableJoinProperties.LATE_ROW_WAIT).asDuration(),
                context.getProperty(TableJoinProperties.QUERY_TIMEOUT).asDuration());
    }

    /** The joins come from {@code properties}, because nifi-mock's context gives no Expression Language unevaluated. */
    public static JoinGraph graph(PropertyContext context, Map<PropertyDescriptor, String> properties) {
        boolean csv = FormatSettings.isCsv(context);
        JoinGraph graph = new JoinGraph(
                AddedProperties.definitions(properties, CommonProperties.zone(context)),
                layout(context).isFlat(csv));
        if (csv) {
            requireOnlyColumns(graph);
        }
        requireReasonFieldToBeNoKey(graph, reasonField(context));
        return graph;
    }

    private static @Nullable String reasonField(PropertyContext context) {
        return StringUtils.stripToNull(
                context.getProperty(TableJoinProperties.REASON_FIELD).getValue());
    }

    private static void requireReasonFieldToBeNoKey(JoinGraph graph, @Nullable String field) {
        for (int join = 0; join < graph.joins().size() && field != null; join++) {
            if (graph.inputReferences(join).stream()
                    .anyMatch(steps ->
                            !steps.isEmpty() && Names.areAlike(steps.getFirst().name(), field))) {
                throw new BadJoinException(
                        graph.joins().get(join).name(),
                        "Reason Field would replace '%s', which holds its key. Choose another name for Reason Field."
                                .formatted(field));
            }
        }
    }

    private static void requireOnlyColumns(JoinGraph graph) {
        for (int join = 0; join < graph.joins().size(); join++) {
            if (!graph.destination(join).parents().isEmpty()) {
                throw new BadJoinException(
                        graph.joins().get(join).name(),
                        "Content Format is CSV, whose records have no child records. Set %s.into to /, or to one column."
                                .formatted(graph.joins().get(join).name()));
            }
            for (List<KeyPath.Step> steps : graph.inputReferences(join)) {
                if (steps.size() > 1 || steps.stream().anyMatch(KeyPath.Step::each)) {
                    throw new BadJoinException(
                            graph.joins().get(join).name(),
                            "Content Format is CSV, whose records have no child records or arrays, so %s can find nothing. Name a column, as in /%s, or the result of another join."
                                    .formatted(
                                            steps.stream()
                                                    .map(KeyPath.Step::toString)
                                                    .collect(Collectors.joining()),
                                            steps.getLast().name()));
                }
            }
        }
    }

    private static ResultLayout layout(PropertyContext context) {
        return ResultLayout.valueOf(
                context.getProperty(TableJoinProperties.RESULT_LAYOUT).getValue());
    }

    private static Join join(ProcessContext context, JoinDefinition definition) {
        boolean isService = definition.request().source() instanceof TableRequest.Service;
        ControllerService provider = isService
                ? own(context, definition, JoinSuffix.SERVICE).asControllerService(LookupService.class)
                : poolOf(context, definition).asControllerService(DBCPService.class);
        // Only a pool that picks its database has a filter, for the FlowFiles of one database.
        boolean picksDatabase = !isService && ((DBCPService) provider).getFlowFileFilter() != null;
        return new Join(
                definition,
                definition
                        .sources()
                        .filter(ValueSource.Attribute.class::isInstance)
                        .map(ValueSource.Attribute.class::cast)
                        .toList(),
                provider,
                picksDatabase,
                Stream.concat(
                                picksDatabase ? Stream.of(TenantTable.DATABASE_EXPRESSION) : Stream.empty(),
                                definition.request().expressions().stream())
                        .toList(),
                freshness(context, definition),
                isCopied(context, definition));
    }

    private static PropertyValue poolOf(PropertyContext context, JoinDefinition join) {
        return overridable(context, join, JoinSuffix.POOL, TableJoinProperties.POOL);
    }

    static boolean isCopied(PropertyContext context, JoinDefinition join) {
        PropertyValue copy = own(context, join, JoinSuffix.COPY);
        return copy != null && "true".equals(copy.getValue());
    }

    static Freshness freshness(PropertyContext context, JoinDefinition join) {
        Duration rows = overridable(context, join, JoinSuffix.CACHE_EXPIRATION, TableJoinProperties.CACHE_EXPIRATION)
                .asDuration();
        return new Freshness(
                rows == null && join.request().updatedColumn() != null ? Freshness.USUAL_EXPIRATION : rows,
                context.getProperty(TableJoinProperties.MISSING_KEY_EXPIRATION).asDuration(),
                context.getProperty(TableJoinProperties.MAXIMUM_STALENESS).asDuration());
    }

    /** A context may give null for a property that has not been added. */
    static PropertyValue own(PropertyContext context, JoinDefinition join, JoinSuffix suffix) {
        return context.getProperty(JoinSuffix.descriptor(join.name() + suffix.pattern));
    }

    private static PropertyValue overridable(
            PropertyContext context, JoinDefinition join, JoinSuffix suffix, PropertyDescriptor general) {
        PropertyValue own = own(context, join, suffix);
        return own != null && own.isSet() ? own : context.getProperty(general);
    }

    private static OptionalInt optionalCount(ProcessContext context, PropertyDescriptor property) {
        PropertyValue value = context.getProperty(property);
        return value.isSet() ? OptionalInt.of(value.asInteger()) : OptionalInt.empty();
    }

    /** Whether attributes pick any table or database. */
    public boolean hasTenants() {
        for (Join join : joins) {
            if (!join.tenantExpressions().isEmpty()) {
                return true;
            }
        }
        return false;
    }

    public Tenant tenantOf(Map<String, String> attributes) {
        return Tenant.of(joins, expressions, attributes);
    }
}
