package io.mwjoin.source.jdbc.connection;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A query and how to run it.
 *
 * @param rowLimit zero for none
 * @param streamedRows how many rows the driver may hold at a time; zero for all
 * @param keys how many it asks for
 */
public record Query(DriverBehavior driver, String sql, int rowLimit, int streamedRows, Binder binder, int keys) {
    @FunctionalInterface
    public interface Binder {
        void bind(PreparedStatement statement) throws SQLException;
    }

    public Query(DriverBehavior driver, String sql, int rowLimit, int streamedRows, Binder binder) {
        this(driver, sql, rowLimit, streamedRows, binder, 0);
    }

    /** A query with a small result. */
    public static Query of(DriverBehavior driver, String sql, @Nullable String... parameters) {
        return new Query(driver, sql, 0, 0, statement -> {
            for (int index = 0; index < parameters.length; index++) {
                statement.setString(index + 1, parameters[index]);
            }
        });
    }

    public String limitedSql() {
        return rowLimit > 0 ? sql + driver.limit(rowLimit) : sql;
    }

    /** Zero leaves the driver's own. Some drivers refuse one above the row limit. */
    int fetchSize() {
        return streamedRows > 0
                ? driver.streamingFetchSize(rowLimit > 0 ? Math.min(streamedRows, rowLimit) : streamedRows)
                : driver.wholeFetchSize(rowLimit > 0 ? rowLimit : keys);
    }
}
