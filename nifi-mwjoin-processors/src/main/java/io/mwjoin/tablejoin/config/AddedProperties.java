package io.mwjoin.tablejoin.config;

import io.mwjoin.source.TableRequest;
import io.mwjoin.source.TableRequest.RowsPerKey;
import io.mwjoin.table.range.RangeType;
import io.mwjoin.tablejoin.definition.BadJoinException;
import io.mwjoin.tablejoin.definition.Destination;
import io.mwjoin.tablejoin.definition.JoinDefinition;
import io.mwjoin.tablejoin.definition.ValueSource;
import io.mwjoin.value.Names;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;

/** The added properties of one join. Each has passed its own validator; this checks that they fit together. */
final class AddedProperties {
    /** What a service cannot do, and why. */
    private static final Map<String, List<JoinSuffix>> NOT_FOR_SERVICES = new TreeMap<>(Map.of(
            "stands for the table", List.of(JoinSuffix.TABLE, JoinSuffix.QUERY, JoinSuffix.POOL),
            "runs no SQL", List.of(JoinSuffix.WHERE),
            "gives one row for a key", List.of(JoinSuffix.ORDER_BY),
            "is only read", List.of(JoinSuffix.INSERT_MISSING),
            "finds rows by equal keys alone",
                    List.of(
                            JoinSuffix.AS_OF,
                            JoinSuffix.VALID_FROM,
                            JoinSuffix.VALID_TO,
                            JoinSuffix.IN_RANGE,
                            JoinSuffix.RANGE,
                            JoinSuffix.LONGEST_PREFIX),
            "cannot list its rows", List.of(JoinSuffix.UPDATED_COLUMN, JoinSuffix.COPY)));

    private final String name;
    /** By suffix, then by column. */
    private final Map<JoinSuffix, Map<String, String>> values = new EnumMap<>(JoinSuffix.class);

    private AddedProperties(String name) {
        this.name = name;
    }

    /** The joins, in the order of their names, because NiFi does not keep the order in which properties were added. */
    static List<JoinDefinition> definitions(Map<PropertyDescriptor, String> properties, ZoneId zone) {
        Map<String, AddedProperties> joins = new TreeMap<>();
        properties.forEach((descriptor, value) -> {
            if (descriptor.isDynamic() && value != null) {
                JoinSuffix.parse(descriptor.getName())
                        .ifPresent(parts -> joins.computeIfAbsent(parts.join(), AddedProperties::new)
                                .values
                                .computeIfAbsent(parts.suffix(), suffix -> new TreeMap<>())
                                .put(parts.column(), value));
            }
        });
        List<String> keyed = joins.values().stream()
                .filter(AddedProperties::findsRows)
                .map(join -> join.name)
                .toList();
        return joins.values().stream().map(join -> join.definition(keyed, zone)).toList();
    }

    private boolean hasKey() {
        return values.containsKey(JoinSuffix.KEY) || values.containsKey(JoinSuffix.ON);
    }

    private boolean findsRows() {
        return hasKey()
                || Stream.of(JoinSuffix.AS_OF, JoinSuffix.IN_RANGE, JoinSuffix.LONGEST_PREFIX)
                        .anyMatch(values::containsKey);
    }

    private JoinDefinition definition(List<String> keyedJoins, ZoneId zone) {
        if (values.containsKey(JoinSuffix.SERVICE)) {
            requireServiceToSuffice();
        }
        Map<TableRequest.Search, ValueSource> searches = searches();
        require(
                findsRows(),
                "it has no key. Add the property 'NAME' with the RecordPath of the foreign key"
                        + (keyedJoins.isEmpty()
                                ? "."
                                : ", or correct the join's name. " + Names.suggest(name, keyedJoins)));
        require(
                !values.containsKey(JoinSuffix.KEY) || !values.containsKey(JoinSuffix.ON),
                "it has both 'NAME' and NAME.on.COLUMN. Keep the first to join to the primary key, or the second to name the columns.");
        JoinDefinition.Type type =
                one(JoinSuffix.JOIN).map(JoinDefinition.Type::valueOf).orElse(JoinDefinition.Type.INNER);
        Destination into = destination(type);
        boolean inserts = one(JoinSuffix.INSERT_MISSING).equals(Optional.of("true"));
        require(
                type == JoinDefinition.Type.LEFT || inserts || !values.containsKey(JoinSuffix.DEFAULT),
                "defaults apply only to a left join, or to inserted rows. Set NAME.join to LEFT.");
        require(
                !inserts || !type.onlyFilters(),
                type + " would always find the row that it has just inserted. Remove NAME.insert.missing.");
        require(
                !inserts || !values.containsKey(JoinSuffix.QUERY),
                "no row can be inserted into a query. Join to the table, or remove NAME.insert.missing.");
        require(
                !inserts || searches.isEmpty(),
                "a record does not say which range, prefix or period its missing row should have. Remove NAME.insert.missing.");
        RowsPerKey rows = one(JoinSuffix.ROWS)
                .map(RowsPerKey::valueOf)
                .orElse(type.onlyFilters() ? RowsPerKey.ANY : RowsPerKey.ONE);
        require(
                rows != RowsPerKey.ONE || !values.containsKey(JoinSuffix.ORDER_BY),
                "NAME.order.by has no effect on one row. Set NAME.rows to FIRST, ALL or EACH.");
        TableRequest request = new TableRequest(
                name,
                source(),
                byColumn(JoinSuffix.ON).keySet().stream()
                        .map(TableRequest::parseColumn)
                        .toList(),
                !hasKey(),
                one(JoinSuffix.COLUMNS).map(TableRequest.Selected::parseList).orElse(List.of()),
                one(JoinSuffix.WHERE).map(TableRequest::parseCondition).orElse(null),
                rows,
                one(JoinSuffix.ORDER_BY).map(TableRequest.Ordering::parseList).orElse(List.of()),
                List.copyOf(searches.keySet()),
                one(JoinSuffix.UPDATED_COLUMN).map(TableRequest::parseColumn).orElse(null),
                inserts ? byColumn(JoinSuffix.DEFAULT) : null,
                zone);
        List<ValueSource> keys = Stream.concat(one(JoinSuffix.KEY).stream(), byColumn(JoinSuffix.ON).values().stream())
                .map(ValueSource::parse)
                .toList();
        return new JoinDefinition(
                request,
                keys,
                List.copyOf(searches.values()),
                type,
                byColumn(JoinSuffix.DEFAULT),
                into,
                one(JoinSuffix.EXISTING).map(JoinDefinition.Existing::valueOf).orElse(JoinDefinition.Existing.UNSET));
    }

    private void requireServiceToSuffice() {
        NOT_FOR_SERVICES.forEach((reason, suffixes) -> suffixes.forEach(suffix -> require(
                !values.containsKey(suffix) || one(suffix).equals(Optional.of("false")),
                "a lookup service %s. Remove NAME%s, or NAME.service.".formatted(reason, suffix.pattern))));
        require(
                one(JoinSuffix.ROWS).orElse("ONE").equals("ONE"),
                "a lookup service gives one row for a key. Remove NAME.rows, or NAME.service.");
    }

    private Destination destination(JoinDefinition.Type type) {
        if (type.onlyFilters()) {
            Stream.of(JoinSuffix.COLUMNS, JoinSuffix.INTO, JoinSuffix.EXISTING, JoinSuffix.ROWS, JoinSuffix.ORDER_BY)
                    .forEach(suffix -> require(
                            !values.containsKey(suffix),
                            type + " only filters, and adds no field. Remove NAME" + suffix.pattern
                                    + ", or set NAME.join to INNER or LEFT."));
            return Destination.NOWHERE;
        }
        Destination into = one(JoinSuffix.INTO).map(Destination::parse).orElse(Destination.BY_LAYOUT);
        require(
                into.isInRecord() || !values.containsKey(JoinSuffix.EXISTING),
                "NAME.into is %s, so no field is replaced. Remove NAME.existing."
                        .formatted(into.equals(Destination.NOWHERE) ? "NONE" : "ATTRIBUTES"));
        return into;
    }

    private TableRequest.From source() {
        if (values.containsKey(JoinSuffix.SERVICE)) {
            return new TableRequest.Service(one(JoinSuffix.SERVICE).orElseThrow());
        }
        Optional<String> query = one(JoinSuffix.QUERY);
        if (query.isEmpty()) {
            return TableRequest.Name.parse(one(JoinSuffix.TABLE).orElse(name));
        }
        require(!values.containsKey(JoinSuffix.TABLE), "NAME.query stands for the table. Remove it or NAME.table.");
        require(
                !values.containsKey(JoinSuffix.KEY),
                "a query has no primary key. Replace the property 'NAME' with one NAME.on.COLUMN for each key column.");
        return TableRequest.Select.parse(query.get());
    }

    /** A range or a prefix, and then a period of validity, each with the record's value that it has to hold. */
    private Map<TableRequest.Search, ValueSource> searches() {
        Map<TableRequest.Search, ValueSource> searches = new LinkedHashMap<>();
        requireBoth(JoinSuffix.IN_RANGE, JoinSuffix.RANGE, "a range join needs a value and the range's columns");
        one(JoinSuffix.RANGE)
                .ifPresent(range -> searches.put(TableRequest.Search.parseRange(range), source(JoinSuffix.IN_RANGE)));
        require(
                searches.size() + byColumn(JoinSuffix.LONGEST_PREFIX).size() <= 1,
                "a join can search by only one range or prefix, because the best row for one need not be the best for another. Remove NAME.range or a NAME.longest.prefix.COLUMN.");
        byColumn(JoinSuffix.LONGEST_PREFIX)
                .forEach((column, value) -> searches.put(
                        new TableRequest.Search(RangeType.Form.PREFIX, List.of(TableRequest.parseColumn(column))),
                        ValueSource.parse(value)));
        validity().ifPresent(period -> {
            require(
                    searches.isEmpty() || period.form() != RangeType.Form.SINCE,
                    "the latest row need not be the best for the range or prefix. Add NAME.valid.to, so that the time only says which rows count.");
            searches.put(period, source(JoinSuffix.AS_OF));
        });
        return searches;
    }

    private Optional<TableRequest.Search> validity() {
        boolean ends = values.containsKey(JoinSuffix.VALID_TO);
        require(
                ends || !values.containsKey(JoinSuffix.VALID_TO_INCLUSIVE),
                "NAME.valid.to.inclusive has no effect without an end. Add NAME.valid.to, or remove it.");
        requireBoth(
                JoinSuffix.AS_OF,
                JoinSuffix.VALID_FROM,
                "a slowly changing dimension needs a time, and the column from which a row is valid");
        require(
                !ends || values.containsKey(JoinSuffix.VALID_FROM),
                "NAME.valid.to has no effect alone. Add NAME.as.of and NAME.valid.from.");
        RangeType.Form form = !ends
                ? RangeType.Form.SINCE
                : one(JoinSuffix.VALID_TO_INCLUSIVE).equals(Optional.of("true"))
                        ? RangeType.Form.CLOSED_PERIOD
                        : RangeType.Form.PERIOD;
        return one(JoinSuffix.VALID_FROM)
                .map(from -> new TableRequest.Search(
                        form,
                        Stream.concat(Stream.of(from), one(JoinSuffix.VALID_TO).stream())
                                .map(TableRequest::parseColumn)
                                .toList()));
    }

    private void requireBoth(JoinSuffix first, JoinSuffix second, String reason) {
        require(
                values.containsKey(first) == values.containsKey(second),
                reason + ". Add NAME" + (values.containsKey(first) ? second : first).pattern + ".");
    }

    private ValueSource source(JoinSuffix suffix) {
        return ValueSource.parse(one(suffix).orElseThrow());
    }

    private Optional<String> one(JoinSuffix suffix) {
        return Optional.ofNullable(byColumn(suffix).get(""));
    }

    private Map<String, String> byColumn(JoinSuffix suffix) {
        return values.getOrDefault(suffix, Map.of());
    }

    private void require(boolean condition, String problem) {
        if (!condition) {
            throw new BadJoinException(name, problem.replace("NAME", name));
        }
    }
}
