package io.mwjoin.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.harness.Eventually;
import io.mwjoin.testbed.demo.Demo;
import io.mwjoin.testbed.system.Machine;
import io.mwjoin.testbed.system.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoSystemTest {

    @Test
    void checksItsOutputEnrichesADroppedFileAndLeavesNothingBehind(@TempDir Path folder) throws Exception {
        Path log = folder.resolve("log");
        Path scratch = Files.createDirectory(folder.resolve("tmp"));
        Path target = Project.root().resolve("nifi-mwjoin-testbed/target");
        Process demo = new ProcessBuilder(
                        Machine.jdkTool("java").toString(),
                        "-Djava.io.tmpdir=" + scratch,
                        "-Dmwjoin.root=" + Project.root(),
                        "-cp",
                        target.resolve("classes") + ":" + Files.readString(target.resolve("classpath.txt")),
                        Demo.class.getName(),
                        "--stay")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            Machine.await(
                    "the demo",
                    Duration.ofMinutes(5),
                    Duration.ofMillis(200),
                    () -> !demo.isAlive() || Files.readString(log).contains("Ctrl-C"));
            assertThat(log)
                    .content()
                    .contains(
                            "199,800 sales were enriched and 200 had no customer",
                            "Cache Statistics:",
                            "Canvas: http://127.0.0.1:");

            String copy = Files.readAllLines(log).stream()
                    .filter(line -> line.startsWith("  cp "))
                    .findFirst()
                    .orElseThrow();
            assertThat(new ProcessBuilder("sh", "-c", copy).start().waitFor()).isZero();
            Eventually.holds(
                    () -> assertThat(log).content().contains("1,1,2,S1,3,Customer 1,Oslo,Notebook,4.25,North"));

            List<ProcessHandle> children = demo.descendants().toList();
            demo.destroy();
            demo.waitFor();
            Eventually.holds(() -> assertThat(children).isNotEmpty().noneMatch(ProcessHandle::isAlive));
            assertThat(scratch).isEmptyDirectory();
        } finally {
            demo.destroyForcibly();
        }
    }
}
