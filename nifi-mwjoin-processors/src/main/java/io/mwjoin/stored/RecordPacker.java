package io.mwjoin.stored;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** Packs NiFi's records into bytes, as {@link PackedTags} describes, for {@link RecordUnpacker}. Not thread-safe. */
public final class RecordPacker {
    private static final int MAX_REMEMBERED_SCHEMAS = 64;

    private final List<RecordSchema> schemas;
    private final List<Map<String, Integer>> places = new ArrayList<>();

    /** Schemas are slow to compare, and most readers use the same objects again. */
    private final IdentityHashMap<RecordSchema, Integer> numbers = new IdentityHashMap<>();

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final BinaryEncoder out = EncoderFactory.get().binaryEncoder(bytes, null);
    private String enclosingJson = "";
    private int searchFrom;

    /** {@code schemas} are the records' schema and its child schemas, from {@link StoredSchemas#parseAll}. */
    public RecordPacker(List<RecordSchema> schemas) {
        this.schemas = schemas;
        for (RecordSchema schema : schemas) {
            Map<String, Integer> byName = new HashMap<>();
            List<String> names = schema.getFieldNames();
            for (int index = 0; index < names.size(); index++) {
                byName.put(names.get(index), index + 1);
            }
            places.add(byName);
        }
    }

    /** The message of a failure says why the record cannot be stored, and what the remedy is. */
    public byte[] pack(Record record) throws IOException {
        try {
            writeFields(record, 0, 0);
            out.flush();
            return bytes.toByteArray();
        } finally {
            out.flush();
            bytes.reset();
            enclosingJson = "";
        }
    }

    private void writeFields(Record record, int schema, int depth) throws IOException {
        Storable.checkDepth(depth);
        Map<String, Object> fields = record.toMap();
        out.writeInt(fields.size());
        for (Map.Entry<String, Object> field : fields.entrySet()) {
            int place = places.get(schema).getOrDefault(field.getKey(), 0);
            int tag = tagOf(field.getValue());
            out.writeInt(place * PackedTags.COUNT + tag);
            if (place == 0) {
                out.writeString(StoredValues.print(field.getKey()));
            }
            writeValue(tag, field.getValue(), depth + 1);
        }
    }

    private int tagOf(@Nullable Object value) {
        return switch (value) {
            case null -> PackedTags.NULL;
            case String text -> fitsUtf8(text) ? PackedTags.TEXT : PackedTags.OTHER;
            case Integer number -> PackedTags.INT;
            case Long number -> PackedTags.LONG;
            case Boolean flag -> flag ? PackedTags.TRUE : PackedTags.FALSE;
            case Float number -> PackedTags.FLOAT;
            case Double number -> PackedTags.DOUBLE;
            case BigDecimal number -> PackedTags.DECIMAL;
            case Timestamp time -> PackedTags.TIMESTAMP;
            case Record record
            when numberOf(record.getSchema()) >= 0 ->
                record.getSerializedForm()
                                .filter(form -> form.getMimeType().equals(PackedTags.JSON_TYPE))
                                .isPresent()
                        ? PackedTags.RECORD_WITH_JSON
                        : PackedTags.RECORD;
            case Object[] elements
            when areBytes(elements) ->
                elements instanceof Byte[] ? PackedTags.BOXED_BYTES : PackedTags.BYTES_AS_OBJECTS;
            case Byte[] withNulls -> PackedTags.OTHER;
            case Object[] elements -> PackedTags.ARRAY;
            default -> PackedTags.OTHER;
        };
    }

    private static boolean areBytes(Object[] elements) {
        return Arrays.stream(elements).allMatch(Byte.class::isInstance);
    }

    private static byte[] unboxed(Object[] bytes) {
        return ArrayUtils.toPrimitive(Arrays.copyOf(bytes, bytes.length, Byte[].class));
    }

    /** UTF-8 has no place for half a surrogate pair, which a JSON escape can give. */
    private static boolean fitsUtf8(String text) {
        for (int index = 0; index < text.length(); index++) {
            if (Character.isSurrogate(text.charAt(index))) {
                return StandardCharsets.UTF_8.newEncoder().canEncode(text);
            }
        }
        return true;
    }

    private int numberOf(RecordSchema schema) {
        if (numbers.size() > MAX_REMEMBERED_SCHEMAS) {
            numbers.clear();
        }
        return numbers.computeIfAbsent(schema, schemas::indexOf);
    }

    private void writeValue(int tag, @Nullable Object value, int depth) throws IOException {
        if (value == null) {
            return;
        }
        switch (tag) {
            case PackedTags.FALSE, PackedTags.TRUE -> {}
            case PackedTags.TEXT, PackedTags.DECIMAL -> out.writeString(value.toString());
            case PackedTags.INT, PackedTags.LONG -> out.writeLong(((Number) value).longValue());
            case PackedTags.FLOAT -> out.writeFloat((Float) value);
            case PackedTags.DOUBLE -> out.writeDouble((Double) value);
            case PackedTags.TIMESTAMP -> {
                Instant time = ((Timestamp) value).toInstant();
                out.writeLong(time.getEpochSecond());
                out.writeInt(time.getNano());
            }
            case PackedTags.RECORD -> writeChild((Record) value, depth);
            case PackedTags.RECORD_WITH_JSON -> writeChildWithJson((Record) value, depth);
            case PackedTags.BOXED_BYTES, PackedTags.BYTES_AS_OBJECTS -> out.writeBytes(unboxed((Object[]) value));
            case PackedTags.ARRAY -> writeElements((Object[]) value, depth);
            default -> {
                Storable.check(value, depth);
                out.writeString(StoredValues.print(value));
            }
        }
    }

    private void writeChild(Record child, int depth) throws IOException {
        int schema = numberOf(child.getSchema());
        out.writeInt(schema);
        writeFields(child, schema, depth);
    }

    private void writeChildWithJson(Record child, int depth) throws IOException {
        Storable.checkDepth(depth);
        String json = child.getSerializedForm().orElseThrow().getSerialized().toString();
        String outer = enclosingJson;
        // The elements of an array come in order, so the search goes on where the last one ended.
        int start = outer.indexOf(json, searchFrom);
        start = start < 0 ? outer.indexOf(json) : start;
        out.writeInt(start);
        if (start < 0) {
            int tag = tagOf(json);
            out.writeInt(tag);
            writeValue(tag, json, depth);
        } else {
            out.writeInt(json.length());
        }
        enclosingJson = json;
        searchFrom = 0;
        writeChild(child, depth);
        enclosingJson = outer;
        searchFrom = start < 0 ? 0 : start + json.length();
    }

    private void writeElements(Object[] elements, int depth) throws IOException {
        Storable.checkDepth(depth);
        out.writeInt(elements.length);
        for (Object element : elements) {
            int tag = tagOf(element);
            out.writeInt(tag);
            writeValue(tag, element, depth + 1);
        }
    }

    /** Tells whether {@link StoredValues} can write a value and read it back, at far less cost than trying. */
    static final class Storable {
        /** One level of a record can take two levels of JSON, and Jackson allows a thousand. */
        private static final int MAX_NESTING = 490;

        private Storable() {}

        /** Throws an exception that names the cause and the remedy, if the value cannot be stored. */
        static void check(@Nullable Object value, int depth) throws IOException {
            if (value == null || value instanceof String || value instanceof Long || value instanceof Integer) {
                return;
            }
            switch (value) {
                case Record record -> checkAll(record.toMap().values(), depth);
                case Map<?, ?> map -> checkAll(map.values(), depth);
                case Collection<?> elements -> checkAll(elements, depth);
                case Byte[] unused -> {}
                case Object[] elements -> checkAll(Arrays.asList(elements), depth);
                case Boolean unused -> {}
                case CharSequence unused -> {}
                default -> StoredScalar.of(value);
            }
        }

        static void checkDepth(int depth) throws IOException {
            if (depth == MAX_NESTING) {
                throw new IOException("a record that is nested more than " + MAX_NESTING
                        + " levels deep cannot be stored; make its deep field a string in the reader's schema");
            }
        }

        private static void checkAll(Collection<?> values, int depth) throws IOException {
            checkDepth(depth);
            for (Object value : values) {
                check(value, depth + 1);
            }
        }
    }
}
