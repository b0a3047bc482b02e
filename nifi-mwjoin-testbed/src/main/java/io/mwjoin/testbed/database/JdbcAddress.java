package io.mwjoin.testbed.database;

import io.mwjoin.testbed.system.Project;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;

/** A database that asks for no password. */
public record JdbcAddress(String url, String driver, String user) {

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url, user, "");
    }

    public int port() {
        return URI.create(url.substring("jdbc:".length())).getPort();
    }

    /** The same database, through a proxy's port. */
    public JdbcAddress via(int otherPort) {
        return new JdbcAddress(url.replace(":" + port() + "/", ":" + otherPort + "/"), driver, user);
    }

    /** For NiFi's DBCPConnectionPool. */
    public Map<String, String> poolProperties() {
        return Map.of(
                "Database Connection URL", url,
                "Database Driver Class Name", driver,
                "database-driver-locations", Project.jarOf(driver).toString(),
                "Database User", user);
    }
}
