package io.mwjoin.format;

import io.mwjoin.record.JsonText;
import io.mwjoin.stored.SchemaDefinition;
import io.mwjoin.types.NumberStyle;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/** What the records of one file share while they are held as bytes. Immutable, and compared by identity. */
public interface PackedSchema {
    /** Turns the records of one {@link Content} into bytes. Not thread-safe. */
    @FunctionalInterface
    interface Packer {
        /** Takes a {@linkplain Chunk#base base}. The message of a failure says why the record cannot be stored, and what the remedy is. */
        byte[] pack(Object base) throws IOException;
    }

    SchemaDefinition definition();

    /** An estimate of the heap that this object retains. */
    long heapBytes();

    /** The names of its records' fields. Null if they were not noted. */
    @Nullable
    List<String> fieldNames();

    default Packer packer() {
        return base -> ((RawRecord) base).copyBytes();
    }

    default NumberStyle numberStyle() {
        return NumberStyle.NOT_CSV;
    }

    /** Reads packed records again, in order. They need to have only the selected fields. */
    RecordSource read(List<byte[]> records, FieldSelection fields) throws IOException;

    /** A packed record as a JSON object on one line, for a pair whose sides are in different formats. */
    default byte[] asJson(byte[] record) throws IOException {
        try (RecordSource source = read(List.of(record), FieldSelection.everything())) {
            Record whole =
                    Objects.requireNonNull(source.next(1, Long.MAX_VALUE)).record(0);
            return Objects.requireNonNull(JsonText.of(whole)).getBytes(StandardCharsets.UTF_8);
        } catch (MalformedRecordException e) {
            throw new IOException(e);
        }
    }

    /** The records of schemas that give the same object here can share an output. */
    default PackedSchema forOutput() {
        return this;
    }
}
