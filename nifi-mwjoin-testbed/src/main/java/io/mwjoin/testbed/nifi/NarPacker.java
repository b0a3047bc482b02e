package io.mwjoin.testbed.nifi;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.Deflater;

/** Packs jars as a NAR in NiFi's own group and version, so that flows made here name the stock bundle. */
final class NarPacker {
    private NarPacker() {}

    static void pack(Path nar, String id, String parent, List<Path> jars) throws IOException {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.putValue("Nar-Id", id);
        attributes.putValue("Nar-Dependency-Id", parent);
        for (String prefix : List.of("Nar-", "Nar-Dependency-")) {
            attributes.putValue(prefix + "Group", "org.apache.nifi");
            attributes.putValue(prefix + "Version", NifiInstallation.VERSION);
        }
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(nar))) {
            out.setLevel(Deflater.NO_COMPRESSION);
            for (String folder : List.of("META-INF/", "META-INF/bundled-dependencies/")) {
                out.putNextEntry(new JarEntry(folder));
            }
            // After the folders, because NiFi unpacks the entries in order and creates no parents.
            out.putNextEntry(new JarEntry(JarFile.MANIFEST_NAME));
            manifest.write(out);
            for (Path jar : jars) {
                out.putNextEntry(new JarEntry("META-INF/bundled-dependencies/" + jar.getFileName()));
                Files.copy(jar, out);
            }
        }
    }
}
