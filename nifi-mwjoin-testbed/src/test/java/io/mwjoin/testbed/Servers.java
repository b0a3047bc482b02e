package io.mwjoin.testbed;

import static org.junit.jupiter.api.Assumptions.abort;

import io.mwjoin.harness.Database;
import io.mwjoin.testbed.database.DatabaseServer;
import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.database.Product;
import io.mwjoin.testbed.nifi.NifiServer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;

/** Servers that the tests share. Each starts at its first use, and ends with the JVM. */
final class Servers {
    private static final Map<Product, DatabaseServer> DATABASES = new EnumMap<>(Product.class);
    private static NifiServer nifi;

    private Servers() {}

    /** Skips the test where a program is missing, except in CI. */
    static void require(boolean found, String howToInstall) {
        if (!found && Boolean.parseBoolean(System.getenv("CI"))) {
            throw new AssertionError(howToInstall);
        }
        if (!found) {
            System.err.println("SKIPPED: " + howToInstall);
            abort(howToInstall);
        }
    }

    /** A server of the test's own, which it may kill. */
    static DatabaseServer start(Product product) throws Exception {
        require(product.find().isPresent(), product.howToInstall());
        return DatabaseServer.start(product, 256);
    }

    static synchronized DatabaseServer shared(Product product) throws Exception {
        if (!DATABASES.containsKey(product)) {
            DATABASES.put(product, start(product));
        }
        return DATABASES.get(product);
    }

    static Database newDatabase(Database.Kind kind) throws Exception {
        return kind == Database.Kind.H2 ? Database.embedded() : newDatabase(shared(Product.valueOf(kind.name())), kind);
    }

    static Database newDatabase(DatabaseServer server, Database.Kind kind) throws Exception {
        JdbcAddress address = server.newDatabase();
        return new Database(kind, address.url(), address.user());
    }

    static Database database(JdbcAddress address) {
        Database.Kind kind = Arrays.stream(Database.Kind.values())
                .filter(each -> each.driver.equals(address.driver()))
                .findFirst()
                .orElseThrow();
        return new Database(kind, address.url(), address.user());
    }

    static JdbcAddress address(Database database) {
        return new JdbcAddress(database.url(), database.kind().driver, database.user());
    }

    static synchronized NifiServer nifi() throws Exception {
        if (nifi == null) {
            nifi = NifiServer.launch(1024).awaitReady();
        }
        return nifi;
    }
}
