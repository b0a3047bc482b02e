package io.mwjoin.format;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.nifi.schema.access.SchemaNotFoundException;

/** How one kind of output is written. */
@FunctionalInterface
public interface OutputFormat {
    RecordOutput open(OutputFactory factory) throws IOException, SchemaNotFoundException;

    /** What the output that was opened last cannot hold. */
    default List<String> warnings() {
        return List.of();
    }

    /** The {@link SchemaAttributes} that would be true of the output that was opened last. */
    default Map<String, String> schemaAttributes() {
        return Map.of();
    }

    /** For the items that this output's writer rejects, if some format can hold them. */
    default Optional<OutputFormat> forRejected() {
        return Optional.empty();
    }
}
