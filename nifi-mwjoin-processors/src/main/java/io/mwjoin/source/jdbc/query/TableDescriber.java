package io.mwjoin.source.jdbc.query;

import io.mwjoin.source.TableRequest;
import io.mwjoin.source.TableRequest.Ordering;
import io.mwjoin.source.TableRequest.RowsPerKey;
import io.mwjoin.source.jdbc.catalog.Indexes;
import io.mwjoin.source.jdbc.catalog.Indexing;
import io.mwjoin.source.jdbc.catalog.RowSource;
import io.mwjoin.source.jdbc.catalog.TableId;
import io.mwjoin.source.jdbc.connection.BorrowedConnection;
import io.mwjoin.source.jdbc.connection.Connections;
import io.mwjoin.source.jdbc.connection.Query;
import io.mwjoin.source.jdbc.connection.SqlErrors;
import io.mwjoin.source.jdbc.dialect.Dialect;
import io.mwjoin.source.jdbc.dialect.Dialects;
import io.mwjoin.source.jdbc.dialect.SelectClauses;
import io.mwjoin.table.TableSchema;
import io.mwjoin.table.TableSchema.ResultColumn;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.types.ValueType;
import io.mwjoin.value.Names;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves every name of a request through the database's metadata. Its errors say which property to change. */
public final class TableDescriber {
    private static final Pattern QUOTED_WORD = Pattern.compile("(?:['\"]|column: )(?:\\w+\\.)?(\\w+)(?=['\")])");

    private final TableRequest request;
    private final Dialect dialect;
    private final RowSource table;
    private final Map<String, Column> columns = new LinkedHashMap<>();

    private TableDescriber(TableRequest request, Dialect dialect, RowSource table, List<Column> all) {
        this.dialect = dialect;
        this.request = request;
        this.table = table;
        all.forEach(column -> columns.put(column.name(), column));
    }

    public static TableDescription describe(Connections connections, TableRequest request) throws TableException {
        return connections.use("Join '" + request.join() + "'", borrowed -> describe(borrowed, request));
    }

    static TableDescription describe(BorrowedConnection borrowed, TableRequest request)
            throws SQLException, TableException {
        Dialect dialect = Dialects.of(borrowed.connection().getMetaData());
        return switch (request.source()) {
            case TableRequest.Service service -> throw new IllegalArgumentException("A service is in no database");
            case TableRequest.Select select -> {
                RowSource.Subquery query = new RowSource.Subquery(select.sql());
                yield new TableDescriber(request, dialect, query, columnsOf(query, request.join(), borrowed, dialect))
                        .describe(borrowed, List.of(), Indexes.UNKNOWN, Indexes.UNKNOWN);
            }
            case TableRequest.Name name -> {
                TableFinder finder = new TableFinder(borrowed, dialect);
                TableId table = finder.find(request.join(), name);
                List<String> primaryKey = finder.primaryKey(table);
                // Before the columns, whose reading may begin a transaction that no failure would leave usable.
                Indexes indexes = finder.indexes(table, primaryKey);
                Indexes enforced = request.placeholder() == null ? indexes : finder.enforcedIndexes(table, primaryKey);
                yield new TableDescriber(request, dialect, table, finder.columns(table, request, primaryKey))
                        .describe(borrowed, primaryKey, indexes, enforced);
            }
        };
    }

    private static List<Column> columnsOf(
            RowSource.Subquery query, String join, BorrowedConnection borrowed, Dialect dialect)
            throws SQLException, TableException {
        try {
            List<Column> columns = dialect.catalog().columns(borrowed, query, "*");
            if (columns.stream().map(Column::name).distinct().count() < columns.size()) {
                throw TableException.configurationError(
                        "Join '%s': two columns of its query have the same name. Give one an alias in %1$s.query."
                                .formatted(join));
            }
            return columns;
        } catch (SQLException e) {
            if (!SqlErrors.concernsTheStatement(e)) {
                throw e;
            }
            throw TableException.configurationError(
                    "Join '%s': the database refused the query (%s). Change %1$s.query. It has to be valid as a subquery, with a name of its own for each column."
                            .formatted(join, SqlErrors.reason(e)),
                    e);
        }
    }

    private TableDescription describe(
            BorrowedConnection borrowed, List<String> primaryKey, Indexes indexes, Indexes enforced)
            throws SQLException, TableException {
        TableDescription description = resolve(primaryKey, indexes, enforced);
        if (request.placeholder() != null) {
            PlaceholderDescriber.requireUniqueKey(description.keys(), enforced, this);
        }
        compile(borrowed, description);
        return description;
    }

    /** Has the database check the selection and the order, first without the filter, so that the right property is blamed. Reads no row. */
    private void compile(BorrowedConnection borrowed, TableDescription description)
            throws SQLException, TableException {
        SelectClauses clauses = description.clauses();
        Optional<String> reason = errorOf(borrowed, description, clauses.withoutFilter());
        if (reason.isPresent()) {
            throw misconfigured(
                    "the database refused the lookup (%s). Check %s.columns and %2$s.order.by, and the rights of the pool's Database User."
                            .formatted(reason.get(), request.join()));
        }
        String where = request.where();
        if (where != null) {
            reason = errorOf(borrowed, description, clauses);
            if (reason.isPresent()) {
                throw misconfigured("the database refused the filter (%s). Change %s.where.%s"
                        .formatted(reason.get(), request.join(), suggestionFor(where, reason.get())));
            }
        }
    }

    private static Optional<String> errorOf(
            BorrowedConnection borrowed, TableDescription description, SelectClauses clauses) throws SQLException {
        Dialect dialect = description.dialect();
        String sql = description.keys().isEmpty()
                ? clauses.withoutKey("1 = 0")
                : clauses.where(dialect.quote(description.keys().getFirst().name()), "1 = 0", true);
        try {
            borrowed.run(Query.of(dialect.driver(), sql), row -> false);
            return Optional.empty();
        } catch (SQLException e) {
            if (!SqlErrors.concernsTheStatement(e) || borrowed.isBroken()) {
                throw e;
            }
            return Optional.of(SqlErrors.reason(e));
        }
    }

    /** Databases quote the name that they do not know, or in SQLite put it after a colon. */
    private String suggestionFor(String where, String reason) {
        return QUOTED_WORD
                .matcher(reason)
                .results()
                .map(match -> match.group(1))
                .filter(word -> where.toLowerCase(Locale.ROOT).contains(word.toLowerCase(Locale.ROOT))
                        && Names.find(word, columns.keySet()).isEmpty())
                .findFirst()
                .map(word -> " " + Names.suggest(word, columns.keySet())
                        + (Names.nearest(word, columns.keySet()).isPresent()
                                ? ""
                                : " If it is a text, put it in single quotes."))
                .orElse("");
    }

    private TableDescription resolve(List<String> primaryKey, Indexes indexes, Indexes enforced) throws TableException {
        List<Column> keys = keys(primaryKey);
        List<String> keyNames = keys.stream().map(Column::name).toList();
        List<TableSchema.RangeColumns> ranges = new ArrayList<>();
        for (TableRequest.Search search : request.searches()) {
            ranges.add(RangeDescriber.describe(search, request.zone(), this));
        }
        List<ResultColumn> results = results(
                keys.isEmpty()
                        ? ranges.getFirst().columns().stream()
                                .map(bound -> Objects.requireNonNull(columns.get(bound.name())))
                                .toList()
                        : keys);
        return new TableDescription(
                request,
                dialect,
                table,
                keys,
                results,
                order(keyNames, tieBreak(primaryKey, results)),
                ranges,
                updated(indexes),
                indexes.guaranteeOneRow(keyNames),
                furtherKeyColumns(keyNames, ranges, primaryKey, indexes),
                keys.isEmpty() ? Indexing.UNKNOWN : indexes.on(keyNames),
                PlaceholderDescriber.values(request, keys, results, enforced, this));
    }

    /** The rest of the shortest unique key that has all of the join's key columns. */
    private static List<String> furtherKeyColumns(
            List<String> keyNames, List<TableSchema.RangeColumns> ranges, List<String> primaryKey, Indexes indexes) {
        List<String> bounds = ranges.stream()
                .flatMap(range -> range.columns().stream())
                .map(Column::name)
                .toList();
        return Stream.concat(
                        Stream.of(primaryKey),
                        indexes.all().stream().filter(Indexes.Index::unique).map(Indexes.Index::columns))
                .filter(unique -> !unique.isEmpty() && !unique.contains("") && unique.containsAll(keyNames))
                .filter(unique -> !keyNames.isEmpty() || !Collections.disjoint(unique, bounds))
                .min(Comparator.comparingInt(List::size))
                .orElse(List.of())
                .stream()
                .filter(column -> !keyNames.contains(column) && !bounds.contains(column))
                .toList();
    }

    private List<Column> keys(List<String> primaryKey) throws TableException {
        List<Column> keys = new ArrayList<>();
        for (String name : request.keyColumns()) {
            keys.add(column(name, "on." + name));
        }
        if (keys.isEmpty() && !request.wholeTable()) {
            if (primaryKey.size() != 1) {
                throw misconfigured((primaryKey.isEmpty()
                                ? "it has no primary key"
                                : "its primary key has several columns (" + Names.list(primaryKey) + ")")
                        + ". Replace the property '%s' with %s.".formatted(request.join(), propertiesFor(primaryKey)));
            }
            keys.add(column(primaryKey.getFirst(), "columns"));
        }
        for (Column key : keys) {
            if (!key.kind().canBeKey()) {
                throw misconfigured(
                        "the key column '%s' is of type %s, which cannot be joined on exactly. Join on an integer, decimal, text, UUID, binary, date, timestamp or boolean column."
                                .formatted(key.name(), key.type().name()));
            }
        }
        return keys;
    }

    /** A column that bounds a range is searched, and has to equal nothing. */
    private String propertiesFor(List<String> primaryKey) {
        List<String> searched = request.searches().stream()
                .flatMap(search -> search.columns().stream())
                .toList();
        String properties = primaryKey.stream()
                .filter(column -> Names.find(column, searched).isEmpty())
                .map(column -> request.join() + ".on." + column)
                .collect(Collectors.joining(" and "));
        return properties.isEmpty() ? "one " + request.join() + ".on.COLUMN for each key column" : properties;
    }

    /** A join that only filters needs no more than the columns that it {@code searchesBy}. */
    private List<ResultColumn> results(List<Column> searchesBy) throws TableException {
        List<ResultColumn> results = new ArrayList<>();
        for (TableRequest.Selected selected : request.columns()) {
            results.add(new ResultColumn(column(selected.column(), "columns"), selected.alias()));
        }
        if (results.isEmpty()) {
            (request.rows() == RowsPerKey.ANY ? searchesBy : columns.values())
                    .forEach(column -> results.add(new ResultColumn(column, column.name())));
        }
        return results;
    }

    /** Without a tie-break, which row is first could depend on the other keys of the query. */
    private List<String> tieBreak(List<String> primaryKey, List<ResultColumn> results) {
        List<String> readable = columns.keySet().containsAll(primaryKey) ? primaryKey : List.of();
        if (!readable.isEmpty() && dialect.catalog().enforcesPrimaryKeys()) {
            return readable;
        }
        return Stream.concat(
                        readable.stream(),
                        results.stream()
                                .map(ResultColumn::column)
                                .filter(column -> dialect.types().canSort(column.type()))
                                .map(Column::name))
                .toList();
    }

    private List<Ordering> order(List<String> keyNames, List<String> tieBreak) throws TableException {
        Map<String, Ordering> order = new LinkedHashMap<>();
        for (Ordering term : request.order()) {
            String name = column(term.column(), "order.by").name();
            order.putIfAbsent(name, new Ordering(name, term.descending(), term.nullsFirst()));
        }
        if (request.rows() == RowsPerKey.ONE || request.rows() == RowsPerKey.ANY) {
            return List.of();
        }
        tieBreak.forEach(name -> order.putIfAbsent(name, new Ordering(name, false, null)));
        // A key's rows do not differ in these, and SQL Server refuses a column that is sorted by twice.
        keyNames.forEach(order::remove);
        return List.copyOf(order.values());
    }

    Column bound(String name, String suffix, boolean ofValidity) throws TableException {
        Column column = column(name, suffix);
        return column.withType(dialect.types().asBound(column.type(), ofValidity));
    }

    private TableDescription.@Nullable Updated updated(Indexes indexes) throws TableException {
        String name = request.updatedColumn();
        if (name == null) {
            return null;
        }
        Column column = column(name, "updated.column");
        if (!Set.of(ValueType.TIMESTAMP, ValueType.INSTANT).contains(column.kind())
                && !column.kind().isNumber()) {
            throw misconfigured(
                    "'%s' is of type %s. Set %s.updated.column to a timestamp, or to a number that grows with every write to the table."
                            .formatted(column.name(), column.type().name(), request.join()));
        }
        return new TableDescription.Updated(column, indexes.on(List.of(column.name())));
    }

    Column column(String name, String suffix) throws TableException {
        return Names.find(name, columns.keySet())
                .map(columns::get)
                .orElseThrow(() -> misconfigured("there is no column %s. Change %s.%s. %s"
                        .formatted(
                                Names.quote(name),
                                request.join(),
                                suffix,
                                suffix.startsWith("on.")
                                        ? Names.suggestKey(name, columns.keySet())
                                        : Names.suggest(name, columns.keySet()))));
    }

    /** {@code NAME.} in the remedy stands for the join's name. */
    TableException misconfigured(String problem, String remedy) {
        return misconfigured(problem + " " + remedy.replace("NAME.", request.join() + "."));
    }

    private TableException misconfigured(String problem) {
        return TableException.configurationError("Join '" + request.join() + "' on " + table + ": " + problem);
    }
}
