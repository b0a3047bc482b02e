package io.mwjoin.processors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.junit.jupiter.api.Test;

class PropertyReferenceTest {
    private static final Path PAGE = Path.of("../docs/properties.md");

    private static final List<String> RANKS = List.of("Needed", "Common", "Rare");

    private static final Set<String> NEEDED = Set.of(
            "Database Connection Pooling Service",
            "NAME",
            "Left Key",
            "Right Key",
            "Left Window",
            "Right Window",
            "Left Time",
            "Right Time");

    private static final Set<String> COMMON = Set.of(
            "NAME.on.COLUMN",
            "NAME.table",
            "NAME.columns",
            "NAME.where",
            "NAME.join",
            "NAME.default.COLUMN",
            "NAME.into",
            "NAME.rows",
            "NAME.order.by",
            "NAME.as.of",
            "NAME.valid.from",
            "NAME.valid.to",
            "NAME.service",
            "Memory Budget",
            "Result Layout",
            "Time Zone",
            "Character Set",
            "Reason Field",
            "Late Row Wait",
            "Cache Expiration",
            "Concurrent Queries",
            "Window Type",
            "Join Type",
            "Join Condition",
            "Matches",
            "Group Attributes",
            "Idle Timeout",
            "Flush When");

    private static String rankOf(PropertyDescriptor property) {
        String name = property.getDisplayName();
        return RANKS.get(NEEDED.contains(name) ? 0 : COMMON.contains(name) ? 1 : 2);
    }

    private static Stream<PropertyDescriptor> propertiesOf(Surface surface) {
        return Stream.concat(surface.fixed().stream(), surface.added().stream());
    }

    @Test
    void everyRankedPropertyExists() {
        assertThat(Surface.ofBothProcessors().stream()
                        .flatMap(PropertyReferenceTest::propertiesOf)
                        .map(PropertyDescriptor::getDisplayName))
                .containsAll(NEEDED)
                .containsAll(COMMON);
    }

    @Test
    void thePageSaysWhatTheCanvasSays() throws IOException {
        StringBuilder page = new StringBuilder("""
                # Property reference

                Generated from the descriptions on the canvas. Most flows set only the needed properties, and a few of the common ones.
                You add those that start with `NAME` yourself, with the name of a join in its place.
                """);
        for (Surface surface : Surface.ofBothProcessors()) {
            page.append("\n## %s\n".formatted(surface.type().replaceAll(".*\\.", "")));
            for (String rank : RANKS) {
                page.append("\n### %s\n\n| Property | Default | Meaning |\n|---|---|---|\n".formatted(rank));
                propertiesOf(surface)
                        .filter(property -> rankOf(property).equals(rank))
                        .forEach(property -> page.append(String.format(
                                property.isDynamic() ? "| `%s` | %s | %s |\n" : "| %s | %s | %s |\n",
                                property.getDisplayName(),
                                property.getDefaultValue() == null ? "" : "`" + property.getDefaultValue() + "`",
                                meaning(property))));
            }
        }
        if (Boolean.getBoolean("mwjoin.write.docs")) {
            Files.writeString(PAGE, page);
        }

        assertThat(PAGE)
                .as("Run: bin/test -Dtest=PropertyReferenceTest -Dmwjoin.write.docs=true")
                .hasContent(page.toString());
    }

    private static String meaning(PropertyDescriptor property) {
        StringBuilder text = new StringBuilder(property.getDescription());
        property.getDependencies()
                .forEach(other -> text.append(" Only where %s is `%s`."
                        .formatted(other.getPropertyName(), String.join("`, `", other.getDependentValues()))));
        if (Surface.values(property).size() > 1) {
            Surface.values(property)
                    .forEach(value -> text.append("<br>`%s`: %s".formatted(value.getValue(), value.getDescription())));
        }
        return text.toString();
    }
}
