package io.mwjoin.testbed.systemtests;

import static org.assertj.core.api.Assertions.as;
import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Database;
import io.mwjoin.harness.Markdown;
import io.mwjoin.testbed.demo.DatabaseParameters;
import io.mwjoin.testbed.demo.Template;
import io.mwjoin.testbed.demo.TemplateRun;
import io.mwjoin.testbed.nifi.NifiServer;
import io.mwjoin.testbed.support.Needs;
import io.mwjoin.testbed.support.Servers;
import io.mwjoin.testbed.support.Software;
import io.mwjoin.testbed.system.ChildProcess;
import io.mwjoin.testbed.system.Folders;
import io.mwjoin.testbed.system.Project;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a user gets who clones the project and builds it. */
@Needs(Software.GIT)
class PackageSystemTest {
    @TempDir
    static Path folder;

    private static Path clone;
    private static Path nar;
    private static String repository;
    private static NifiServer fresh;

    @BeforeAll
    static void buildAClone() throws Exception {
        fresh = NifiServer.launchFresh(512);
        // The files as they are now, committed or not, in a repository of this test's own.
        String origin = folder.resolve("origin.git").toString();
        List<String> git = List.of(
                "git",
                "--git-dir=" + origin,
                "--work-tree=.",
                "-c",
                "user.name=test",
                "-c",
                "user.email=",
                "-c",
                "commit.gpgsign=false");
        run(folder, List.of("git", "init", "--bare", origin));
        run(Project.root(), git, "add", "--all");
        run(Project.root(), git, "commit", "--message=All files");
        run(folder, List.of("git", "clone", "file://" + origin, "clone"));
        clone = folder.resolve("clone");
        repository = "-Dmaven.repo.local=" + repositoryWithoutOurArtifacts();
        run(clone, List.of("bin/build", "--install", repository));
        nar = clone.resolve(Project.root().relativize(Project.nar()));

        assertThat(fresh.awaitProcessor("GetFile").offers("io.mwjoin")).isFalse();
        fresh.install(nar);
    }

    /** Links to the user's own, which spares the downloads and is not installed into. */
    private static Path repositoryWithoutOurArtifacts() throws IOException {
        Path own = Path.of(System.getProperty("localRepository"));
        Path linked = folder.resolve("repository");
        Files.createDirectories(linked.resolve("io"));
        for (Path group : Stream.concat(Folders.list(own).stream(), Folders.list(own.resolve("io")).stream())
                .toList()) {
            if (!List.of("io", "io/mwjoin").contains(own.relativize(group).toString())) {
                Files.createSymbolicLink(linked.resolve(own.relativize(group)), group);
            }
        }
        return linked;
    }

    private static void run(Path directory, List<String> command, String... more) throws Exception {
        List<String> whole = new ArrayList<>(List.of("env", "JAVA_HOME=" + System.getProperty("java.home")));
        whole.addAll(command);
        whole.addAll(List.of(more));
        new ChildProcess(command.getFirst(), whole, directory, folder.resolve("log")).awaitSuccess();
    }

    @AfterAll
    static void stopNifi() {
        if (fresh != null) {
            fresh.close();
        }
    }

    @Test
    void isTheSameByteForByte() throws IOException {
        assertThat(checksums(nar)).isEqualTo(checksums(Project.nar()));
        assertThat(Files.mismatch(nar, Project.nar())).isEqualTo(-1);
    }

    @Test
    void isSmallAndNamesEachLibraryWithItsLicence() throws IOException {
        assertThat(Files.size(nar)).isLessThan(8_900_000);
        try (FileSystem content = FileSystems.newFileSystem(nar)) {
            assertThat(content.getPath("META-INF/LICENSE")).hasSameTextualContentAs(clone.resolve("LICENSE"));
            String notice = Files.readString(content.getPath("META-INF/NOTICE"));
            assertThat(libraries(nar)).hasSizeGreaterThan(5).allSatisfy(library -> assertThat(notice)
                    .contains(library));
        }
    }

    @Test
    void bundlesNothingThatNifiSupplies() throws IOException {
        Path lib = Project.root().resolve("nifi-mwjoin-testbed/target/nifi-lib");
        List<String> supplied = new ArrayList<>(libraries(lib.resolve("nifi-standard-services-api-nar-2.3.0.nar")));
        Folders.list(lib).forEach(file -> supplied.add(withoutVersion(file.toString())));

        assertThat(supplied).contains("nifi-record", "nifi-api").doesNotContainAnyElementsOf(libraries(nar));
    }

    @Test
    void loadsIntoARunningNifiAndJoins() throws Exception {

        Database database = Servers.database(Servers.embeddedDatabase()).sql(Template.STAR_JOIN.tables());
        TemplateRun run = new TemplateRun(
                fresh.awaitReady().client(),
                Template.STAR_JOIN,
                DatabaseParameters.of(Servers.address(database)),
                folder);

        run.flow.start();
        run.send(Template.STAR_JOIN.samples());
        run.awaitQuiet();

        assertThat(run.output("success"))
                .singleElement(as(InstanceOfAssertFactories.PATH))
                .content()
                .contains("2,2,1,S2,10,Customer 2,Rome,Pen,1.50,South");
    }

    @Test
    @Needs({Software.BROWSER, Software.POSTGRESQL})
    void theWalkthroughGivesTheFileThatItShows(@TempDir Path files) throws Exception {
        try (Canvas canvas = new Canvas()) {
            new Walkthrough(canvas, fresh.awaitReady(), files)
                    .follow(Files.readString(clone.resolve("docs/getting-started.md")));
        }
    }

    @Test
    void comesWithItsChecksumAndTheListOfItsLibraries() throws Exception {
        String sum =
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(nar)));
        assertThat(Path.of(nar + ".sha256")).hasContent(sum + "  " + nar.getFileName());

        List<String> expected = new ArrayList<>(libraries(nar));
        expected.remove("nifi-mwjoin-processors");
        expected.addAll(List.of("avro", "fastcsv"));
        String list = Files.readString(Path.of(nar.toString().replaceAll("\\.nar$", "-libraries.txt")));
        assertThat(Pattern.compile("(?m)^ +\\(.+?\\) .+ \\([\\w.-]+:([\\w-]+):\\d")
                        .matcher(list)
                        .results()
                        .map(line -> line.group(1)))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void theManualsProjectPassesAgainstTheInstalledArtifact() throws Exception {
        String page = Files.readString(clone.resolve("docs/testing.md"));
        Path project = folder.resolve("project");
        Files.writeString(
                Files.createDirectories(project.resolve("src/test/java")).resolve("JoinTest.java"),
                Markdown.blocks(page, "java").getFirst());
        Files.writeString(
                project.resolve("pom.xml"), Markdown.blocks(page, "xml").getFirst());

        run(project, List.of("mvn", "--batch-mode", "--no-transfer-progress", repository, "test"));

        assertThat(project.resolve("target/surefire-reports/JoinTest.txt"))
                .content()
                .contains("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0");
    }

    private static Map<String, Long> checksums(Path archive) throws IOException {
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            return zip.stream().collect(Collectors.toMap(ZipEntry::getName, ZipEntry::getCrc));
        }
    }

    private static List<String> libraries(Path archive) throws IOException {
        return checksums(archive).keySet().stream()
                .filter(name -> name.endsWith(".jar"))
                .map(PackageSystemTest::withoutVersion)
                .toList();
    }

    private static String withoutVersion(String jar) {
        return jar.replaceAll(".*/|-\\d[^/]*$", "");
    }
}
