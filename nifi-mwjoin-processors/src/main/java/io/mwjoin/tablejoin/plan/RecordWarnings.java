package io.mwjoin.tablejoin.plan;

import io.mwjoin.path.KeyPath;
import io.mwjoin.path.PathAdvice;
import io.mwjoin.record.JsonText;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.tablejoin.definition.ValueSource;
import io.mwjoin.types.Notation;
import io.mwjoin.types.Refusal;
import io.mwjoin.types.ValueType;
import io.mwjoin.value.Names;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** For one FlowFile: the first warning of each kind that its records cause in each join. Not thread-safe. */
public final class RecordWarnings {
    private final Map<String, String> byProblem = new TreeMap<>();
    private final IdentityHashMap<KeyPath, PathSearch> searches = new IdentityHashMap<>();
    private final Map<String, ValueSource.Attribute> emptyAttributes = new HashMap<>();

    /** An empty cell counts as a null, and gives no warning. */
    void unconverted(BoundJoin join, ValueSource source, @Nullable Object value, Column column, Notation notation) {
        unconverted(join, source, value, given -> column.type()
                .refusal(given, notation)
                .orElseGet(() -> misfit(column, given, notation)));
    }

    private static Refusal misfit(Column column, Object value, Notation notation) {
        String cause = "the column '%s' (%s) cannot hold"
                .formatted(column.name(), column.type().name());
        if (value instanceof Float || value instanceof Double) {
            return new Refusal(
                    cause + ", or which may have been rounded",
                    "Give the Record Reader a schema in which the field is a long, a decimal or a string.");
        }
        return new Refusal(
                cause,
                column.kind() == ValueType.DATE
                        ? "It is not midnight in %s. Set Time Zone, or give only the day.".formatted(notation.zone())
                        : "Correct it, or check that the path names the right field, and the join the right column.");
    }

    void noAddress(BoundJoin join, ValueSource source, @Nullable Object value) {
        unconverted(
                join,
                source,
                value,
                given -> new Refusal(
                        "is no IP address", "Correct it, or cut a port off in the path with substringBeforeLast."));
    }

    void numberAsPrefixed(BoundJoin join, ValueSource source) {
        byProblem.computeIfAbsent(
                "number " + join.columns().name(),
                problem ->
                        "Join '%s': %s gives numbers, which have lost any leading zero or plus sign, and may find the wrong prefix. Set Content Format, or have the Record Reader read the field as text. If the numbers are right, write concat(%2$s, '')."
                                .formatted(join.columns().name(), source.text()));
    }

    /** Follows a path that goes on inside a value, where no schema could show that a name is wrong. */
    void searched(BoundJoin join, KeyPath path, boolean found, Consumer<Set<String>> fieldsThere) {
        searches.computeIfAbsent(path, first -> new PathSearch(join.columns().name(), path))
                .note(found, fieldsThere);
    }

    private void unconverted(
            BoundJoin join, ValueSource source, @Nullable Object value, Function<Object, Refusal> why) {
        if (value == null) {
            return;
        }
        String problem = "unconverted " + join.columns().name();
        if (!byProblem.containsKey(problem) && !value.toString().isBlank()) {
            byProblem.put(
                    problem,
                    "Join '%s': %s Such values find no row."
                            .formatted(
                                    join.columns().name(),
                                    why.apply(value).message(source.text(), JsonText.quoted(value))));
        }
    }

    public void emptyAttribute(String join, ValueSource.Attribute attribute) {
        emptyAttributes.putIfAbsent(join, attribute);
    }

    private static String onEmptyAttribute(String join, ValueSource.Attribute attribute, RecordSchema fields) {
        String name = StringUtils.strip(attribute.text(), "${}' ");
        return "Join '%s' reads %s, but the FlowFile has no value for it, so its records find no row. Set the attribute before the join.%s"
                .formatted(
                        join,
                        attribute.text(),
                        PathAdvice.instead(List.of(new KeyPath.Step(name, false)), join, fields)
                                .orElse(""));
    }

    void erased(BoundJoin join, String field) {
        byProblem.computeIfAbsent(
                "erased " + join.columns().name(),
                problem ->
                        "Join '%s' found no row for a record, and has replaced the record's own value in %s with a null or a default. To keep such values, remove %1$s.existing or set it to KEEP."
                                .formatted(join.columns().name(), Names.quote(field)));
    }

    public void replacedByReason(String field) {
        byProblem.computeIfAbsent(
                "reason field",
                problem ->
                        "Reason Field has replaced the value that an unmatched record had in %s. To keep such values, choose another name for Reason Field."
                                .formatted(Names.quote(field)));
    }

    void rejected(BoundJoin join, Reason reason, String fault) {
        byProblem.computeIfAbsent(
                reason + " " + join.columns().name(),
                problem -> fault + " Records that need such a row go to unmatched.");
    }

    /** {@code realFields} is asked only for advice. */
    public void forEach(Supplier<RecordSchema> realFields, BiConsumer<String, String> problemAndWarning) {
        emptyAttributes.forEach((join, attribute) ->
                byProblem.put("attribute " + join, onEmptyAttribute(join, attribute, realFields.get())));
        searches.forEach((path, search) ->
                search.warning().ifPresent(warning -> byProblem.put("nothing at " + path.text(), warning)));
        byProblem.forEach(problemAndWarning);
    }

    /** Whether a path has found anything in one FlowFile, and if not, which fields it passed by. Not thread-safe. */
    static final class PathSearch {
        private static final int RECORDS_LOOKED_AT = 100;

        private final String join;
        private final KeyPath path;
        private final Set<String> fields = new TreeSet<>();
        private int lookedAt;
        private boolean found;

        PathSearch(String join, KeyPath path) {
            this.join = join;
            this.path = path;
        }

        void note(boolean foundHere, Consumer<Set<String>> fieldsThere) {
            found |= foundHere;
            if (!found && lookedAt < RECORDS_LOOKED_AT) {
                lookedAt++;
                fieldsThere.accept(fields);
            }
        }

        /** A predicate that merely holds for no record gives none. */
        Optional<String> warning() {
            return path.innerNames().stream()
                    .filter(name -> !found && !fields.isEmpty() && !fields.contains(name))
                    .findFirst()
                    .map(name ->
                            "Join '%s' reads %s, but no record of the FlowFile has a field %s there. Check the path. %s"
                                    .formatted(join, path.text(), Names.quote(name), Names.suggestKey(name, fields)));
        }
    }
}
