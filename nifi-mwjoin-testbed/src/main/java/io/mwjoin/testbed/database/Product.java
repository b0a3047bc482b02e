package io.mwjoin.testbed.database;

import io.mwjoin.testbed.system.ChildProcess;
import io.mwjoin.testbed.system.Folders;
import io.mwjoin.testbed.system.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A database server program: how to find it, prepare its folder and run it. */
public enum Product {
    MYSQL(
            "mysqld",
            "mysql",
            "com.mysql.cj.jdbc.Driver",
            "root",
            "mysql",
            "micromamba create -y -p ~/.cache/nifi-mwjoin/mysql -c conda-forge mysql-server"),
    MARIADB("mariadbd", "mariadb", "org.mariadb.jdbc.Driver", "root", "mysql", "apt-get install mariadb-server"),
    POSTGRESQL("postgres", "postgresql", "org.postgresql.Driver", "postgres", "postgres", "apt-get install postgresql");

    public final String driver;
    public final String user;
    /** A command that installs it. */
    public final String installation;

    final String scheme;
    final String systemDatabase;
    private final String program;

    Product(String program, String scheme, String driver, String user, String systemDatabase, String installation) {
        this.program = program;
        this.scheme = scheme;
        this.driver = driver;
        this.user = user;
        this.systemDatabase = systemDatabase;
        this.installation = installation;
    }

    String howToInstall() {
        return "%s was not found. Put it on the PATH, or run: %s".formatted(program, installation);
    }

    /** The server program, where the program that prepares its folder is installed too. */
    public Optional<Path> find() throws IOException {
        Path system = Path.of(System.getProperty("mwjoin.system.prefix", "/usr"));
        List<Path> folders = new ArrayList<>(Machine.searchPath());
        folders.add(Path.of(System.getProperty("user.home"), ".cache/nifi-mwjoin/mysql/bin"));
        folders.add(system.resolve("sbin"));
        Folders.list(system.resolve("lib/postgresql"))
                .reversed()
                .forEach(version -> folders.add(version.resolve("bin")));
        for (Path folder : folders) {
            Path candidate = folder.resolve(program);
            if (Files.isExecutable(candidate)) {
                Path server = candidate.toRealPath();
                // MariaDB installs a link called mysqld.
                if (server.endsWith(program) && Files.isExecutable(initializer(server))) {
                    return Optional.of(server);
                }
            }
        }
        return Optional.empty();
    }

    private Path initializer(Path server) {
        return switch (this) {
            case MYSQL -> server;
            case MARIADB -> server.resolve("../../bin/mariadb-install-db").normalize();
            case POSTGRESQL -> server.resolveSibling("initdb");
        };
    }

    void initialize(Path server, Path folder) throws IOException, InterruptedException {
        String data = folder.resolve("data").toString();
        String initializer = initializer(server).toString();
        List<String> command =
                switch (this) {
                    case MYSQL ->
                        asCurrentUser(initializer, "--no-defaults", "--initialize-insecure", "--datadir=" + data);
                    case MARIADB ->
                        asCurrentUser(
                                initializer,
                                "--no-defaults",
                                "--auth-root-authentication-method=normal",
                                "--skip-test-db",
                                "--datadir=" + data);
                    case POSTGRESQL -> {
                        if (Machine.isRoot()) {
                            Files.setOwner(
                                    folder,
                                    folder.getFileSystem()
                                            .getUserPrincipalLookupService()
                                            .lookupPrincipalByName("nobody"));
                        }
                        yield unprivileged(
                                initializer,
                                "-D",
                                data,
                                "-U",
                                user,
                                "-A",
                                "trust",
                                "-E",
                                "UTF8",
                                "--locale=C",
                                "--no-sync");
                    }
                };
        new ChildProcess(program + "'s set-up", command, folder, folder.resolve("server.log")).awaitSuccess();
    }

    List<String> command(Path server, Path folder, int port, int bufferMegabytes) {
        String data = folder.resolve("data").toString();
        if (this == POSTGRESQL) {
            return unprivileged(
                    server.toString(),
                    "-D",
                    data,
                    "-h",
                    Machine.LOOPBACK,
                    "-p",
                    Integer.toString(port),
                    "-k",
                    "",
                    "-c",
                    "fsync=off",
                    "-c",
                    "shared_buffers=" + bufferMegabytes + "MB");
        }
        List<String> command = asCurrentUser(
                server.toString(),
                "--no-defaults",
                "--datadir=" + data,
                "--bind-address=" + Machine.LOOPBACK,
                "--port=" + port,
                "--socket=" + folder.resolve("socket"),
                "--skip-log-bin",
                "--innodb-flush-log-at-trx-commit=2",
                "--innodb-buffer-pool-size=" + bufferMegabytes + "M",
                "--character-set-server=utf8mb4");
        if (this == MYSQL) {
            command.add("--mysqlx=OFF");
        }
        return command;
    }

    private static List<String> asCurrentUser(String... command) {
        List<String> whole = new ArrayList<>(List.of(command));
        if (Machine.isRoot()) {
            whole.add("--user=root");
        }
        return whole;
    }

    /** PostgreSQL refuses to run as root. */
    private static List<String> unprivileged(String... command) {
        List<String> whole = new ArrayList<>(List.of(command));
        if (Machine.isRoot()) {
            whole.addAll(0, List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
        }
        return whole;
    }
}
