package io.mwjoin.tablejoin.definition;

import io.mwjoin.path.KeyPath;
import io.mwjoin.path.KeyPath.Step;
import io.mwjoin.value.Names;
import java.util.List;

/**
 * Where a join's result goes.
 *
 * @param path for {@link Kind#ROW}, the field that gets the row, after the child records that lead to it
 */
public record Destination(Kind kind, List<Step> path) {
    public static final Destination BY_LAYOUT = new Destination(Kind.BY_LAYOUT, List.of());
    public static final Destination NOWHERE = new Destination(Kind.NOWHERE, List.of());
    public static final Destination ATTRIBUTES = new Destination(Kind.ATTRIBUTES, List.of());
    private static final Destination COLUMNS = new Destination(Kind.COLUMNS, List.of());

    public enum Kind {
        /** Under the join's name, as Result Layout says. */
        BY_LAYOUT,
        /** Each column under its own name. */
        COLUMNS,
        ROW,
        ATTRIBUTES,
        NOWHERE
    }

    /**
     * Parses a property's value.
     *
     * @throws IllegalArgumentException if it names no place
     */
    public static Destination parse(String given) {
        String text = given.strip();
        if (text.equalsIgnoreCase("NONE")) {
            return NOWHERE;
        }
        if (text.equalsIgnoreCase("ATTRIBUTES")) {
            return ATTRIBUTES;
        }
        if (text.equals("/")) {
            return COLUMNS;
        }
        KeyPath path = text.startsWith("/") ? KeyPath.parse(text) : null;
        if (path == null
                || path.expression() != null
                || path.references().getFirst().isEmpty()) {
            throw new IllegalArgumentException(
                    "write / for the record itself, a path of field names such as /buyer/address, ATTRIBUTES, or NONE");
        }
        List<Step> steps = path.references().getFirst();
        List<String> name = List.of(steps.getLast().name());
        if (!steps.getLast().each() && !Names.forAvro(name).equals(name)) {
            throw new IllegalArgumentException(
                    "the new field's name may hold only letters, digits and underscores, and no digit first");
        }
        return new Destination(Kind.ROW, steps);
    }

    /** The same place as seen from the array element that holds the key. The user may have written it either way. */
    Destination within(List<Step> anchor, String join) {
        if (kind != Kind.ROW || path.stream().noneMatch(Step::each)) {
            return this;
        }
        if (!JoinGraph.throughLastArray(path).equals(anchor)) {
            throw new BadJoinException(
                    join,
                    "%s.into leads into the array %s, but the key does not come from its elements. Take the key from there, or change %1$s.into."
                            .formatted(join, JoinGraph.text(JoinGraph.throughLastArray(path))));
        }
        return path.equals(anchor) ? COLUMNS : new Destination(Kind.ROW, path.subList(anchor.size(), path.size()));
    }

    /** The child records that have to be entered, or made. */
    public List<Step> parents() {
        return path.subList(0, Math.max(0, path.size() - 1));
    }

    public boolean isInRecord() {
        return kind != Kind.NOWHERE && kind != Kind.ATTRIBUTES;
    }
}
