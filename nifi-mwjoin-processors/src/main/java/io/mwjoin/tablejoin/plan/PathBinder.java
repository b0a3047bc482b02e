package io.mwjoin.tablejoin.plan;

import io.mwjoin.path.BoundPath;
import io.mwjoin.path.FieldPath;
import io.mwjoin.path.KeyPath;
import io.mwjoin.path.KeyPath.Step;
import io.mwjoin.record.Schemas;
import io.mwjoin.source.TableRequest.RowsPerKey;
import io.mwjoin.tablejoin.definition.BadJoinException;
import io.mwjoin.tablejoin.definition.JoinDefinition;
import io.mwjoin.tablejoin.definition.JoinGraph;
import io.mwjoin.tablejoin.definition.ValueSource;
import io.mwjoin.value.Names;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** Resolves the joins' paths against one input schema, into a tree of scopes. */
final class PathBinder {
    final Scope root;
    /** By number; a join inside an array that the input lacks is left out. */
    final Map<Integer, BoundJoin> joins = new HashMap<>();

    final Set<String> warnings = new LinkedHashSet<>();
    /** By join, the result columns that other joins read. */
    final Map<Integer, Set<Integer>> columnsRead = new HashMap<>();

    /** By the warning, the references to fields that the input lacks. */
    final Map<String, Read> missingFields = new LinkedHashMap<>();

    record Read(String join, List<Step> reference) {}

    private final JoinGraph graph;
    private final Set<Integer> merging;
    private final List<ResultColumns> results;
    private int scopeCount;

    PathBinder(JoinGraph graph, List<ResultColumns> results, RecordSchema input, Set<Integer> merging) {
        this.merging = merging;
        this.graph = graph;
        this.results = results;
        this.root = new Scope(scopeCount++, Scope.Kind.RECORD, null, "", -1, input);
        graph.order().forEach(this::bind);
        graph.order().stream().map(joins::get).filter(Objects::nonNull).forEach(this::place);
        root.layOut();
    }

    int scopeCount() {
        return scopeCount;
    }

    private void bind(int number) {
        ResultColumns result = results.get(number);
        JoinDefinition definition = result.definition;

        Scope scope = graph.anchor(number).isEmpty()
                ? root
                : scopeAt(number, graph.anchor(number), definition.paths().getFirst());
        if (scope == null) {
            return;
        }

        List<Integer> parents = graph.parents(number);
        boolean single = scope == root && parents.stream().allMatch(this::givesOneRow);
        BoundJoin join = new BoundJoin(
                number,
                result,
                scope,
                graph.destination(number),
                merging.contains(number),
                parents,
                definition.keys().stream().map(key -> value(number, key)).toList(),
                definition.keys().stream()
                        .map(key -> key instanceof ValueSource.Path(KeyPath path) ? ownField(number, scope, path) : "")
                        .toList(),
                definition.searched().stream()
                        .map(value -> value(number, value))
                        .toList(),
                single);
        joins.put(number, join);
        scope.joins.add(join);
    }

    private void place(BoundJoin join) {
        Scope scope = join.scope();
        for (Step step : join.merges() ? join.into().path() : join.into().parents()) {
            scope = childScope(scope, step.name(), Scope.Kind.RECORD, -1);
            if (scope.kind != Scope.Kind.RECORD) {
                throw new BadJoinException(
                        join.columns().name(),
                        "%s.into leads through '%s', which another join reads as an array. Change %1$s.into."
                                .formatted(join.columns().name(), step.name()));
            }
            scope.leadsToResult = true;
        }
        if (join.merges()) {
            scope.isResult = true;
            noteKeysIn(scope, mergedRecordOf(join.number()));
        }
        if (join.into().isInRecord()) {
            scope.results.add(join);
        }
    }

    private List<Step> mergedRecordOf(int join) {
        return Stream.concat(graph.anchor(join).stream(), graph.destination(join).path().stream())
                .toList();
    }

    /** No merged column may take the place of a key. */
    private void noteKeysIn(Scope scope, List<Step> path) {
        for (int reader : graph.order()) {
            for (List<Step> reference : graph.inputReferences(reader)) {
                if (reference.size() > path.size() && JoinGraph.startsWith(reference, path)) {
                    scope.keyFields.putIfAbsent(
                            reference.get(path.size()).name(),
                            new Scope.KeyUse(results.get(reader).name(), JoinGraph.text(reference), false));
                }
            }
        }
    }

    private boolean givesOneRow(int join) {
        return Objects.requireNonNull(joins.get(join)).single()
                && results.get(join).definition.request().rows() != RowsPerKey.EACH;
    }

    private @Nullable Scope scopeAt(int reader, List<Step> steps, KeyPath path) {
        Scope scope = root;
        for (int depth = 0; depth < steps.size() && scope != null; depth++) {
            scope = child(reader, scope, steps.get(depth), path);
        }
        return scope;
    }

    private @Nullable Scope child(int reader, Scope parent, Step step, KeyPath path) {
        Optional<BoundJoin> rows = parent.joins.stream()
                .filter(join -> join.columns().definition.givesArray()
                        && join.columns().name().equals(step.name()))
                .findFirst();
        String field = rows.isPresent() ? step.name() : keyField(reader, parent, step, path);
        if (field == null) {
            return null;
        }
        Scope.Kind kind = rows.isPresent() ? Scope.Kind.ROWS : step.each() ? Scope.Kind.ELEMENTS : Scope.Kind.RECORD;
        return childScope(parent, field, kind, rows.map(BoundJoin::number).orElse(-1));
    }

    private Scope childScope(Scope parent, String field, Scope.Kind kind, int rowsOf) {
        for (Scope child : parent.children) {
            if (child.field.equals(field) && child.rowsOf == rowsOf) {
                return child;
            }
        }
        // An array that is always empty or null has no record schema, and cannot be told from an array of text until a
        // value comes.
        RecordSchema schema = kind == Scope.Kind.ROWS
                ? Schemas.EMPTY
                : Objects.requireNonNullElse(Schemas.childOf(parent.schema, field), Schemas.EMPTY);
        Scope child = new Scope(scopeCount++, kind, parent, field, rowsOf, schema);
        parent.children.add(child);
        return child;
    }

    private BoundJoin.BoundValue value(int reader, ValueSource value) {
        boolean fromInput = value instanceof ValueSource.Path(KeyPath path)
                && path.references().stream()
                        .allMatch(reference -> graph.source(reader, reference).isEmpty());
        return new BoundJoin.BoundValue(value, source(reader, value), fromInput);
    }

    private BoundPath<RecordCursor> source(int reader, ValueSource value) {
        return switch (value) {
            case ValueSource.Path(KeyPath path) ->
                BoundPath.of(
                        "Join '" + results.get(reader).name() + "'",
                        path,
                        reference -> source(reader, reference, path),
                        cursor -> cursor.root().whole());
            case ValueSource.Constant constant -> cursor -> constant.value();
            case ValueSource.Attribute attribute -> cursor -> cursor.attribute(attribute);
        };
    }

    private BoundPath<RecordCursor> source(int reader, List<Step> reference, KeyPath path) {
        Optional<Integer> parent = graph.source(reader, reference);
        if (parent.isPresent()) {
            int join = parent.get();
            int column = results.get(join)
                    .indexOf(reference.getLast().name(), results.get(reader).name(), "the path " + path.text());
            columnsRead.computeIfAbsent(join, unused -> new HashSet<>()).add(column);
            // SQL compares a CHAR without its padding.
            return results.get(join).column(column).type().isPadded()
                    ? cursor ->
                            cursor.column(join, column) instanceof String text ? StringUtils.stripEnd(text, " ") : null
                    : cursor -> cursor.column(join, column);
        }
        List<Step> array = JoinGraph.throughLastArray(reference);
        Scope scope = Objects.requireNonNull(scopeAt(reader, array, path));
        FieldPath fields = fieldsAt(reader, scope, reference.subList(array.size(), reference.size()), path);
        if (fields == null) {
            return cursor -> null;
        }
        return scope == root ? cursor -> fields.read(cursor.root()) : cursor -> fields.read(cursor.element(scope));
    }

    /** Null, with a warning, where the input's schema has no such chain of fields. */
    private @Nullable FieldPath fieldsAt(int reader, Scope scope, List<Step> steps, KeyPath path) {
        if (!steps.isEmpty() && keyField(reader, scope, steps.getFirst(), path) == null) {
            return null;
        }
        FieldPath fields = FieldPath.resolve(scope.schema, steps);
        FieldPath.MissingField missing = fields.missing();
        if (fields.notARecord() != null) {
            warnings.add(
                    "Join '%s' reads %s, but the field '%s' holds no single record. Check the path; an array is written as %3$s[*]."
                            .formatted(results.get(reader).name(), path.text(), fields.notARecord()));
            return null;
        }
        if (missing != null) {
            warnOf(missing, reader, path);
            return null;
        }
        return fields;
    }

    private @Nullable String keyField(int reader, Scope scope, Step step, KeyPath path) {
        boolean holdsNoRecords = scope != root && scope.schema.getFieldCount() == 0;
        String field = Schemas.fieldName(scope.schema, step.name());
        if (field != null) {
            scope.keyFields.putIfAbsent(
                    field, new Scope.KeyUse(results.get(reader).name(), path.text(), field.equals(step.name())));
        } else if (!holdsNoRecords) {
            warnOf(new FieldPath.MissingField(step.name(), scope.schema.getFieldNames()), reader, path);
        }
        return field;
    }

    private void warnOf(FieldPath.MissingField missing, int reader, KeyPath path) {
        String join = results.get(reader).name();
        List<Step> reference = path.references().stream()
                .filter(steps -> steps.stream().anyMatch(step -> step.name().equals(missing.name())))
                .findFirst()
                .orElse(List.of(new Step(missing.name(), false)));
        missingFields.put(
                "Join '%s' reads %s, but the input has no single field '%s'. Its fields there are %s."
                        .formatted(join, path.text(), missing.name(), Names.list(missing.available())),
                new Read(join, reference));
    }

    private String ownField(int reader, Scope scope, KeyPath path) {
        if (path.expression() != null) {
            return "";
        }
        List<Step> reference = path.references().getFirst();
        List<Step> anchor = graph.anchor(reader);
        if (merging.contains(reader)) {
            return reference.subList(0, reference.size() - 1).equals(mergedRecordOf(reader))
                    ? reference.getLast().name()
                    : "";
        }
        boolean isHere = reference.subList(0, reference.size() - 1).equals(anchor);
        if (isHere && scope.kind == Scope.Kind.ROWS) {
            ResultColumns rows = results.get(scope.rowsOf);
            return rows.fieldNames.get(rows.indexOf(reference.getLast().name(), rows.name(), path.text()));
        }
        return isHere
                ? Objects.requireNonNullElse(
                        Schemas.fieldName(scope.schema, reference.getLast().name()), "")
                : "";
    }
}
