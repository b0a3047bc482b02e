package io.mwjoin.processors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processor.Relationship;
import org.junit.jupiter.api.Test;

/** Saved flows depend on every line of the snapshot. Lines may be added, and one may go only with a migration. */
class PublicSurfaceTest {
    @Test
    void equalsTheSnapshot() throws IOException {
        List<String> lines = new ArrayList<>();
        for (Surface surface : Surface.ofBothProcessors()) {
            lines.add(surface.type());
            Stream.of(
                            Stream.concat(surface.fixed().stream(), surface.added().stream())
                                    .map(PublicSurfaceTest::describe),
                            surface.relationships().stream()
                                    .map(Relationship::getName)
                                    .map(name -> "relationship " + name
                                            + (surface.optionalRelationships().contains(name) ? "; optional" : "")),
                            surface.attributes().stream().map(attribute -> "writes " + attribute.attribute()),
                            surface.attributesRead().stream().map(attribute -> "reads " + attribute))
                    .flatMap(part -> part)
                    .sorted()
                    .forEach(line -> lines.add("  " + line));
        }

        lines.add("A table's figures under View State, and their counters");
        Stream.of(Figure.values())
                .forEach(figure -> lines.add("  " + (figure.stateKey + " " + figure.counter).strip()));

        // Never written by a test, so that a change is somebody's decision.
        assertThat(lines)
                .containsExactlyElementsOf(Files.readAllLines(Path.of("src/test/resources/public-surface.txt")));
    }

    @Test
    void namesTheProcessorsThatNifiLoads() {
        assertThat(ServiceLoader.load(Processor.class).stream()
                        .map(provider -> provider.type().getName()))
                .containsExactlyInAnyOrderElementsOf(
                        Surface.ofBothProcessors().stream().map(Surface::type).toList());
    }

    private static String describe(PropertyDescriptor property) {
        StringJoiner line = new StringJoiner("; ").add("property " + property.getName());
        if (property.isRequired()) {
            line.add("required");
        }
        if (property.getDefaultValue() != null) {
            line.add("default " + property.getDefaultValue());
        }
        if (!Surface.values(property).isEmpty()) {
            line.add("one of "
                    + Surface.values(property).stream()
                            .map(AllowableValue::getValue)
                            .toList());
        }
        if (property.getControllerServiceDefinition() != null) {
            line.add("a " + property.getControllerServiceDefinition().getSimpleName());
        }
        if (property.isExpressionLanguageSupported()) {
            line.add("expressions");
        }
        property.getDependencies()
                .forEach(other ->
                        line.add("only where %s is %s".formatted(other.getPropertyName(), other.getDependentValues())));
        return line.toString();
    }
}
