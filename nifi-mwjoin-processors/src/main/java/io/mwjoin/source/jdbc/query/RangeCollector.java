package io.mwjoin.source.jdbc.query;

import io.mwjoin.table.TableSchema;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.range.RangeIndexBuilder;
import io.mwjoin.table.range.RangeType;
import io.mwjoin.types.Axis;
import io.mwjoin.value.Names;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Rows among which each record searches by a value. A row that cannot be read harms only the records that find it. */
final class RangeCollector implements KeyRows {
    private final TableDescription table;
    private final TableSchema.RangeColumns indexed;
    private final TableSchema.@Nullable RangeColumns period;
    private final RangeIndexBuilder builder;
    private final Consumer<String> warnings;
    private @Nullable String fault;
    private boolean warned;
    private boolean warnedOfReversal;

    RangeCollector(TableDescription table, Consumer<String> warnings) {
        this.table = table;
        this.indexed = table.ranges().getFirst();
        this.period = table.ranges().size() > 1 ? table.ranges().getLast() : null;
        this.builder =
                new RangeIndexBuilder(table.resultTypes(), indexed.type(), period == null ? null : period.type());
        this.warnings = warnings;
    }

    @Override
    public void add(@Nullable Object[] values, @Nullable Unreadable unreadable) {
        int first = table.results().size();
        int afterIndexed = first + indexed.columns().size();
        boolean lacksBound = unreadable != null && unreadable.column() >= first;
        if (unreadable != null && lacksBound && indexed.columns().size() == 1 && values[first] == null) {
            // Nothing says which values the row is for.
            fault = unreadable.fault();
            return;
        }
        // An unreadable bound counts as open, so every record that might have found the row gets its fault.
        RangeType.Range range = lacksBound && indexed.type().form() == RangeType.Form.BETWEEN
                ? indexed.type().withOpenEnds(values[first], values[first + 1])
                : rangeOf(indexed, values, first);
        RangeType.Range valid = period == null ? null : rangeOf(period, values, afterIndexed);
        if (range != null && (period == null || valid != null)) {
            builder.add(range, valid, values, unreadable == null ? null : unreadable.fault());
            warnIfReversed(indexed, range);
            if (period != null && valid != null) {
                warnIfReversed(period, valid);
            }
        } else if (!warned && indexed.type().form() != RangeType.Form.PREFIX) {
            warned = true;
            warnings.accept(whySkipped(
                    Arrays.asList(values).subList(first, afterIndexed).contains(null) && unreadable == null));
        }
    }

    private void warnIfReversed(TableSchema.RangeColumns columns, RangeType.Range range) {
        if (!warnedOfReversal && range.start().compareTo(range.end()) > 0) {
            warnedOfReversal = true;
            warnings.accept(
                    "%s: some rows end before they start, and match nothing. Correct them, unless the columns are swapped: %s"
                            .formatted(
                                    table.subject(),
                                    columns.howToSwap(table.request().join())));
        }
    }

    private static RangeType.@Nullable Range rangeOf(
            TableSchema.RangeColumns range, @Nullable Object[] values, int first) {
        // SQL compares a CHAR without its padding.
        Object start = values[first] instanceof String text
                        && range.columns().getFirst().type().isPadded()
                ? StringUtils.stripEnd(text, " ")
                : values[first];
        return range.type().of(start, range.columns().size() > 1 ? values[first + 1] : null);
    }

    /** It names no row, so that a table gives each of the two warnings once. */
    private String whySkipped(boolean isNull) {
        String columns = Names.list(indexed.columns().stream().map(Column::name).toList());
        String join = table.request().join();
        if (isNull) {
            return "%s: some rows have a null in %s. As in SQL's BETWEEN, they match nothing. For an open end, put COALESCE with a very low or high value in %s.query. Or leave them out with %3$s.where."
                    .formatted(table.subject(), columns, join);
        }
        return "%s: some rows have a value in %s that is no %s, and match nothing. Correct them, or leave them out with %s.where."
                .formatted(
                        table.subject(),
                        columns,
                        indexed.type().form() == RangeType.Form.NETWORK
                                ? "CIDR network such as 10.0.0.0/8"
                                : indexed.type().axis().kind() == Axis.Kind.ADDRESS
                                        ? "IP address, the only text that a range can be made of"
                                        : "number or time",
                        join);
    }

    @Override
    public long bytes() {
        return builder.bytes();
    }

    @Override
    public long bytesInUse() {
        return builder.bytes();
    }

    @Override
    public @Nullable String fault() {
        return fault;
    }

    @Override
    public LookupResult take() {
        return builder.size() == 0 ? LookupResult.ABSENT : LookupResult.ofIndex(builder.build(), builder.size());
    }

    @Override
    public void clear() {
        builder.clear();
        fault = null;
    }
}
