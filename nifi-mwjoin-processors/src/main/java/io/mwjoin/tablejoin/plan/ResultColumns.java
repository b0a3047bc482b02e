package io.mwjoin.tablejoin.plan;

import io.mwjoin.path.KeyPath;
import io.mwjoin.table.TableSchema;
import io.mwjoin.table.TableSchema.ResultColumn;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.tablejoin.definition.BadJoinException;
import io.mwjoin.tablejoin.definition.Destination;
import io.mwjoin.tablejoin.definition.FieldClashes;
import io.mwjoin.tablejoin.definition.JoinDefinition;
import io.mwjoin.tablejoin.definition.JoinGraph;
import io.mwjoin.tablejoin.definition.ValueSource;
import io.mwjoin.types.Notation;
import io.mwjoin.types.ValueType;
import io.mwjoin.value.Names;
import io.mwjoin.value.PackedRow;
import io.mwjoin.value.RowPacker;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A join together with its table's columns: the names of its result fields, and its default row. Immutable. */
public final class ResultColumns {
    final JoinDefinition definition;
    final TableSchema table;
    final ValueType[] types;
    final List<String> fieldNames;

    /** The same for a format that allows only plain names. */
    final List<String> plainNames;
    /** Packed like a fetched row. */
    final byte @Nullable [] defaultRow;

    private ResultColumns(JoinDefinition definition, TableSchema table) {
        this.definition = definition;
        this.table = table;
        this.types = table.resultTypes();
        this.fieldNames = definition.fieldNames(labels());
        this.plainNames = Names.forAvro(labels());
        requireFittingConstants();
        this.defaultRow =
                definition.defaults().isEmpty() || definition.type() != JoinDefinition.Type.LEFT ? null : defaultRow();
    }

    String name() {
        return definition.name();
    }

    /** The columns that go into the output. Loose among the input's fields, a key column does so only if it is listed. */
    IntStream written(Destination into) {
        boolean withKeys = into.kind() != Destination.Kind.COLUMNS
                || !definition.request().columns().isEmpty();
        return IntStream.range(0, fieldNames.size())
                .filter(index -> withKeys || !(table.keyPart(column(index)) >= 0 || isOwnSearchedField(index)));
    }

    /** Whether the join searches this column for the value of an input field of the same name. */
    private boolean isOwnSearchedField(int index) {
        return table.bounds()
                        .anyMatch(bound -> bound.name().equals(column(index).name()))
                && FieldClashes.mayRepeatOwnKey(definition, fieldNames.get(index));
    }

    List<PackedRow> orDefault(List<PackedRow> found) {
        return found.isEmpty() && defaultRow != null ? List.of(new PackedRow(types, defaultRow)) : found;
    }

    Column column(int index) {
        return table.results().get(index).column();
    }

    private void requireFittingConstants() {
        for (int part = 0; part < definition.keys().size(); part++) {
            Column column = table.keys().get(part);
            if (definition.keys().get(part) instanceof ValueSource.Constant constant
                    && column.type().key(constant.value(), notation()) == null) {
                throw new BadJoinException(
                        name(),
                        "the constant %s is no value of the column '%s' (%s), and would find no row. Change it."
                                .formatted(
                                        constant.text(),
                                        column.name(),
                                        column.type().name()));
            }
        }
    }

    private List<String> labels() {
        List<String> labels = table.results().stream().map(ResultColumn::label).toList();
        Set<String> taken = new HashSet<>();
        for (String label : labels) {
            if (!taken.add(label)) {
                throw new BadJoinException(
                        name(),
                        "two columns are both called '%s'. Give one an alias in %s.columns.".formatted(label, name()));
            }
        }
        return labels;
    }

    /** Finds a result by its field's name, its alias or its column's name. */
    int indexOf(String wanted, String asker, String property) {
        return find(wanted)
                .orElseThrow(() -> new BadJoinException(
                        asker,
                        "the result of '%s' has no column %s. Change %s, or add the column to %1$s.columns. %s"
                                .formatted(
                                        name(), Names.quote(wanted), property, Names.suggestKey(wanted, fieldNames))));
    }

    private Optional<Integer> find(String wanted) {
        List<String> columns =
                table.results().stream().map(result -> result.column().name()).toList();
        return Stream.of(fieldNames, labels(), plainNames, columns)
                .map(names -> Names.find(wanted, names).map(names::indexOf))
                .flatMap(Optional::stream)
                .findFirst();
    }

    private byte[] defaultRow() {
        @Nullable Object[] row = new Object[types.length];
        definition.defaults().forEach((wanted, text) -> {
            if (definition.request().placeholder() != null && find(wanted).isEmpty()) {
                // It is only for inserted rows.
                return;
            }
            String property = name() + ".default." + wanted;
            int index = indexOf(wanted, name(), property);
            row[index] = column(index).type().value(text, notation());
            if (row[index] == null) {
                throw new BadJoinException(
                        name(),
                        "%s is no value of the column's type, %s. Change %s."
                                .formatted(
                                        Names.quote(text), column(index).type().name(), property));
            }
        });
        RowPacker packer = new RowPacker();
        for (int index = 0; index < row.length; index++) {
            packer.add(types[index], row[index]);
        }
        return packer.take();
    }

    private Notation notation() {
        return Notation.plain(definition.request().zone());
    }

    /**
     * The result columns of all joins, by number.
     *
     * @throws BadJoinException if a default, or a key that comes from another join, names a column that is not fetched
     */
    public static List<ResultColumns> ofAll(JoinGraph graph, List<TableSchema> tables) {
        List<ResultColumns> results = IntStream.range(0, tables.size())
                .mapToObj(join -> new ResultColumns(graph.joins().get(join), tables.get(join)))
                .toList();
        checkParentColumns(graph, results);
        FieldClashes.refuse(graph, join -> results.get(join)
                .written(graph.destination(join))
                .mapToObj(results.get(join).fieldNames::get)
                .toList());
        return results;
    }

    private static void checkParentColumns(JoinGraph graph, List<ResultColumns> results) {
        for (int reader = 0; reader < results.size(); reader++) {
            String name = results.get(reader).name();
            for (KeyPath path : results.get(reader).definition.paths()) {
                for (List<KeyPath.Step> reference : path.references()) {
                    graph.source(reader, reference).ifPresent(parent -> results.get(parent)
                            .indexOf(reference.getLast().name(), name, "the path " + path.text()));
                }
            }
        }
    }
}
