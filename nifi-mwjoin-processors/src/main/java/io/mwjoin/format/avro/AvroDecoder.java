package io.mwjoin.format.avro;

import io.mwjoin.format.RawRecord;
import io.mwjoin.format.direct.BoundSelection;
import io.mwjoin.format.direct.DirectChunk;
import io.mwjoin.format.direct.FieldCollector;
import io.mwjoin.format.direct.Limits;
import io.mwjoin.format.direct.SpecialBytes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/** Reads the records of one block. It decodes the selected fields, and checks and passes over the others. */
final class AvroDecoder {
    private final byte[] block;
    private final BinaryDecoder in;
    private int chunkStart;
    private int decodedValues;
    /** Elements can take no bytes, so the block's size alone does not bound the work. */
    private long elementsLeft;

    AvroDecoder(byte[] block) {
        this.block = block;
        this.in = DecoderFactory.get().binaryDecoder(block, null);
        this.elementsLeft = block.length + (1L << 20);
    }

    int remaining() throws IOException {
        return in.inputStream().available();
    }

    private int offset() throws IOException {
        return block.length - remaining() - chunkStart;
    }

    /** Offsets count from here on. */
    void startChunk() throws IOException {
        chunkStart = block.length - remaining();
    }

    /** What has been read since the start of the chunk. */
    byte[] chunkBytes() throws IOException {
        return Arrays.copyOfRange(block, chunkStart, chunkStart + offset());
    }

    void readRecord(Schema schema, DirectChunk chunk) throws IOException {
        int start = offset();
        decodedValues = 0;
        readFields(schema, chunk.fields, 0);
        chunk.add(start, offset());
    }

    /** Passes over one field of the first record, and returns where it ends. */
    int skipField(Schema type) throws IOException {
        skip(type, 1);
        return offset();
    }

    private Record readChild(Schema schema, BoundSelection selection, int branch, int depth) throws IOException {
        int start = offset();
        FieldCollector record = new FieldCollector(selection);
        readFields(schema, record, depth);
        return record.toRecord(start, offset(), branch);
    }

    private void readFields(Schema schema, FieldCollector record, int depth) throws IOException {
        List<Schema.Field> fields = schema.getFields();
        for (int position = 0; position < fields.size(); position++) {
            Schema.Field declared = fields.get(position);
            BoundSelection.Field field = record.field(declared.name());
            int fieldStart = field != null && field.located() ? offset() : 0;
            Object value = RawRecord.UNDECODED;
            if (field != null && field.decoded()) {
                value = read(declared.schema(), field.inside(), 0, depth + 1);
                record.put(field, declared.name(), value);
            } else {
                skip(declared.schema(), depth + 1);
            }
            if (field != null && field.located()) {
                record.locate(
                        field,
                        new RawRecord.Span(
                                declared.name(),
                                fieldStart,
                                fieldStart,
                                offset(),
                                isNullAt(fieldStart, declared.schema()) ? null : value));
            }
        }
    }

    private boolean isNullAt(int offset, Schema declared) throws IOException {
        int start = chunkStart + offset;
        Schema type = declared.isUnion()
                ? declared.getTypes()
                        .get(DecoderFactory.get()
                                .binaryDecoder(block, start, block.length - start, null)
                                .readIndex())
                : declared;
        return type.getType() == Schema.Type.NULL;
    }

    private @Nullable Object read(Schema schema, BoundSelection inside, int branch, int depth) throws IOException {
        checkDepth(depth);
        if (++decodedValues > Limits.DECODED_VALUES) {
            throw new IOException("it has more than %,d values in the fields that the key paths read"
                    .formatted(Limits.DECODED_VALUES));
        }
        return switch (schema.getType()) {
            case NULL -> null;
            case BOOLEAN -> in.readBoolean();
            case INT -> AvroValues.ofInteger(schema, in.readInt());
            case LONG -> AvroValues.ofInteger(schema, in.readLong());
            case FLOAT -> in.readFloat();
            case DOUBLE -> in.readDouble();
            case STRING -> readString();
            case BYTES -> AvroValues.ofBytes(schema, readBytes(in.readLong()));
            case FIXED -> AvroValues.ofBytes(schema, readBytes(schema.getFixedSize()));
            case ENUM -> schema.getEnumSymbols().get(readIndex(schema.getEnumSymbols()));
            case RECORD -> readChild(schema, inside, branch, depth);
            case UNION -> {
                int index = readIndex(schema.getTypes());
                yield read(schema.getTypes().get(index), inside, index, depth);
            }
            case ARRAY -> {
                List<@Nullable Object> elements = new ArrayList<>();
                for (long left = nextCount(); left > 0; left = left == 1 ? nextCount() : left - 1) {
                    elements.add(read(schema.getElementType(), inside, 0, depth + 1));
                }
                yield elements.toArray();
            }
            case MAP -> {
                Map<String, @Nullable Object> entries = new LinkedHashMap<>();
                for (long left = nextCount(); left > 0; left = left == 1 ? nextCount() : left - 1) {
                    entries.put(readString(), read(schema.getValueType(), inside, 0, depth + 1));
                }
                yield entries;
            }
        };
    }

    private void skip(Schema schema, int depth) throws IOException {
        checkDepth(depth);
        switch (schema.getType()) {
            case NULL -> {}
            case BOOLEAN -> in.readBoolean();
            case INT -> in.readInt();
            case LONG -> in.readLong();
            case FLOAT -> in.readFloat();
            case DOUBLE -> in.readDouble();
            case STRING, BYTES -> in.skipFixed(checkedLength(in.readLong()));
            case FIXED -> in.skipFixed(checkedLength(schema.getFixedSize()));
            case ENUM -> readIndex(schema.getEnumSymbols());
            case UNION -> skip(schema.getTypes().get(readIndex(schema.getTypes())), depth);
            case RECORD -> {
                int start = remaining();
                for (Schema.Field field : schema.getFields()) {
                    skip(field.schema(), depth + 1);
                }
                spend(remaining() == start ? 1 : 0);
            }
            case ARRAY, MAP -> {
                boolean map = schema.getType() == Schema.Type.MAP;
                for (long left = nextCount(); left > 0; left = left == 1 ? nextCount() : left - 1) {
                    in.skipFixed(map ? checkedLength(in.readLong()) : 0);
                    skip(map ? schema.getValueType() : schema.getElementType(), depth + 1);
                }
            }
        }
    }

    /** The number of elements in the next run of an array or a map. A negative one is followed by the run's size. */
    private long nextCount() throws IOException {
        long count = in.readLong();
        if (count < 0) {
            in.readLong();
        }
        spend(count == Long.MIN_VALUE ? Long.MAX_VALUE : Math.abs(count));
        return Math.abs(count);
    }

    private void spend(long elements) throws IOException {
        elementsLeft -= elements;
        if (elementsLeft < 0) {
            throw new IOException("it claims more elements than its block can hold");
        }
    }

    private int readIndex(List<?> choices) throws IOException {
        int index = in.readInt();
        if (index < 0 || index >= choices.size()) {
            throw new IOException("a union or an enum has no choice number " + index);
        }
        return index;
    }

    private String readString() throws IOException {
        byte[] text = readBytes(in.readLong());
        if (!SpecialBytes.isUtf8(text, 0, text.length)) {
            throw new IOException("a string has bytes that are not UTF-8");
        }
        return new String(text, StandardCharsets.UTF_8);
    }

    private byte[] readBytes(long length) throws IOException {
        byte[] bytes = new byte[checkedLength(length)];
        in.readFixed(bytes);
        return bytes;
    }

    private int checkedLength(long length) throws IOException {
        if (length < 0 || length > remaining()) {
            throw new IOException("a value is longer than its block");
        }
        return (int) length;
    }

    private static void checkDepth(int depth) throws IOException {
        if (depth > Limits.NESTING) {
            throw new IOException("it is nested more than " + Limits.NESTING + " levels deep");
        }
    }
}
