package io.mwjoin.testbed.database;

import io.mwjoin.testbed.system.Folders;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.system.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;
import java.util.jar.Manifest;
import org.h2.tools.Server;

/** H2 databases in this JVM's memory, which NiFi reaches on loopback. It needs nothing installed. */
public final class EmbeddedServer implements AutoCloseable {
    private static final String USER = "sa";

    private final Server server;
    private final String driverLocation;

    public EmbeddedServer() throws IOException, SQLException {
        Path driver = Project.pack(
                EmbeddedDriver.class,
                new Manifest(),
                Folders.scratch("embedded").resolve("driver.jar"));
        driverLocation = driver + "," + Project.jarOf("org.h2.Driver");
        // H2 reads this once, and would otherwise listen on every address.
        System.setProperty("h2.bindAddress", Machine.LOOPBACK);
        server = Server.createTcpServer("-tcpPort", Integer.toString(Machine.freePort()), "-tcpDaemon")
                .start();
    }

    /** SQL in H2 can run code, so the name cannot be guessed, and a client cannot create a database of its own. */
    public JdbcAddress newDatabase() throws SQLException {
        UUID name = UUID.randomUUID();
        DriverManager.getConnection("jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1;DATABASE_TO_LOWER=TRUE", USER, "")
                .close();
        return new JdbcAddress(
                EmbeddedDriver.PREFIX + server.getPort() + "/" + name,
                EmbeddedDriver.class.getName(),
                driverLocation,
                USER);
    }

    @Override
    public void close() {
        server.stop();
    }
}
