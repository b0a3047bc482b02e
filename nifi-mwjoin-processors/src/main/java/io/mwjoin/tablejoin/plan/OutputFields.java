package io.mwjoin.tablejoin.plan;

import io.mwjoin.format.AddedColumn;
import io.mwjoin.format.OutputShape;
import io.mwjoin.format.OutputStyle;
import io.mwjoin.path.KeyPath;
import io.mwjoin.record.BadContentException;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.tablejoin.definition.BadJoinException;
import io.mwjoin.tablejoin.definition.Destination;
import io.mwjoin.tablejoin.definition.JoinDefinition;
import io.mwjoin.tablejoin.definition.JoinGraph;
import io.mwjoin.value.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The names under which the joined rows go into the records of one input schema, in one style. Immutable. */
final class OutputFields {
    /**
     * A joined field whose effect on the input's field of that name depends on the record.
     *
     * @param column its place in the row, or -1 for a field that holds whole rows
     * @param namedByUser whether the user wrote this very name
     */
    record Guard(BoundJoin join, String field, int column, boolean namedByUser) {}

    final OutputShape shape;

    /** By the number of their scope. */
    private final List<List<Guard>> guards;

    private final OutputStyle style;
    private final Map<Integer, Set<Integer>> columnsRead;

    /** The fields of one scope that have been given out, those among them that yield to the input's, and those that may not. */
    private record Claims(Scope scope, Set<String> taken, Set<String> kept, Set<String> overwritable) {}

    OutputFields(PathBinder paths, OutputStyle style) {
        this.style = style;
        this.columnsRead = paths.columnsRead;
        this.guards = Stream.<List<Guard>>generate(ArrayList::new)
                .limit(paths.scopeCount())
                .toList();
        this.shape = shapeOf(paths.root);
    }

    List<Guard> guardsOf(Scope scope) {
        return guards.get(scope.number);
    }

    private OutputShape shapeOf(Scope parent) {
        Claims claims = new Claims(parent, new HashSet<>(), new HashSet<>(), new HashSet<>());
        List<OutputShape.Addition> list = new ArrayList<>();
        for (Scope.Slot slot : parent.slots) {
            list.add(
                    switch (slot) {
                        case Scope.Child(Scope scope) -> {
                            claims.taken().add(scope.field);
                            yield new OutputShape.Child(
                                    scope.field, scope.kind == Scope.Kind.ELEMENTS, scope.isResult, shapeOf(scope));
                        }
                        case Scope.CurrentRow(BoundJoin join) -> row(join, claims);
                        case Scope.AllRows all ->
                            new OutputShape.Rows(
                                    claimOwnField(all.join(), claims),
                                    columns(all.join()),
                                    all.inner() == null ? OutputShape.NONE : shapeOf(all.inner()));
                    });
        }
        return new OutputShape(list, claims.kept(), claims.overwritable());
    }

    private OutputShape.Addition row(BoundJoin join, Claims claims) {
        if (join.merges() || join.into().kind() == Destination.Kind.COLUMNS) {
            return looseColumns(join, "", claims);
        }
        return style.flat() && join.into().kind() == Destination.Kind.BY_LAYOUT
                ? looseColumns(join, join.columns().name() + "_", claims)
                : new OutputShape.Row(claimOwnField(join, claims), columns(join));
    }

    private String nameOf(BoundJoin join, int column) {
        return (style.plainNames() ? join.columns().plainNames : join.columns().fieldNames).get(column);
    }

    private List<AddedColumn> columns(BoundJoin join) {
        return join.columns()
                .written(join.into())
                .mapToObj(index -> column(join, index, nameOf(join, index)))
                .toList();
    }

    /** A column that would have the name of its own key's field is left out, so that the field keeps the input's value. */
    private OutputShape.Columns looseColumns(BoundJoin join, String prefix, Claims claims) {
        ResultColumns result = join.columns();
        boolean namedByUser =
                prefix.isEmpty() && !result.definition.request().columns().isEmpty();
        List<AddedColumn> columns = new ArrayList<>();
        result.written(join.into()).forEach(index -> {
            String name = prefix + nameOf(join, index);
            int part = result.table.keyPart(result.column(index));
            if (part < 0 || !Names.areAlike(name, join.keyFields().get(part))) {
                columns.add(column(join, index, claim(new Guard(join, name, index, namedByUser), claims)));
            }
        });
        return new OutputShape.Columns(columns);
    }

    private AddedColumn column(BoundJoin join, int index, String field) {
        ResultColumns result = join.columns();
        Column column = result.column(index);
        boolean isKey = result.fieldNames.size() > 1 && result.table.keyPart(column) >= 0;
        boolean isRead = columnsRead.getOrDefault(join.number(), Set.of()).contains(index);
        return new AddedColumn(
                index,
                field,
                result.table.subject(),
                column.name(),
                column.kind(),
                column.type().precision(),
                column.type().scale(),
                !isKey && !isRead);
    }

    private String claimOwnField(BoundJoin join, Claims claims) {
        String name = join.into().kind() == Destination.Kind.ROW
                ? join.into().path().getLast().name()
                : join.columns().name();
        return claim(new Guard(join, name, -1, true), claims);
    }

    /** Returns the field's name, if no key and no other result has it. */
    private String claim(Guard guard, Claims claims) {
        JoinDefinition definition = guard.join().columns().definition;
        String name = guard.field();
        Scope.KeyUse key = claims.scope().keyFields.get(name);
        if (key != null && !definition.keepsExisting()) {
            BadJoinException clash = JoinGraph.hidesKey(definition, name, key.join(), key.path());
            throw key.exact() ? clash : new BadContentException(String.valueOf(clash.getMessage()));
        }
        if (!claims.taken().add(name)) {
            throw new BadJoinException(
                    definition.name(),
                    "another join also gives a field called '" + name + "'. Rename one of them, or alias the column.");
        }
        if (definition.keepsExisting()) {
            claims.kept().add(name);
        } else if (!alwaysReplaces(guard, claims.scope())) {
            guards.get(claims.scope().number).add(guard);
            if (definition.existing() == JoinDefinition.Existing.UNSET) {
                claims.kept().add(name);
                claims.overwritable().add(name);
            }
        }
        return name;
    }

    /**
     * Another join's rows have no field of the input. An inner join has a row for every record that it lets pass, unless a
     * predicate leaves some elements out.
     */
    private static boolean alwaysReplaces(Guard guard, Scope scope) {
        JoinDefinition definition = guard.join().columns().definition;
        boolean alwaysHasRow =
                definition.type().needsRow() && definition.paths().stream().noneMatch(KeyPath::filtersElements);
        return scope.kind == Scope.Kind.ROWS
                || (alwaysHasRow && (guard.namedByUser() || definition.existing() == JoinDefinition.Existing.REPLACE));
    }
}
