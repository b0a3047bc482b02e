package io.mwjoin.tablejoin.plan;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.mwjoin.format.FieldSelection;
import io.mwjoin.format.OutputShape;
import io.mwjoin.table.TableSchema;
import io.mwjoin.tablejoin.definition.JoinGraph;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** The plans for the input schemas that were met lately, for one set of table descriptions. Thread-safe. */
public final class PlanCache {
    private static final int MAX_PLANS = 64;

    /** {@code reason} is what is added to an unmatched record, if anything. Like every shape, it serves one input schema. */
    public record Plans(JoinPlan join, @Nullable OutputShape reason) {}

    /** {@code merging} are the joins whose rows are merged into a child record. */
    private record Input(RecordSchema schema, Set<Integer> merging) {}

    private final JoinGraph graph;
    private final FieldSelection fields;
    private final LoadingCache<Input, Plans> plans;

    public PlanCache(JoinGraph graph, List<TableSchema> tables, @Nullable String reasonField) {
        List<ResultColumns> results = ResultColumns.ofAll(graph, tables);
        this.graph = graph;
        this.fields = JoinPlan.fieldsOf(graph);
        this.plans = Caffeine.newBuilder()
                .maximumSize(MAX_PLANS)
                .executor(Runnable::run)
                .build(input -> {
                    return new Plans(
                            new JoinPlan(graph, results, input.schema(), input.merging()),
                            reasonField == null ? null : OutputShape.ofText(reasonField, "Reason Field"));
                });
    }

    /** What the joins need of any input. */
    public FieldSelection fields() {
        return fields;
    }

    public Plans of(RecordSchema schema, Predicate<List<String>> mayHoldRecord) {
        return plans.get(new Input(schema, graph.merging(mayHoldRecord)));
    }
}
