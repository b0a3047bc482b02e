package io.mwjoin.tablejoin.definition;

import io.mwjoin.path.KeyPath;
import io.mwjoin.path.KeyPath.Step;
import io.mwjoin.path.PathAdvice;
import io.mwjoin.source.TableRequest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How the joins depend on each other, which their paths alone decide: where each puts its result, and whose results its
 * keys come from. Joins are numbered by their place in {@link #joins}.
 */
public final class JoinGraph {
    private final List<JoinDefinition> joins;
    private final boolean alwaysFlat;
    private final List<List<Step>> anchors = new ArrayList<>();
    private final List<Destination> destinations = new ArrayList<>();
    private final List<List<Integer>> parents = new ArrayList<>();
    private final List<Integer> order = new ArrayList<>();

    /**
     * Analyses the joins. With {@code alwaysFlat}, a join's name is no field of the output, and so cannot hide a key.
     *
     * @throws BadJoinException if the paths contradict each other
     */
    public JoinGraph(List<JoinDefinition> joins, boolean alwaysFlat) {
        this.joins = List.copyOf(joins);
        this.alwaysFlat = alwaysFlat;
        for (JoinDefinition join : joins) {
            join.validate();
            anchors.add(anchorOf(join));
            destinations.add(destinationOf(join, anchors.getLast()));
        }
        IntStream.range(0, joins.size()).forEach(join -> parents.add(parentsOf(join)));
        IntStream.range(0, joins.size()).forEach(join -> visit(join, new ArrayList<>()));
        IntStream.range(0, joins.size()).forEach(this::requireInputToKeep);
        IntStream.range(0, joins.size()).forEach(this::requireOneRowForAttributes);
        FieldClashes.refuse(this, join -> joins.get(join)
                .fieldNames(joins.get(join).request().columns().stream()
                        .map(TableRequest.Selected::alias)
                        .distinct()
                        .toList()));
    }

    private static Destination destinationOf(JoinDefinition join, List<Step> anchor) {
        Destination into = join.into().within(anchor, join.name());
        if (join.givesArray() && (into.kind() == Destination.Kind.COLUMNS || into.kind() == Destination.Kind.NOWHERE)) {
            throw new BadJoinException(
                    join.name(),
                    "ALL gives an array, which needs a field of its own. Set %s.into to a path such as /%1$s, or %1$s.rows to FIRST or EACH."
                            .formatted(join.name()));
        }
        return into;
    }

    private void requireInputToKeep(int join) {
        if (joins.get(join).keepsExisting() && goesIntoRows(join)) {
            throw new BadJoinException(
                    joins.get(join).name(),
                    "its result goes into another join's rows, which have no field of the input to keep. Remove %s.existing."
                            .formatted(joins.get(join).name()));
        }
    }

    private void requireOneRowForAttributes(int join) {
        if (destination(join).equals(Destination.ATTRIBUTES) && !hasOneRowPerFlowFile(join)) {
            throw new BadJoinException(
                    joins.get(join).name(),
                    "attributes can hold only one row for the whole FlowFile. Take its keys from attributes, as in ${customer.id}, and do not set %s.rows to ALL or EACH. Or change %1$s.into."
                            .formatted(joins.get(join).name()));
        }
    }

    private boolean hasOneRowPerFlowFile(int join) {
        return inputReferences(join).isEmpty()
                && joins.get(join).request().rows().maxRows() < Integer.MAX_VALUE
                && parents(join).stream().allMatch(this::hasOneRowPerFlowFile);
    }

    /** Whether the joins write attributes, and neither read nor write any record. */
    public boolean needsNoContent() {
        return destinations.contains(Destination.ATTRIBUTES)
                && IntStream.range(0, joins.size())
                        .allMatch(join -> !destination(join).isInRecord() && hasOneRowPerFlowFile(join));
    }

    /** The columns of a join's result that other joins take their keys from. */
    public List<String> columnsRead(int join) {
        return IntStream.range(0, joins.size())
                .boxed()
                .flatMap(reader -> joins.get(reader).paths().stream()
                        .flatMap(path -> path.references().stream())
                        .filter(reference -> source(reader, reference).equals(Optional.of(join))))
                .map(reference -> reference.getLast().name())
                .toList();
    }

    private boolean goesIntoRows(int join) {
        return source(join, anchors.get(join)).isPresent();
    }

    /** The joins whose rows are merged into a child record of the input. {@code mayHoldRecord} is asked about the path of each. */
    public Set<Integer> merging(Predicate<List<String>> mayHoldRecord) {
        return IntStream.range(0, joins.size())
                .filter(join -> joins.get(join).mayMerge()
                        && destination(join).kind() == Destination.Kind.ROW
                        && !goesIntoRows(join)
                        && mayHoldRecord.test(Stream.concat(anchor(join).stream(), destination(join).path().stream())
                                .map(Step::name)
                                .toList()))
                .boxed()
                .collect(Collectors.toSet());
    }

    public List<JoinDefinition> joins() {
        return joins;
    }

    public List<Integer> parents(int join) {
        return parents.get(join);
    }

    /** The joins' numbers, each after the joins that its keys come from. */
    public List<Integer> order() {
        return order;
    }

    /** The path of the array in whose elements the result goes; empty for the record itself. */
    public List<Step> anchor(int join) {
        return anchors.get(join);
    }

    /** Where the result goes, as seen from the {@linkplain #anchor anchor}. */
    public Destination destination(int join) {
        return destinations.get(join);
    }

    /** Whether the join's name can be a field of the output. */
    boolean writesOwnName(int join) {
        return destinations.get(join).kind() == Destination.Kind.BY_LAYOUT
                && (!alwaysFlat || joins.get(join).givesArray());
    }

    /** The join in whose result a reference of {@code reader} ends. */
    public Optional<Integer> source(int reader, List<Step> reference) {
        return passedThrough(reader, reference).stream()
                .max(Comparator.comparingInt(join -> anchors.get(join).size()));
    }

    /**
     * The references of a join's paths that read the input, and not another join's result. An empty one is the whole
     * record.
     */
    public List<List<Step>> inputReferences(int join) {
        return joins.get(join).paths().stream()
                .flatMap(path -> path.references().isEmpty() ? Stream.of(List.<Step>of()) : path.references().stream())
                .filter(reference -> source(join, reference).isEmpty())
                .toList();
    }

    private List<Integer> passedThrough(int reader, List<Step> reference) {
        List<Integer> passed = new ArrayList<>();
        for (int join = 0; join < joins.size(); join++) {
            int depth = anchors.get(join).size();
            boolean named = startsWith(reference, anchors.get(join))
                    && reference.size() > depth
                    && reference.get(depth).name().equals(joins.get(join).name());
            boolean meansInput = named
                    && (join == reader
                            || (reference.size() == depth + 1
                                    && !(reference.get(depth).each()
                                            && joins.get(join).givesArray())));
            if (named && (writesOwnName(join) || !meansInput)) {
                passed.add(join);
            }
        }
        return passed;
    }

    private static List<Step> anchorOf(JoinDefinition join) {
        List<Step> anchor = List.of();
        for (KeyPath path : join.paths()) {
            for (List<Step> reference : path.references()) {
                if (path.expression() == null && reference.getLast().each()) {
                    throw new BadJoinException(
                            join.name(),
                            "the result goes into each element of the array, so the elements must be records. Name the key field, as in "
                                    + path.text() + "/id.");
                }
                List<Step> array = throughLastArray(reference);
                if (startsWith(array, anchor)) {
                    anchor = array;
                } else if (!startsWith(anchor, array)) {
                    throw new BadJoinException(
                            join.name(),
                            "its paths lie in two different arrays, %s and %s. Take them from one array and the records around it."
                                    .formatted(text(anchor), text(array)));
                }
            }
        }
        return anchor;
    }

    private List<Integer> parentsOf(int reader) {
        SortedSet<Integer> found = new TreeSet<>();
        for (KeyPath path : joins.get(reader).paths()) {
            for (List<Step> reference : path.references()) {
                for (int parent : passedThrough(reader, reference)) {
                    requireUsable(reader, parent, reference);
                    found.add(parent);
                }
                source(reader, reference).ifPresent(parent -> requireColumn(reader, parent, reference));
            }
        }
        return List.copyOf(found);
    }

    private void requireUsable(int reader, int parent, List<Step> reference) {
        JoinDefinition source = joins.get(parent);
        int depth = anchors.get(parent).size();
        boolean each = reference.get(depth).each();
        if (source.type().onlyFilters()) {
            throw new BadJoinException(
                    joins.get(reader).name(),
                    "%s starts at '%s', which only filters and has no row. To read its row without adding it, set %2$s.join to INNER and %2$s.into to NONE. If the path means the input's field, rename the join."
                            .formatted(text(reference), source.name()));
        }
        if (parent == reader
                || (each && !source.givesArray())
                || (!source.givesArray() && reference.size() == depth + 1)) {
            BadJoinException clash =
                    hidesKey(source, source.name(), joins.get(reader).name(), text(reference));
            throw PathAdvice.onColumnAsKey(joins.get(reader).name(), text(reference))
                    .map(advice -> new BadJoinException(source.name(), clash.problem() + " " + advice))
                    .orElse(clash);
        }
        if (!each && source.givesArray()) {
            throw new BadJoinException(
                    joins.get(reader).name(),
                    "'%1$s' gives an array. Write %1$s[*] in the path to join each of its rows, or set %1$s.rows to FIRST. To count them, use a %1$s.query."
                            .formatted(source.name()));
        }
    }

    private void requireColumn(int reader, int parent, List<Step> reference) {
        if (reference.size() != anchors.get(parent).size() + 2
                || reference.getLast().each()) {
            throw new BadJoinException(
                    joins.get(reader).name(),
                    "%s starts at the result of '%s', so it must end in one of that join's columns. If it means the input's field, rename the join '%2$s'."
                            .formatted(text(reference), joins.get(parent).name()));
        }
    }

    public static BadJoinException hidesKey(JoinDefinition join, String field, String reader, String path) {
        String remedy = join.into().kind() == Destination.Kind.BY_LAYOUT
                ? "Rename the join, for example to NAME_row with NAME_row.table set to the table. For CSV, setting Result Layout to Flat is enough."
                : "Change NAME.into, or alias the column or leave it out in NAME.columns.";
        return new BadJoinException(
                join.name(),
                "its result would replace the field '%s', which holds the key that '%s' reads at %s. %s"
                        .formatted(field, reader, path, remedy.replace("NAME", join.name())));
    }

    private void visit(int join, List<Integer> trail) {
        if (trail.contains(join)) {
            String cycle = trail.subList(trail.indexOf(join), trail.size()).stream()
                    .map(member -> joins.get(member).name())
                    .collect(Collectors.joining(" -> "));
            throw new BadJoinException(
                    joins.get(join).name(),
                    "the keys form a cycle, " + cycle + " -> " + joins.get(join).name()
                            + ". One of these joins must take its key from the input.");
        }
        if (!order.contains(join)) {
            trail.add(join);
            parents.get(join).forEach(parent -> visit(parent, trail));
            trail.removeLast();
            order.add(join);
        }
    }

    public static List<Step> throughLastArray(List<Step> reference) {
        int length = reference.size();
        while (length > 0 && !reference.get(length - 1).each()) {
            length--;
        }
        return reference.subList(0, length);
    }

    public static boolean startsWith(List<Step> path, List<Step> prefix) {
        return path.size() >= prefix.size() && path.subList(0, prefix.size()).equals(prefix);
    }

    public static String text(List<Step> steps) {
        return steps.stream().map(Step::toString).collect(Collectors.joining());
    }
}
