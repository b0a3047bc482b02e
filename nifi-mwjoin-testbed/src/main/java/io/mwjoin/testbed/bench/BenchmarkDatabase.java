package io.mwjoin.testbed.bench;

import io.mwjoin.testbed.database.DatabaseServer;
import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.database.Product;
import io.mwjoin.testbed.workload.PaperTable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A MySQL server, which is started when a case first needs it, and the tables that have been loaded into it. */
final class BenchmarkDatabase implements AutoCloseable {
    /** Enough for all tables, so that no variant waits for the disk. */
    private static final int BUFFER_MEGABYTES = 2048;

    private final Map<List<PaperTable>, JdbcAddress> loaded = new HashMap<>();
    private @Nullable DatabaseServer server;

    JdbcAddress with(List<PaperTable> tables) throws IOException, InterruptedException, SQLException {
        JdbcAddress database = loaded.get(tables);
        if (database == null) {
            if (server == null) {
                server = DatabaseServer.start(Product.MYSQL, BUFFER_MEGABYTES);
            }
            database = server.newDatabase();
            for (PaperTable table : tables) {
                load(table, database);
            }
            loaded.put(tables, database);
        }
        return database;
    }

    private static void load(PaperTable table, JdbcAddress database) throws SQLException {
        System.out.printf("  loading %,d rows into %s%n", table.size(), table.name());
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            table.create(connection);
            // So that the server has no writing left to do while it is measured.
            statement.execute("FLUSH TABLES " + table.name() + " FOR EXPORT");
        }
    }

    /** The server's own count of queries so far. */
    static long queries(JdbcAddress database) throws SQLException {
        return counter(database, "Com_select");
    }

    /** The rows that the server has read so far, by its own count. */
    static long rowsRead(JdbcAddress database) throws SQLException {
        return counter(database, "Innodb_rows_read");
    }

    private static long counter(JdbcAddress database, String name) throws SQLException {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SHOW GLOBAL STATUS LIKE '" + name + "'")) {
            row.next();
            return row.getLong(2);
        }
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
        }
    }
}
