package io.mwjoin.table;

import io.mwjoin.table.lookup.Source;
import io.mwjoin.table.lookup.TableException;

/** Describes one table, and opens it as a {@link Source}. Thread-safe. */
public interface Connector extends AutoCloseable {
    /** The steps that the Verify button shows. */
    interface Checks {
        void passed(String step, String explanation);

        void failed(String step, String explanation);

        void skipped(String step, String explanation);
    }

    /** Looks at the table as it is now. */
    TableSchema describe() throws TableException;

    /** {@code schema} is one that {@link #describe} gave. */
    Source open(TableSchema schema);

    /** Tries out what is too costly to check while joining. */
    void verify(TableSchema schema, Checks checks);

    /** It is equal for tables that compete for the same connections. */
    Object pool();

    /** Ends the running calls, its sources' too, without waiting for them. Later calls work. */
    void cancel();

    /** Ends the running calls without waiting for them, and refuses later ones. */
    @Override
    void close();
}
