package io.mwjoin.stored;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@code window} FlowFile of format 1, and packs its records. It is a JSON array of a header and then one
 * array for each record, {@code [sequence, side, time, position, flags, schema, fields]}. The header's schemas are the
 * texts of {@link StoredSchemas}.
 */
final class JsonStatePart implements StoredStatePart.Reader {
    private final JsonParser in;
    private final StoredStatePart.Header header;
    private final List<List<RecordSchema>> schemas = new ArrayList<>();
    private final Map<Integer, RecordPacker> packers = new HashMap<>();

    JsonStatePart(InputStream stream) throws IOException {
        this.in = StoredValues.JSON.createParser(stream);
        expect(JsonToken.START_ARRAY);
        expect(JsonToken.START_OBJECT);
        ObjectNode stored = in.readValueAsTree();
        List<SchemaDefinition> definitions = new ArrayList<>();
        for (JsonNode text : stored.path("schemas")) {
            definitions.add(SchemaDefinition.ofRecords(text.asText()));
            schemas.add(StoredSchemas.parseAll(text.asText()));
        }
        stored.set("schemas", StoredValues.JSON.valueToTree(definitions));
        this.header = StoredValues.JSON.treeToValue(stored, StoredStatePart.Header.class);
    }

    @Override
    public StoredStatePart.Header header() {
        return header;
    }

    @Override
    public StoredStatePart.@Nullable Entry next() throws IOException {
        if (in.nextToken() == JsonToken.END_ARRAY) {
            return null;
        }
        long sequence = number();
        int side = (int) number();
        long time = number();
        long position = number();
        int flags = (int) number();
        int schema = (int) number();
        expect(JsonToken.START_OBJECT);
        in.nextToken();
        Record record = StoredValues.readRecord(in, schemas.get(schema).getFirst());
        expect(JsonToken.END_ARRAY);
        RecordPacker packer = packers.computeIfAbsent(schema, first -> new RecordPacker(schemas.get(first)));
        return new StoredStatePart.Entry(sequence, side, time, position, flags, schema, packer.pack(record));
    }

    private long number() throws IOException {
        expect(JsonToken.VALUE_NUMBER_INT);
        return in.getLongValue();
    }

    private void expect(JsonToken token) throws IOException {
        if (in.nextToken() != token) {
            throw new JsonParseException(in, "expected " + token);
        }
    }
}
