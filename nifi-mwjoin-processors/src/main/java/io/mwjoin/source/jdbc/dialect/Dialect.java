package io.mwjoin.source.jdbc.dialect;

import io.mwjoin.source.jdbc.catalog.Catalog;
import io.mwjoin.source.jdbc.catalog.RowSource;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.table.lookup.Column;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What differs between databases. {@link Dialects} has one instance for each. */
public record Dialect(SqlSyntax syntax, TypeMapping types, Catalog catalog, DriverBehavior driver) {
    public String quote(String identifier) {
        return syntax.quote(identifier);
    }

    /** As it stands after FROM. */
    public String from(RowSource source) {
        return source.sql(syntax::quote);
    }

    /** The expression that selects a column so that {@link #read} gets its value exactly. */
    public String select(Column column) {
        return types.select(column.type(), quote(column.name()));
    }

    /** A value of the class that the column's {@link ValueType} names, or a {@link TypeMapping.ZeroDate}. */
    public @Nullable Object read(ResultSet row, int index, Column column) throws SQLException {
        return types.read(row, index, column.type());
    }
}
