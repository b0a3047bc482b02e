package io.mwjoin.tablejoin.definition;

import io.mwjoin.path.KeyPath;
import io.mwjoin.source.TableRequest;
import io.mwjoin.source.TableRequest.RowsPerKey;
import io.mwjoin.value.Expressions;
import io.mwjoin.value.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One join as the user configured it.
 *
 * @param keys one for each of the request's key columns, or one for the primary key
 * @param searched one for each of the request's searches
 * @param defaults by column, for a left join that finds no row
 */
public record JoinDefinition(
        TableRequest request,
        List<ValueSource> keys,
        List<ValueSource> searched,
        Type type,
        Map<String, String> defaults,
        Destination into,
        Existing existing) {
    public String name() {
        return request.join();
    }

    /** The fields' names in a format that allows any name. An alias is kept exactly. */
    public List<String> fieldNames(List<String> labels) {
        return Names.forText(
                labels,
                request.columns().stream()
                        .filter(TableRequest.Selected::isAliased)
                        .map(TableRequest.Selected::alias)
                        .collect(Collectors.toSet()));
    }

    public boolean keepsExisting() {
        return existing == Existing.KEEP;
    }

    /** Whether its columns go into a child record that the input has at {@code NAME.into}, and do not replace that. */
    boolean mayMerge() {
        return into.kind() == Destination.Kind.ROW && existing == Existing.UNSET && !givesArray();
    }

    public boolean givesArray() {
        return request.rows() == RowsPerKey.ALL;
    }

    public Stream<ValueSource> sources() {
        return Stream.concat(keys.stream(), searched.stream());
    }

    public List<KeyPath> paths() {
        return sources()
                .flatMap(source -> source instanceof ValueSource.Path(KeyPath path) ? Stream.of(path) : Stream.empty())
                .toList();
    }

    /** Refuses settings that could be used, but are almost certainly not meant. */
    void validate() {
        Stream.concat(unevaluatedExpressions().stream(), sources().flatMap(source -> problemWith(source).stream()))
                .findFirst()
                .ifPresent(problem -> {
                    throw new BadJoinException(name(), problem);
                });
    }

    private Optional<String> problemWith(ValueSource source) {
        if (source instanceof ValueSource.Constant constant && constant.value().startsWith(Expressions.START)) {
            return Optional.of(
                    "in quotes, Expression Language is plain text. To use the attribute, write %s without them."
                            .formatted(constant.value()));
        }
        boolean twoPaths = source instanceof ValueSource.Path(KeyPath path)
                && path.expression() == null
                && path.text().lines().skip(1).anyMatch(line -> line.strip().startsWith("/"));
        return twoPaths
                ? Optional.of(
                        "its paths on several lines would be read as one. For a key of several columns, add one %s.on.COLUMN for each."
                                .formatted(name()))
                : Optional.empty();
    }

    private List<String> unevaluatedExpressions() {
        Map<String, @Nullable String> texts = new TreeMap<>();
        texts.put("where", request.where());
        texts.put("query", request.source() instanceof TableRequest.Select select ? select.sql() : null);
        defaults.forEach((column, text) -> texts.put("default." + column, text));
        return texts.entrySet().stream()
                .filter(text -> text.getValue() != null && text.getValue().contains(Expressions.START))
                .map(text ->
                        "%s.%s has Expression Language, which is not evaluated there. To compare a column with an attribute, set %1$s.on.COLUMN to ${the.attribute}. For a value that is the same for all FlowFiles, use a parameter."
                                .formatted(name(), text.getKey()))
                .toList();
    }

    /** What happens where the input already has a field of a joined field's name: the property {@code NAME.existing}. */
    public enum Existing {
        /** No value is lost unless the user named its field. See {@link ExistingFields}. */
        UNSET,
        REPLACE,
        KEEP
    }

    /** What a join does with a record, depending on whether it finds a row. Flows store these names. */
    public enum Type {
        INNER,
        LEFT,
        EXISTS,
        NOT_EXISTS;

        public boolean needsRow() {
            return this == INNER || this == EXISTS;
        }

        public boolean onlyFilters() {
            return this == EXISTS || this == NOT_EXISTS;
        }
    }
}
