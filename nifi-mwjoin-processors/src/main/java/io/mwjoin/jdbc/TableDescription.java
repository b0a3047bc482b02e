package io.mwjoin.jdbc;

import io.mwjoin.jdbc.TableRequest.Ordering;
import java.util.List;
import java.util.stream.Stream;

/**
 * A request resolved against the database's metadata. Two descriptions are equal while the table has not changed in
 * any way that matters to the join.
 *
 * @param order complete, so that a key's rows always come in the same order
 * @param validity the two columns that bound a version, or none
 * @param unique whether an index guarantees one row for each key at most
 * @param indexed whether an index starts with a key column
 */
public record TableDescription(
        TableRequest request,
        Dialect dialect,
        TableId table,
        List<Column> keys,
        List<ResultColumn> results,
        List<Ordering> order,
        List<Column> validity,
        boolean unique,
        boolean indexed) {

    /** {@code label} is the alias, or the name as the user or else the database spells it. */
    public record ResultColumn(Column column, String label) {}

    /** The columns of a fetched row: the results, then the bounds of validity. */
    public List<Column> fetched() {
        return Stream.concat(results.stream().map(ResultColumn::column), validity.stream())
                .toList();
    }

    /** How many of a key's rows decide the result. */
    int rowsKept() {
        if (!validity.isEmpty()) {
            return Integer.MAX_VALUE;
        }
        return switch (request.rows()) {
            case FIRST -> 1;
            case ONE -> 2;
            case ALL, EACH -> Integer.MAX_VALUE;
        };
    }

    /** Whether Java compares and orders the keys as the database does. */
    boolean hasIntegerKey() {
        return keys.size() == 1 && dialect.isPlainInteger(keys.getFirst());
    }

    public String severalRows(String key, String qualifier) {
        return "%s: key %s has more than one row%s. Remove the duplicate, narrow the join with %s.where, or set %4$s.rows to FIRST, ALL or EACH."
                .formatted(subject(), key, qualifier, request.join());
    }

    /** The start of a message. */
    public String subject() {
        return "Join '" + request.join() + "' on " + table;
    }
}
