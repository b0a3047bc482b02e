package io.mwjoin.source.jdbc.catalog;

import io.mwjoin.source.jdbc.connection.BorrowedConnection;
import io.mwjoin.source.jdbc.connection.DriverBehavior;
import io.mwjoin.source.jdbc.connection.Query;
import io.mwjoin.types.ColumnType;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;

/** DuckDB, whose driver does not name an index's columns. */
public final class DuckDbCatalog extends Catalog {
    private static final String UNIQUE_CONSTRAINTS = """
            SELECT CAST(constraint_index AS VARCHAR), unnest(constraint_column_names) FROM duckdb_constraints()
            WHERE database_name = ? AND schema_name = ? AND table_name = ? AND constraint_type IN ('PRIMARY KEY', 'UNIQUE')""";

    public DuckDbCatalog(DriverBehavior driver, UnaryOperator<String> quote, UnaryOperator<ColumnType> correction) {
        super(driver, quote, correction, Trust.ENFORCED, null);
    }

    /** It reads a list of keys fast without an index. */
    @Override
    public Indexes indexes(BorrowedConnection borrowed, TableId table, List<String> primaryKey) {
        return Indexes.UNKNOWN;
    }

    @Override
    public Indexes enforcedIndexes(BorrowedConnection borrowed, TableId table, List<String> primaryKey)
            throws SQLException {
        return Indexes.unique(
                borrowed, Query.of(driver, UNIQUE_CONSTRAINTS, table.catalog(), table.schema(), table.name()));
    }
}
