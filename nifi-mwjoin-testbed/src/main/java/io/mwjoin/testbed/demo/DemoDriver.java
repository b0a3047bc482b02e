package io.mwjoin.testbed.demo;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Reaches the demo's H2 database. NiFi's pools refuse H2's own URLs, because their options can run code. These hold a loopback port and nothing else. */
public final class DemoDriver extends org.h2.Driver {
    static final String PREFIX = "jdbc:mwjoin-demo:";
    static final String DATABASE = "mem:demo;DATABASE_TO_LOWER=TRUE";

    static {
        try {
            DriverManager.registerDriver(new DemoDriver());
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public boolean acceptsURL(String url) {
        return url.matches(PREFIX + "\\d+");
    }

    @Override
    public @Nullable Connection connect(String url, Properties given) throws SQLException {
        if (!acceptsURL(url)) {
            return null;
        }
        Properties credentials = new Properties();
        List.of("user", "password").forEach(name -> credentials.setProperty(name, given.getProperty(name, "")));
        return new org.h2.Driver()
                .connect("jdbc:h2:tcp://127.0.0.1:" + url.substring(PREFIX.length()) + "/" + DATABASE, credentials);
    }
}
