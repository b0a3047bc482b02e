package io.mwjoin.testbed.system;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** Where the build has put things. */
public final class Project {
    private Project() {}

    public static Path root() {
        return Path.of(
                Objects.requireNonNull(System.getProperty("mwjoin.root"), "Start this through a script in bin/"));
    }

    public static Path nar() throws IOException {
        List<Path> nars = Folders.list(root().resolve("nifi-mwjoin-nar/target")).stream()
                .filter(file -> file.toString().endsWith(".nar"))
                .toList();
        if (nars.size() != 1) {
            throw new IOException("Expected one NAR, but found " + nars + ". Run: mvn clean");
        }
        return nars.getFirst();
    }

    /** The jar or folder on our own class path that holds a class, such as a JDBC driver. */
    public static Path jarOf(String className) {
        try {
            return Path.of(Class.forName(className)
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (ClassNotFoundException | URISyntaxException e) {
            throw new IllegalArgumentException(className + " is not on the class path", e);
        }
    }
}
