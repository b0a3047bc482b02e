package io.mwjoin.format.direct;

import io.mwjoin.format.FieldSelection;
import io.mwjoin.format.OutputShape;
import io.mwjoin.record.FieldMap;
import io.mwjoin.record.Schemas;
import io.mwjoin.value.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** A {@link FieldSelection} under the names that one FlowFile really has. Immutable. */
public final class BoundSelection {
    private static final int RECENT_NAMES = 256;
    private static final BoundSelection EVERYTHING = new BoundSelection(Map.of(), List.of(), List.of(), true);
    private static final Field DECODED_ONLY = new Field(-1, true, false, EVERYTHING);

    /**
     * What a reader has to do with a field.
     *
     * @param slot its place among the selected fields, or -1
     * @param located whether the writer has to know where its bytes lie, because it replaces or extends the field
     * @param inside what is selected in the records that it holds
     */
    public record Field(int slot, boolean decoded, boolean located, BoundSelection inside) {}

    private record Recent(
            String name, @Nullable Field exact, @Nullable Field inAnySpelling) {}

    /** The names that were asked for lately, which spares each field of each record a comparison of text. A race only loses one. */
    private final @Nullable Recent[] recent = new Recent[RECENT_NAMES];

    final FieldMap.Layout layout;
    final int slots;
    final boolean whole;
    private final Map<String, Field> fields;
    private final List<String> selected;
    /** The fields that paths read and that no writer replaces. Each record of a JSON file may spell them in its own way. */
    private final List<String> inAnySpelling;

    private BoundSelection(
            Map<String, Field> fields, List<String> selected, List<String> inAnySpelling, boolean whole) {
        this.inAnySpelling = inAnySpelling;
        this.fields = fields;
        this.selected = selected;
        this.layout = new FieldMap.Layout(selected);
        this.slots = selected.size();
        this.whole = whole;
    }

    /** For records that get no joined fields. */
    public static BoundSelection of(FieldSelection selection, RecordSchema schema) {
        return of(selection, schema, OutputShape.NONE);
    }

    /** The fields that {@code shape} replaces or extends are located. */
    static BoundSelection of(FieldSelection selection, RecordSchema schema, OutputShape shape) {
        return of(selection, schema, shape, false);
    }

    private static BoundSelection of(
            FieldSelection selection, RecordSchema schema, OutputShape shape, boolean inWhole) {
        boolean whole = inWhole || selection.isWhole();
        Map<String, Field> fields = new HashMap<>();
        shape.newFields()
                .forEach(name -> fields.put(name, new Field(-1, whole || shape.mayOverwrite(name), true, EVERYTHING)));
        List<String> read = selection.children().keySet().stream()
                .map(wanted -> Schemas.fieldName(schema, wanted))
                .filter(Objects::nonNull)
                .toList();
        List<String> selected = Stream.concat(read.stream(), shape.childFields().stream())
                .distinct()
                .toList();
        for (int slot = 0; slot < selected.size(); slot++) {
            String name = selected.get(slot);
            FieldSelection inner = Objects.requireNonNullElseGet(
                    selection.under(wanted -> name.equals(Schemas.fieldName(schema, wanted))), FieldSelection::new);
            OutputShape within = shape.within(name);
            BoundSelection inside = inner.leadsOn() || within != null
                    ? of(
                            inner,
                            Objects.requireNonNullElse(Schemas.childOf(schema, name), Schemas.EMPTY),
                            Objects.requireNonNullElse(within, OutputShape.NONE),
                            whole)
                    : EVERYTHING;
            fields.put(
                    name,
                    new Field(slot, true, within != null || shape.newFields().contains(name), inside));
        }
        return new BoundSelection(
                fields,
                selected,
                read.stream().filter(name -> !shape.newFields().contains(name)).toList(),
                whole);
    }

    /** The same, with these further fields located and decoded. None of them may be selected. */
    BoundSelection locating(Set<String> names) {
        if (names.isEmpty()) {
            return this;
        }
        Map<String, Field> more = new HashMap<>(fields);
        names.forEach(name -> more.putIfAbsent(name, new Field(-1, true, true, EVERYTHING)));
        return new BoundSelection(more, selected, inAnySpelling, whole);
    }

    /** Null for a field that a reader can pass over. */
    public @Nullable Field field(String name) {
        return lookUp(name).exact();
    }

    /** The same for a record that names its own fields. */
    @Nullable
    Field fieldInAnySpelling(String name) {
        return lookUp(name).inAnySpelling();
    }

    @SuppressWarnings({"ReferenceEquality", "StringEquality"}) // Parsers give the same object for a name each time.
    private Recent lookUp(String name) {
        int place = name.hashCode() & (RECENT_NAMES - 1);
        Recent known = recent[place];
        if (known == null || known.name() != name) {
            Field exact = fields.getOrDefault(name, whole ? DECODED_ONLY : null);
            known = new Recent(name, exact, fields.containsKey(name) ? exact : speltOtherwise(name, exact));
            recent[place] = known;
        }
        return known;
    }

    /** Two names that share a place among the recent ones come here for every record, so it makes no stream. */
    private @Nullable Field speltOtherwise(String name, @Nullable Field otherwise) {
        for (String own : inAnySpelling) {
            if (Names.areAlike(own, name)) {
                return fields.get(own);
            }
        }
        return otherwise;
    }

    /** The slot's own spelling. */
    String nameOf(int slot) {
        return selected.get(slot);
    }
}
