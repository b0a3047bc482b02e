package io.mwjoin.processors;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.mwjoin.harness.Contents;
import io.mwjoin.harness.Database;
import io.mwjoin.harness.JoinRunner;
import io.mwjoin.harness.Markdown;
import io.mwjoin.harness.ScriptedLookup;
import io.mwjoin.harness.WindowRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each section of View Documentation that has a {@code properties} block, on the tables of its page's {@code sql} blocks.
 * Its {@code json} blocks are the input, or the left and the right input, and then {@code success}.
 */
class WorkedExamplesTest {
    private static final String DETAILS = "src/main/resources/docs/io.mwjoin.processors.%s/additionalDetails.md";

    static Stream<Arguments> examples() throws IOException {
        List<Arguments> examples = new ArrayList<>();
        for (String file :
                List.of(DETAILS.formatted("MultiWaySemiStreamJoin"), DETAILS.formatted("WindowedStreamJoin"))) {
            String page = Files.readString(Path.of(file));
            List<String> sections = Stream.of(page.split("\n## "))
                    .filter(section -> section.contains("```properties"))
                    .toList();
            assertThat(sections).as(file).isNotEmpty();
            sections.forEach(section -> examples.add(Arguments.of(
                    section.lines().findFirst().orElseThrow(),
                    section,
                    String.join("", Markdown.blocks(page, "sql")))));
        }
        return examples.stream();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("examples")
    void givesWhatItShows(String title, String section, String tables) throws Exception {
        String properties = Markdown.blocks(section, "properties").getFirst();
        List<String> records = Markdown.blocks(section, "json");
        JsonNode shown = Contents.json(records.getLast());

        if (properties.contains("Left Key")) {
            try (WindowRunner join = new WindowRunner("Content Format = AUTOMATIC")) {
                List.of("Left Time", "Right Time", "Left Window", "Right Window")
                        .forEach(join.runner::removeProperty);
                join.set(properties)
                        .queueRaw("left", records.get(0))
                        .queueRaw("right", records.get(1))
                        .run();
                if (!properties.contains("BATCH")) {
                    join.drain();
                }
                assertThat(join.records("success")).containsExactlyElementsOf(shown);
            }
        } else {
            for (String format : List.of("RECORDS", "JSON")) {
                try (JoinRunner join =
                        new JoinRunner(Database.embedded().sql(tables), properties).set("Content Format = " + format)) {
                    addServiceIn(section, join);
                    Map<String, String> attributes = new HashMap<>(attributesIn(section));
                    attributes.put("mime.type", "application/json");
                    join.runner.enqueue(records.getFirst(), attributes);
                    join.trigger(2);
                    assertThat(join.run().records("success")).as(format).containsExactlyElementsOf(shown);
                    Pattern.compile("output has `(\\S+)` = `(\\w+)`")
                            .matcher(section)
                            .results()
                            .forEach(match ->
                                    join.only("success").assertAttributeEquals(match.group(1), match.group(2)));
                }
            }
        }
    }

    private static void addServiceIn(String section, JoinRunner join) {
        Pattern.compile("(?s)`(\\w+\\.service)` is a lookup service.*? the key `(\\w+)` it\\s+finds `(.+?)`")
                .matcher(section)
                .results()
                .forEach(match -> join.addService(
                        match.group(1),
                        new ScriptedLookup(keys ->
                                keys.containsValue(match.group(2)) ? ScriptedLookup.record(match.group(3)) : null)));
    }

    private static Map<String, String> attributesIn(String section) {
        return Pattern.compile("attribute `(\\w+)` is `(\\w+)`")
                .matcher(section)
                .results()
                .collect(Collectors.toMap(match -> match.group(1), match -> match.group(2)));
    }
}
