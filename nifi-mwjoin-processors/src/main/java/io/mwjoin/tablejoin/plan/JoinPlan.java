package io.mwjoin.tablejoin.plan;

import io.mwjoin.format.FieldSelection;
import io.mwjoin.format.OutputStyle;
import io.mwjoin.path.PathAdvice;
import io.mwjoin.tablejoin.definition.JoinGraph;
import io.mwjoin.tablejoin.definition.ValueSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** Where the joins' keys lie in the records of one input schema, and where their rows go. Thread-safe. */
public final class JoinPlan {
    final PathBinder paths;
    /** By join. Null for a join inside an array that the input lacks. */
    final List<@Nullable KeyFinder> finders = new ArrayList<>();

    private final boolean[] neverMatches;

    /** Each is made when it is first asked for, because only that style's names may clash. */
    private final Map<OutputStyle, OutputFields> fields = new ConcurrentHashMap<>();

    public JoinPlan(JoinGraph graph, List<ResultColumns> results, RecordSchema input, Set<Integer> merging) {
        this.paths = new PathBinder(graph, results, input, merging);
        this.neverMatches = new boolean[results.size()];
        for (int number = 0; number < results.size(); number++) {
            BoundJoin join = paths.joins.get(number);
            neverMatches[number] =
                    join == null && results.get(number).definition.type().needsRow();
            finders.add(join == null ? null : new KeyFinder(join, paths));
        }
    }

    /** The fields of the input that the joins read. */
    public static FieldSelection fieldsOf(JoinGraph graph) {
        FieldSelection fields = new FieldSelection();
        for (int join = 0; join < graph.joins().size(); join++) {
            graph.inputReferences(join).forEach(fields::select);
        }
        return fields;
    }

    /** Likely mistakes in the paths, which concern every FlowFile of this schema. {@code realFields} is asked only for advice. */
    public List<String> warnings(Supplier<RecordSchema> realFields) {
        List<String> warnings = new ArrayList<>(paths.warnings);
        paths.missingFields.forEach(
                (warning, read) -> warnings.add(
                        warning
                                + PathAdvice.instead(read.reference(), read.join(), realFields.get())
                                        .orElse(
                                                " Check the path. With a Record Reader for CSV, also check its separator and header line.")));
        return warnings;
    }

    OutputFields fields(OutputStyle style) {
        return fields.computeIfAbsent(style, unused -> new OutputFields(paths, style));
    }

    /** Whether no record can have more than one key for this join. */
    public boolean hasOneKeyEach(int join) {
        KeyFinder finder = finders.get(join);
        return finder == null || finder.join.single();
    }

    int joinCount() {
        return finders.size();
    }

    RecordCursor newCursor(Map<ValueSource.Attribute, String> attributes) {
        return new RecordCursor(paths.scopeCount(), joinCount(), attributes);
    }

    /** Whether this is an inner join inside an array that the input lacks altogether. */
    boolean neverMatches(int join) {
        return neverMatches[join];
    }
}
