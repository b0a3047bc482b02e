package io.mwjoin.tablejoin.config;

import io.mwjoin.format.settings.FormatSettings;
import io.mwjoin.nifi.CommonProperties;
import io.mwjoin.nifi.Validators;
import io.mwjoin.source.TableRequest;
import io.mwjoin.table.lookup.Freshness;
import io.mwjoin.tablejoin.definition.BadJoinException;
import io.mwjoin.tablejoin.definition.JoinDefinition;
import io.mwjoin.tablejoin.definition.JoinGraph;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;

/** What the properties of {@code MultiWaySemiStreamJoin} have to meet together. Each has already passed its own validator. */
public final class TableJoinValidation {

    private TableJoinValidation() {}

    public static List<ValidationResult> problems(ValidationContext context) {
        List<ValidationResult> problems = new ArrayList<>(FormatSettings.missingServices(
                context, List.of(TableJoinProperties.RECORD_READER, TableJoinProperties.RECORD_WRITER)));
        CommonProperties.tinyBudget(context, TableJoinProperties.MEMORY_BUDGET).ifPresent(problems::add);
        if (needsPool(context)) {
            problems.add(Validators.invalid(
                    TableJoinProperties.POOL.getName(),
                    TableJoinProperties.POOL.getName()
                            + " is required, unless every join has a NAME.pool or a NAME.service"));
        }
        try {
            JoinGraph graph = TableJoinConfiguration.graph(context, context.getProperties());
            for (JoinDefinition join : graph.joins()) {
                requireCopyToExpire(context, join);
                if (join.request().source() instanceof TableRequest.Service) {
                    ServiceValidation.validate(context, join);
                }
            }
            if (graph.joins().isEmpty()) {
                problems.add(
                        Validators.invalid(
                                "Joins",
                                "there is no join yet. Add a property named after a table, such as customer, whose value is the RecordPath of the foreign key, such as /customer_id"));
            }
        } catch (BadJoinException e) {
            problems.add(Validators.invalid(e.join(), e.problem()));
        }
        return problems;
    }

    /** It goes by the properties' names alone, so that it is reported beside a join's own problem. */
    private static boolean needsPool(ValidationContext context) {
        Map<String, Boolean> isServed = new HashMap<>();
        context.getProperties().forEach((property, value) -> JoinSuffix.parse(property.getName())
                .filter(parts -> property.isDynamic() && value != null)
                .ifPresent(parts -> isServed.merge(
                        parts.join(),
                        parts.suffix() == JoinSuffix.POOL || parts.suffix() == JoinSuffix.SERVICE,
                        Boolean::logicalOr)));
        return !context.getProperty(TableJoinProperties.POOL).isSet()
                && (isServed.isEmpty() || isServed.containsValue(false));
    }

    private static void requireCopyToExpire(ValidationContext context, JoinDefinition join) {
        Duration expiration = TableJoinConfiguration.isCopied(context, join)
                ? TableJoinConfiguration.freshness(context, join).rowExpiration()
                : Freshness.USUAL_EXPIRATION;
        if (expiration == null || expiration.isZero()) {
            throw new BadJoinException(
                    join.name(),
                    "a copy is older than the FlowFiles that it serves, so %s.copy needs an expiration. Set %1$s.cache.expiration to the greatest age that its rows may have, such as 1 hour."
                            .formatted(join.name()));
        }
    }
}
