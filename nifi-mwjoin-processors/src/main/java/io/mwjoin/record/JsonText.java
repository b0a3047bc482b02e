package io.mwjoin.record;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/** A join's rows as a JSON array, for a CSV cell. */
final class JsonText {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    private JsonText() {}

    static String of(List<@Nullable Record> rows) {
        try {
            return JSON.writeValueAsString(rows.stream().map(JsonText::plain).toList());
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (!(value instanceof Record record)) {
            return value;
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        record.getSchema().getFieldNames().forEach(name -> fields.put(name, plain(record.getValue(name))));
        return fields;
    }
}
