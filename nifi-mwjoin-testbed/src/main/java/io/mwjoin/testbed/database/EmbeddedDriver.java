package io.mwjoin.testbed.database;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reaches a database of {@link EmbeddedServer}. NiFi's pools refuse H2's own URLs, because their options can run code.
 * These hold a loopback port and a name, and nothing else.
 */
public final class EmbeddedDriver extends org.h2.Driver {
    static final String PREFIX = "jdbc:mwjoin-embedded://127.0.0.1:";

    private static final Pattern URL = Pattern.compile(Pattern.quote(PREFIX) + "(\\d+)/([0-9a-f-]+)");

    static {
        try {
            DriverManager.registerDriver(new EmbeddedDriver());
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public boolean acceptsURL(String url) {
        return URL.matcher(url).matches();
    }

    @Override
    public @Nullable Connection connect(String url, Properties given) throws SQLException {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            return null;
        }
        Properties credentials = new Properties();
        List.of("user", "password").forEach(name -> credentials.setProperty(name, given.getProperty(name, "")));
        return new org.h2.Driver()
                .connect(parts.replaceFirst("jdbc:h2:tcp://127.0.0.1:$1/mem:$2;DATABASE_TO_LOWER=TRUE"), credentials);
    }
}
