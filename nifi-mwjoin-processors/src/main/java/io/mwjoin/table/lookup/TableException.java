package io.mwjoin.table.lookup;

import org.jspecify.annotations.Nullable;

/** A table cannot be read at present. Says nothing about which rows it has. */
public final class TableException extends Exception {
    private enum Kind {
        OUTAGE,
        CONFIGURATION,
        UNKNOWN_TENANT,
        SCHEMA_CHANGED
    }

    private final Kind kind;

    private TableException(String message, @Nullable Throwable cause, Kind kind) {
        super(message, cause);
        this.kind = kind;
    }

    /** The database does not answer. One outage shows as many different errors. */
    public static TableException outage(String message, @Nullable Throwable cause) {
        return new TableException(message, cause, Kind.OUTAGE);
    }

    /** The database answers, but not with the rows: somebody has to change the table or the join. */
    public static TableException configurationError(String message) {
        return configurationError(message, null);
    }

    public static TableException configurationError(String message, @Nullable Throwable cause) {
        return new TableException(message, cause, Kind.CONFIGURATION);
    }

    /** A FlowFile's attributes name no table or database that exists. */
    public static TableException unknownTenant(String message) {
        return new TableException(message, null, Kind.UNKNOWN_TENANT);
    }

    /** An answer does not fit the columns that were known. That is no fault: the table is described again, and the work is repeated. */
    public static TableException schemaChanged() {
        return new TableException("The columns have changed.", null, Kind.SCHEMA_CHANGED);
    }

    public boolean isSchemaChange() {
        return kind == Kind.SCHEMA_CHANGED;
    }

    public boolean isOutage() {
        return kind == Kind.OUTAGE;
    }

    public static boolean isOutage(Exception fault) {
        return fault instanceof TableException table && table.isOutage();
    }

    public boolean isUnknownTenant() {
        return kind == Kind.UNKNOWN_TENANT;
    }
}
