package io.mwjoin.testbed.database;

import io.mwjoin.testbed.system.Project;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;

/** A database that asks for no password. {@code driverLocation} is a list of jars, with commas between. */
public record JdbcAddress(String url, String driver, String driverLocation, String user) {

    /** With a driver from our own class path. */
    public JdbcAddress(String url, String driver, String user) {
        this(url, driver, Project.jarOf(driver).toString(), user);
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url, user, "");
    }

    public void execute(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    public int port() {
        return URI.create(url.substring("jdbc:".length())).getPort();
    }

    /** The same database, through a proxy's port. */
    public JdbcAddress via(int otherPort) {
        return new JdbcAddress(url.replace(":" + port() + "/", ":" + otherPort + "/"), driver, driverLocation, user);
    }

    /** For NiFi's DBCPConnectionPool. */
    public Map<String, String> poolProperties() {
        return Map.of(
                "Database Connection URL", url,
                "Database Driver Class Name", driver,
                "database-driver-locations", driverLocation,
                "Database User", user);
    }
}
