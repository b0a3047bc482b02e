package io.mwjoin.tablejoin.definition;

import io.mwjoin.path.KeyPath.Step;
import io.mwjoin.value.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Refuses joins that would write the same field, or replace a key, as far as that can be told without any input.
 * {@link OutputFields} finds the clashes that depend on the input or on the Record Writer.
 */
public final class FieldClashes {
    /** A field of the output. {@code inRows} marks a column in the rows of an array of results. */
    private record Written(int join, List<Step> path, boolean inRows) {}

    private final JoinGraph graph;
    private final List<Written> written = new ArrayList<>();

    private FieldClashes(JoinGraph graph) {
        this.graph = graph;
    }

    /** {@code columns} gives the field names of a join's columns, or none while they are unknown. */
    public static void refuse(JoinGraph graph, IntFunction<List<String>> columns) {
        FieldClashes clashes = new FieldClashes(graph);
        graph.order().forEach(join -> clashes.add(join, columns.apply(join)));
    }

    private void add(int join, List<String> columns) {
        JoinDefinition definition = graph.joins().get(join);
        Destination into = graph.destination(join);
        boolean byLayout = into.kind() == Destination.Kind.BY_LAYOUT;
        if (into.kind() == Destination.Kind.COLUMNS || (byLayout && !graph.writesOwnName(join))) {
            columns.stream()
                    .map(column -> byLayout ? definition.name() + "_" + column : column)
                    .filter(field -> !mayRepeatOwnKey(definition, field))
                    .forEach(field ->
                            add(new Written(join, below(graph.anchor(join), List.of(new Step(field, false))), false)));
        } else if (into.isInRecord()) {
            List<Step> field = byLayout ? List.of(new Step(definition.name(), false)) : into.path();
            add(new Written(join, below(graph.anchor(join), field), false));
            if (definition.givesArray()) {
                columns.forEach(column -> written.add(new Written(
                        join,
                        below(graph.anchor(join), List.of(new Step(definition.name(), true), new Step(column, false))),
                        true)));
            }
        }
    }

    /** A key column that is called like the field that it is joined to is not written. */
    public static boolean mayRepeatOwnKey(JoinDefinition join, String field) {
        return join.paths().stream()
                .flatMap(path -> path.references().stream())
                .anyMatch(reference -> !reference.isEmpty()
                        && Names.areAlike(reference.getLast().name(), field));
    }

    private static List<Step> below(List<Step> parent, List<Step> child) {
        return Stream.concat(parent.stream(), child.stream()).toList();
    }

    private void add(Written field) {
        JoinDefinition join = graph.joins().get(field.join());
        boolean placed = join.into().kind() != Destination.Kind.BY_LAYOUT;
        for (Written other : written) {
            List<Step> shorter = other.path().size() < field.path().size() ? other.path() : field.path();
            if ((placed || !other.inRows())
                    && JoinGraph.startsWith(other.path(), shorter)
                    && JoinGraph.startsWith(field.path(), shorter)) {
                throw new BadJoinException(
                        join.name(),
                        "it would write the field %s, and so would the join '%s'. Give one of them another .into or name, or alias the column with AS in .columns."
                                .formatted(
                                        JoinGraph.text(shorter),
                                        graph.joins().get(other.join()).name()));
            }
        }
        if (placed && !join.keepsExisting()) {
            requireNoKeyIn(field);
        }
        written.add(field);
    }

    private void requireNoKeyIn(Written field) {
        List<String> names = field.path().stream().map(Step::name).toList();
        for (int reader = 0; reader < graph.joins().size(); reader++) {
            for (List<Step> reference : graph.inputReferences(reader)) {
                boolean liesInMergedRecord = reference.size() > names.size()
                        && graph.joins().get(field.join()).mayMerge();
                if (!liesInMergedRecord
                        && reference.stream()
                                .limit(names.size())
                                .map(Step::name)
                                .toList()
                                .equals(names)) {
                    throw JoinGraph.hidesKey(
                            graph.joins().get(field.join()),
                            names.getLast(),
                            graph.joins().get(reader).name(),
                            JoinGraph.text(reference));
                }
            }
        }
    }
}
