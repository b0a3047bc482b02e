package io.mwjoin.testbed.demo;

import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.system.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.h2.tools.Server;

/** An H2 database in this JVM's memory, which NiFi reaches on loopback with a password that only this run knows. */
final class DemoDatabase implements AutoCloseable {
    final Connection connection;
    private final String password = UUID.randomUUID().toString();
    private final Server server;

    DemoDatabase() throws SQLException {
        // H2 reads this once, and would otherwise listen on every address.
        System.setProperty("h2.bindAddress", Machine.LOOPBACK);
        connection = DriverManager.getConnection("jdbc:h2:" + DemoDriver.DATABASE, "sa", password);
        server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
    }

    void execute(String script) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(script);
        }
    }

    /** Packs the driver for NiFi into the folder. */
    DatabaseParameters parameters(Path folder) throws IOException {
        Path driver = folder.resolve("demo-driver.jar");
        String entry = DemoDriver.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(driver))) {
            jar.putNextEntry(new JarEntry(entry));
            Files.copy(Project.jarOf(DemoDriver.class.getName()).resolve(entry), jar);
        }
        return new DatabaseParameters(
                DemoDriver.PREFIX + server.getPort(),
                DemoDriver.class.getName(),
                driver + "," + Project.jarOf("org.h2.Driver"),
                "sa",
                password);
    }

    @Override
    public void close() throws SQLException {
        server.stop();
        connection.close();
    }
}
