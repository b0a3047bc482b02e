package io.mwjoin.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.mwjoin.format.Chunk;
import io.mwjoin.format.ContentWriter;
import io.mwjoin.format.FieldSelection;
import io.mwjoin.format.OutputShape;
import io.mwjoin.format.OutputStyle;
import io.mwjoin.format.RawRecord;
import io.mwjoin.format.direct.BoundSelection;
import io.mwjoin.format.direct.DirectChunk;
import io.mwjoin.format.direct.DirectContent;
import io.mwjoin.format.direct.FieldCollector;
import io.mwjoin.format.direct.Limits;
import io.mwjoin.stored.SchemaDefinition;
import io.mwjoin.value.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** A JSON file, of which only the selected fields are decoded. */
final class JsonContent extends DirectContent {
    /** A longer number would be slow to parse, and fits no column. It is kept as text. */
    private static final int MAX_NUMBER_LENGTH = 1000;

    private final FieldSelection fields;
    private final RecordSchema schema;
    private final JsonObjects objects;
    private int decodedValues;
    private long count;

    private final @Nullable Set<String> names;

    /** {@code names} are those of all fields, if they are known. */
    JsonContent(
            InputStream content, FieldSelection fields, RecordSchema schema, @Nullable Set<String> names, boolean flat)
            throws IOException {
        super(fields, OutputStyle.ofText(flat));
        this.names = names;
        this.fields = fields;
        this.schema = schema;
        this.objects = new JsonObjects(content);
    }

    /** Each record has its own fields, so any may. */
    @Override
    public boolean mayHoldRecord(List<String> path) {
        return true;
    }

    @Override
    public RecordSchema schema() {
        return schema;
    }

    @Override
    public SchemaDefinition definition(RecordSchema recordSchema) throws IOException {
        return PackedJsonSchema.define(fields, schema, names);
    }

    @Override
    public long count() {
        return count;
    }

    @Override
    public @Nullable Chunk next(int maxRecords, long maxBytes) throws IOException {
        DirectChunk chunk = new DirectChunk(selection());
        JsonObjects.ObjectReader reader = () -> readRecord(chunk);
        while (!chunk.isFull(maxRecords, maxBytes) && objects.next(reader, chunk.size() == 0)) {
            count++;
        }
        return chunk.finish(objects.keptBytes(chunk.end()));
    }

    private void readRecord(DirectChunk chunk) throws IOException {
        int start = objects.recordStart();
        boolean tombstone = objects.isAtNull();
        decodedValues = 0;
        if (!tombstone) {
            readFields(chunk.fields);
        }
        chunk.add(start, objects.endRecord(), 0, tombstone);
    }

    private Record readChild(BoundSelection selection) throws IOException {
        int start = objects.tokenEnd() - 1;
        FieldCollector record = new FieldCollector(selection);
        readFields(record);
        return record.toRecord(start, objects.tokenEnd(), 0);
    }

    private void readFields(FieldCollector record) throws IOException {
        JsonParser parser = objects.parser;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            BoundSelection.Field field = record.fieldInAnySpelling(name);
            if (field == null) {
                parser.nextToken();
                parser.skipChildren();
            } else {
                readField(name, field, record);
            }
        }
    }

    private void readField(String name, BoundSelection.Field field, FieldCollector record) throws IOException {
        int start = field.located() ? objects.tokenStart() : 0;
        JsonToken token = objects.parser.nextToken();
        int valueStart = field.located() ? objects.tokenStart() : 0;
        Object value = token == JsonToken.VALUE_NULL ? null : RawRecord.UNDECODED;
        if (field.decoded()) {
            value = readValue(token, field.inside());
            if (!record.put(field, name, value)) {
                throw objects.fault("has the key field %s twice, with different values. Remove one of them"
                        .formatted(Names.quote(name)));
            }
        } else {
            objects.parser.skipChildren();
        }
        if (field.located()) {
            record.locate(field, new RawRecord.Span(name, start, valueStart, objects.tokenEnd(), value));
        }
    }

    private @Nullable Object readValue(JsonToken token, BoundSelection inside) throws IOException {
        JsonParser parser = objects.parser;
        if (++decodedValues > Limits.DECODED_VALUES) {
            throw objects.fault(
                    "has more than %,d values in the fields that the key paths read. Split it before the join"
                            .formatted(Limits.DECODED_VALUES));
        }
        return switch (token) {
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> readNumber(token, parser);
            case VALUE_STRING -> parser.getText();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case START_OBJECT -> readChild(inside);
            case START_ARRAY -> {
                List<@Nullable Object> elements = new ArrayList<>();
                for (JsonToken next = parser.nextToken(); next != JsonToken.END_ARRAY; next = parser.nextToken()) {
                    elements.add(readValue(next, inside));
                }
                yield elements.toArray();
            }
            default -> null;
        };
    }

    /** A fraction is read as a decimal, so that a key is never rounded. */
    private static Object readNumber(JsonToken token, JsonParser parser) throws IOException {
        if (parser.getTextLength() > MAX_NUMBER_LENGTH) {
            return parser.getText();
        }
        if (token == JsonToken.VALUE_NUMBER_INT) {
            return parser.getNumberValue();
        }
        try {
            return new BigDecimal(parser.getText());
        } catch (NumberFormatException e) {
            // Its exponent is too large for a BigDecimal.
            return parser.getText();
        }
    }

    @Override
    protected ContentWriter writer(OutputStream stream, OutputShape shape, boolean comesBack) {
        return new JsonWriter(stream, objects.framing, shape);
    }

    @Override
    public void close() throws IOException {
        objects.close();
    }
}
