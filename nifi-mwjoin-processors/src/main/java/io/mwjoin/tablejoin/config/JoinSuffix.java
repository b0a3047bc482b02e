package io.mwjoin.tablejoin.config;

import static io.mwjoin.nifi.Descriptors.value;

import io.mwjoin.nifi.Validators;
import io.mwjoin.path.PathAdvice;
import io.mwjoin.source.TableRequest;
import io.mwjoin.source.TableRequest.RowsPerKey;
import io.mwjoin.tablejoin.definition.Destination;
import io.mwjoin.tablejoin.definition.JoinDefinition;
import io.mwjoin.tablejoin.definition.ValueSource;
import io.mwjoin.value.Names;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.lookup.LookupService;

/** The properties that a user adds for a join: its name, followed by one of these. Flows store them. */
public enum JoinSuffix {
    KEY(
            "",
            "RecordPath of the foreign key, such as /customer_id. It is joined to the table's primary key, and the row goes into the field NAME. It can also be 'a constant' or ${an.attribute}.",
            JoinSuffix::valueSource),
    ON(
            ".on.COLUMN",
            "RecordPath of the value that this column of the table must equal. Several of these make a composite key. It can also be 'a constant' or ${an.attribute}.",
            JoinSuffix::valueSource),
    TABLE(
            ".table",
            "The table or view, as name or schema.name. It may hold attributes, as in customer_${tenant}. Without this property it is NAME.",
            builder -> withExpressions(
                    builder, (property, text) -> TableRequest.Name.parse(text).expressions())),
    QUERY(
            ".query",
            "A SELECT that stands for the table. Name its key columns with NAME.on.COLUMN.",
            parsedBy(TableRequest.Select::parse)),
    COLUMNS(
            ".columns",
            "The columns to add, as in: name, city AS town. Without this property, all of them.",
            parsedBy(TableRequest.Selected::parseList)),
    WHERE(
            ".where",
            "An SQL condition on the table's columns. A row that fails it counts as absent.",
            parsedBy(TableRequest::parseCondition)),
    JOIN(
            ".join",
            "What happens to a record for which there is no row. Without this property, INNER.",
            builder -> builder.allowableValues(
                    new AllowableValue("INNER", "INNER", "The record goes to unmatched."),
                    new AllowableValue(
                            "LEFT", "LEFT", "The record goes to success, with nulls or the join's defaults."),
                    value(
                            JoinDefinition.Type.EXISTS,
                            "EXISTS",
                            "The record goes to unmatched. One that has a row gets no field."),
                    value(
                            JoinDefinition.Type.NOT_EXISTS,
                            "NOT_EXISTS",
                            "The record goes to success, and gets no field. One that has a row goes to unmatched."))),
    INTO(
            ".into",
            "Where the result goes. / puts the columns into the record itself, under their own names or aliases. A path such as /buyer/address puts the row there, and merges it into a child record that is there already. NONE adds nothing. ATTRIBUTES writes the attributes NAME.column, for keys that are attributes or constants. Other joins still read /NAME/column. Without this property, Result Layout decides.",
            parsedBy(Destination::parse)),
    EXISTING(
            ".existing",
            "What happens where the input already has a field of a joined field's name. Without this property, the joined value fills a field that is null or empty. It replaces another value only if a row was found and you typed that field's name: as the join's name, in NAME.into, or as a column that gets no prefix. A different value under any other name fails the FlowFile.",
            builder -> builder.allowableValues(
                    new AllowableValue(
                            "REPLACE",
                            "REPLACE",
                            "The joined field takes its place, even that of a whole child record, and also where no row was found."),
                    new AllowableValue("KEEP", "KEEP", "The input's field stays, unless it is null."))),
    DEFAULT(
            ".default.COLUMN",
            "This column's value when a LEFT join finds no row, and in a row that NAME.insert.missing inserts.",
            builder -> builder.addValidator(Validator.VALID)),
    INSERT_MISSING(
            ".insert.missing",
            "Whether a key that has no row gets one, after any Late Row Wait. The table needs a unique index on the key. Without this property, false.",
            builder -> builder.allowableValues(
                    new AllowableValue("false", "false", "The table is only read."),
                    new AllowableValue(
                            "true",
                            "true",
                            "A row with the key and the join's defaults is inserted, and the record is joined to it."))),
    ROWS(
            ".rows",
            "What to do when a key has several rows. Without this property, ONE.",
            builder -> builder.allowableValues(
                    value(RowsPerKey.ONE, "ONE", "A second row sends the FlowFile to failure, naming the key."),
                    value(RowsPerKey.FIRST, "FIRST", "The first row is used."),
                    value(RowsPerKey.ALL, "ALL", "All rows go into an array."),
                    value(RowsPerKey.EACH, "EACH", "The record comes out once for each row."))),
    ORDER_BY(
            ".order.by",
            "The order of a key's rows for FIRST, ALL and EACH, as in: priority DESC, name. The primary key breaks ties.",
            parsedBy(TableRequest.Ordering::parseList)),
    AS_OF(
            ".as.of",
            "RecordPath of a time. Only rows for which NAME.valid.from <= time < NAME.valid.to are joined. Without NAME.valid.to, the latest row at or before the time is joined.",
            JoinSuffix::valueSource),
    VALID_FROM(
            ".valid.from",
            "The column with the first moment at which a row is valid. A null there means that the period has no start.",
            parsedBy(TableRequest::parseColumn)),
    VALID_TO(
            ".valid.to",
            "The column with the first moment at which a row is no longer valid. Null means for ever.",
            parsedBy(TableRequest::parseColumn)),
    VALID_TO_INCLUSIVE(
            ".valid.to.inclusive",
            "What NAME.valid.to holds. Without this property, false.",
            builder -> builder.allowableValues(
                    new AllowableValue("false", "false", "The first moment at which the row is no longer valid."),
                    new AllowableValue("true", "true", "The last day or moment at which the row is valid."))),
    IN_RANGE(
            ".in.range",
            "RecordPath of a number, a time or an IP address. The row with the narrowest NAME.range that holds it is joined. The join may also have a key.",
            JoinSuffix::valueSource),
    RANGE(
            ".range",
            "The two columns that bound a range, as in: low, high. Both ends are included, as in BETWEEN. Or one column of CIDR networks.",
            parsedBy(TableRequest.Search::parseRange)),
    LONGEST_PREFIX(
            ".longest.prefix.COLUMN",
            "RecordPath of a text, such as a telephone number. The row in which this column is the longest prefix of it is joined, comparing exact characters. The join may also have a key.",
            JoinSuffix::valueSource),
    POOL(
            ".pool",
            "The connection pool for this table, in place of Database Connection Pooling Service. It may be a DBCPConnectionPoolLookup.",
            builder -> builder.identifiesControllerService(DBCPService.class)),
    SERVICE(
            ".service",
            "A lookup service that stands for the table, such as RestLookupService or CSVRecordLookupService. NAME gives its one key, and NAME.on.KEY several. A record that it finds is the row, and any other value is the column value.",
            builder -> builder.identifiesControllerService(LookupService.class)),
    CACHE_EXPIRATION(
            ".cache.expiration",
            "The greatest age of this table's rows, in place of Cache Expiration.",
            builder -> builder.addValidator(Validators.PERIOD)),
    UPDATED_COLUMN(
            ".updated.column",
            "An indexed column that says when a row was last written. It is polled, so that changed and new rows show within about two seconds. A deleted row still shows until it expires, which is after 5 mins unless an expiration is set.",
            parsedBy(TableRequest::parseColumn)),
    COPY(
            ".copy",
            "Whether the whole table is kept on disk, within Disk Budget, so that rows which are not cached need no query. It needs an expiration or NAME.updated.column. Without this property, false.",
            builder -> builder.allowableValues(
                    new AllowableValue("false", "false", "Rows that are not cached are fetched by their keys."),
                    new AllowableValue(
                            "true",
                            "true",
                            "The table is read whole in the background, and again before it expires. A key that the copy lacks goes to the database.")));

    private static final Pattern JOIN_NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{Nd}_]*");
    private static final String COLUMN = "COLUMN";

    /** A property's name, taken apart. {@code column} is empty where the suffix takes none. */
    record Parts(String join, JoinSuffix suffix, String column) {}

    public final String pattern;
    private final String description;

    @SuppressWarnings("ImmutableEnumChecker") // Each is a function without state.
    private final UnaryOperator<PropertyDescriptor.Builder> values;

    JoinSuffix(String pattern, String description, UnaryOperator<PropertyDescriptor.Builder> values) {
        this.pattern = pattern;
        this.description = description;
        this.values = values;
    }

    static Optional<Parts> parse(String property) {
        String join = joinName(property);
        String rest = property.substring(join.length());
        return Arrays.stream(values())
                .filter(suffix -> JOIN_NAME.matcher(join).matches() && suffix.matches(rest))
                .findFirst()
                .map(suffix ->
                        new Parts(join, suffix, rest.substring(suffix.stem().length())));
    }

    private String stem() {
        return pattern.replace(COLUMN, "");
    }

    private boolean matches(String rest) {
        return pattern.endsWith(COLUMN)
                ? rest.startsWith(stem()) && rest.length() > stem().length()
                : rest.equals(pattern);
    }

    private static String joinName(String property) {
        int dot = property.indexOf('.');
        return dot < 0 ? property : property.substring(0, dot);
    }

    public static PropertyDescriptor descriptor(String property) {
        PropertyDescriptor.Builder builder =
                new PropertyDescriptor.Builder().name(property).dynamic(true);
        return parse(property)
                .map(parts -> parts.suffix()
                        .values
                        .apply(builder.description(parts.suffix().description.replace("NAME", parts.join()))))
                .orElseGet(() -> builder.description("Not a property of a join.")
                        .addValidator((subject, input, context) -> Validators.invalid(subject, whyUnknown(property))))
                .build();
    }

    private static String whyUnknown(String property) {
        String join = joinName(property);
        if (!JOIN_NAME.matcher(join).matches()) {
            return "a join's name becomes a field, so it may hold only letters, digits and underscores, and no digit first. Call it %s, and give the table's name in %1$s.table"
                    .formatted(Names.forAvro(List.of(join)).getFirst());
        }
        String last = property.substring(property.lastIndexOf('.') + 1);
        boolean endsInColumn = property.indexOf('.') != property.lastIndexOf('.') && !last.isEmpty();
        List<String> known = Arrays.stream(values())
                .filter(suffix -> suffix != KEY)
                .map(suffix -> endsInColumn ? suffix.pattern.replace(COLUMN, last) : suffix.pattern)
                .toList();
        boolean twoNames = !endsInColumn && JOIN_NAME.matcher(last).matches();
        String readings = twoNames
                ? "If %s is a column of the table %s, call the property %2$s.on.%1$s. If it is a table in the schema %2$s, call the property %1$s, and set %1$s.table to %2$s.%1$s. "
                        .formatted(last, join)
                : "";
        return "a join has no such property. " + readings
                + Names.nearest(property.substring(join.length()), known)
                        .map(suffix -> "The nearest name is " + Names.quote(join + suffix)
                                + (suffix.endsWith(COLUMN) ? ", with a column's name for COLUMN" : ""))
                        .orElse("After the join's name can come "
                                + Arrays.stream(values())
                                        .filter(suffix -> suffix != KEY)
                                        .map(suffix -> suffix.pattern)
                                        .collect(Collectors.joining(", ")));
    }

    private static PropertyDescriptor.Builder valueSource(PropertyDescriptor.Builder builder) {
        return withExpressions(builder, (property, text) -> {
            Optional<String> ownColumn =
                    text.contains("/") ? Optional.empty() : PathAdvice.onColumnAsKey(joinName(property), text);
            if (ownColumn.isPresent()) {
                throw new IllegalArgumentException("it is no RecordPath. " + ownColumn.get());
            }
            return ValueSource.parse(text) instanceof ValueSource.Attribute attribute
                    ? List.of(attribute.text())
                    : List.of();
        });
    }

    /** {@code parser} gives the expressions in a property's value, or throws if the value is invalid. */
    private static PropertyDescriptor.Builder withExpressions(
            PropertyDescriptor.Builder builder, BiFunction<String, String, List<String>> parser) {
        return builder.expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
                .addValidator((subject, input, context) -> Validators.parsedBy(text -> parser.apply(subject, text)
                                .forEach(expression -> AttributeExpressions.requireValid(expression, context)))
                        .validate(subject, input, context));
    }

    private static UnaryOperator<PropertyDescriptor.Builder> parsedBy(Consumer<String> parser) {
        return builder -> builder.addValidator(Validators.parsedBy(parser));
    }
}
