package io.mwjoin.testbed.demo;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Opens the demo's embedded H2 file. NiFi's pools refuse H2's own URLs, because their options can run code. These URLs
 * hold a file's path and no options.
 */
public final class DemoDriver extends org.h2.Driver {
    static final String PREFIX = "jdbc:mwjoin-demo:";

    static {
        try {
            DriverManager.registerDriver(new DemoDriver());
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith(PREFIX) && !url.contains(";");
    }

    @Override
    public @Nullable Connection connect(String url, Properties ignored) throws SQLException {
        return acceptsURL(url)
                ? new org.h2.Driver().connect(h2Url(url.substring(PREFIX.length())), credentials())
                : null;
    }

    static String h2Url(String file) {
        return "jdbc:h2:file:" + file + ";DATABASE_TO_LOWER=TRUE";
    }

    private static Properties credentials() {
        Properties credentials = new Properties();
        credentials.setProperty("user", "sa");
        return credentials;
    }
}
