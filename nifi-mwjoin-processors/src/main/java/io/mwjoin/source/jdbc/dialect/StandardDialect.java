package io.mwjoin.source.jdbc.dialect;

import io.mwjoin.source.jdbc.catalog.Catalog;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.value.Keys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Builds a dialect that asks little of its database: no tuples, no derived tables, no LIMIT, and short statements. */
final class StandardDialect {
    private static final int MAX_UNION_BRANCHES = 100;

    /** Oracle's driver would fetch ten rows at a time. */
    private static final int MAX_FETCH_SIZE = 1000;

    private final Catalog.Trust trust;
    private final Map<Integer, DriverBehavior.ErrorKind> errorKinds = new HashMap<>();
    private UnaryOperator<String> quote = identifier -> SqlSyntax.quoted(identifier, "\"");
    private TypeMapping types = new RuledTypes(Transport.JAVA_TIME);
    private @Nullable DriverBehavior driver;
    private @Nullable String uniqueIndexes;
    private String sortableUnion = "%s";
    private int maxStatementBytes = SqlSyntax.USUAL_STATEMENT_BYTES;

    StandardDialect(Catalog.Trust trust) {
        this.trust = trust;
    }

    StandardDialect quoting(UnaryOperator<String> identifiers) {
        quote = identifiers;
        return this;
    }

    StandardDialect types(Transport transport, TypeRule... rules) {
        return types(new RuledTypes(transport, rules));
    }

    StandardDialect types(TypeMapping mapping) {
        types = mapping;
        return this;
    }

    StandardDialect errors(DriverBehavior.ErrorKind kind, int... codes) {
        errorKinds.putAll(DriverBehavior.codes(kind, codes));
        return this;
    }

    StandardDialect driver(DriverBehavior behavior) {
        driver = behavior;
        return this;
    }

    /** As {@link Catalog} describes it. */
    StandardDialect uniqueIndexes(String query) {
        uniqueIndexes = query;
        return this;
    }

    /** A query with the rows of the union %s, all of which an ORDER BY at its end applies to. */
    StandardDialect sortableUnion(String query) {
        sortableUnion = query;
        return this;
    }

    StandardDialect maxStatementBytes(int bytes) {
        maxStatementBytes = bytes;
        return this;
    }

    Dialect build() {
        DriverBehavior behavior = Objects.requireNonNullElse(driver, new Behavior(Map.copyOf(errorKinds)));
        return new Dialect(
                new Syntax(quote, types, sortableUnion, maxStatementBytes),
                types,
                new Catalog(behavior, quote, types::corrected, trust, uniqueIndexes),
                behavior);
    }

    private record Behavior(Map<Integer, ErrorKind> errorKinds) implements DriverBehavior {
        @Override
        public String limit(int rows) {
            return "";
        }

        @Override
        public int wholeFetchSize(int rows) {
            return Math.min(rows, MAX_FETCH_SIZE);
        }
    }

    private record Syntax(UnaryOperator<String> quoting, TypeMapping types, String sortableUnion, int maxStatementBytes)
            implements SqlSyntax {
        @Override
        public String quote(String identifier) {
            return quoting.apply(identifier);
        }

        @Override
        public int maxKeys() {
            return MAX_UNION_BRANCHES;
        }

        @Override
        public String keyQuery(SelectClauses clauses, List<Column> keys, List<Object> values) {
            List<SelectClauses.Sort> order = clauses.order();
            String sortColumns = SelectClauses.list(
                    order.size(), "", term -> ", " + order.get(term).expression() + " AS mwjoin_sort" + term);
            String selection = " AS " + SelectClauses.POSITION + ", " + clauses.columns() + sortColumns + " FROM "
                    + clauses.table();
            String union = SelectClauses.list(
                    values.size(),
                    " UNION ALL ",
                    position -> "SELECT " + position + selection + " WHERE " + matches(keys, values.get(position))
                            + clauses.filter());
            return !clauses.grouped()
                    ? union
                    : sortableUnion.replace("%s", union) + " ORDER BY " + SelectClauses.POSITION
                            + SelectClauses.list(
                                    order.size(),
                                    "",
                                    term -> ", mwjoin_sort" + term
                                            + order.get(term).direction());
        }

        private String matches(List<Column> keys, Object key) {
            return SelectClauses.list(
                    keys.size(),
                    " AND ",
                    part -> quote(keys.get(part).name()) + " = "
                            + types.keyPlaceholder(keys.get(part).type(), Keys.part(key, part)));
        }

        @Override
        public Optional<String> localTimeQuery() {
            return Optional.empty();
        }
    }
}
