package io.mwjoin.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * The content of a {@code window} FlowFile: a header in JSON, the number of records, and then each record's sequence,
 * side, time, position, flags, schema and bytes. Numbers and lengths are written as in Avro. A side is 0 or 1, and a
 * schema the place of its kind in the header. From format 4, blocks of flags follow: each with the number of a spilled part and its own, and then -1. {@link JsonStatePart} reads format 1.
 */
public final class StoredStatePart {
    /**
     * The state of the join when the FlowFile was written. Lists by side have left, then right.
     *
     * @param expiryCutoffs by side: records at a lesser position have expired
     * @param latestSchemas by side, or -1
     * @param flags by sequence, the newer flags of records in older FlowFiles
     * @param unconfirmedTimes by side, the latest times if they are jumps ahead. Null in format 1
     * @param forgottenTimes by side, the first and last time of each run of records that were forgotten. Null in format 1
     * @param disorder the lateness that the join has learnt. Null before format 4
     * @param offsets by UUID, how many records of a queued input have been joined. Null before format 4
     * @param spilledStarts by the number of a spilled part, how many of its records have left. Null before format 4
     * @param kinds what a record refers to. Null before format 4, where it refers to a schema directly
     */
    public record Header(
            long watermark,
            List<Long> newestTimes,
            @JsonProperty("horizons") List<Long> expiryCutoffs,
            List<Integer> latestSchemas,
            List<SchemaDefinition> schemas,
            @JsonProperty("marks") Map<Long, Integer> flags,
            @Nullable List<List<Long>> unconfirmedTimes,
            @Nullable List<List<Long>> forgottenTimes,
            @Nullable Long disorder,
            @Nullable Map<String, Long> offsets,
            @Nullable Map<Long, Integer> spilledStarts,
            @Nullable List<Kind> kinds) {
        public Kind kind(int number) {
            return kinds == null ? new Kind(number, Map.of()) : kinds.get(number);
        }

        public int kindCount() {
            return (kinds == null ? schemas : kinds).size();
        }
    }

    /** The place of a schema in the header, and the values of Group Attributes. */
    public record Kind(int schema, Map<String, String> group) {}

    /** The flags of consecutive records of a spilled part. */
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    public record FlagBlock(long part, int block, byte[] flags) {}

    @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
    public record Entry(long sequence, int side, long time, long position, int flags, int schema, byte[] bytes) {
        public Entry with(long otherSequence, int otherFlags) {
            return new Entry(otherSequence, side, time, position, otherFlags, schema, bytes);
        }
    }

    /** Has read the header, and reads the records on demand. */
    public interface Reader {
        Header header();

        /** Null at the end. */
        @Nullable
        Entry next() throws IOException;

        /** Call it once, after the last record. */
        default void forEachBlock(Consumer<FlagBlock> action) throws IOException {}
    }

    private StoredStatePart() {}

    public static void write(
            OutputStream stream, Header header, int count, IntFunction<Entry> entries, Stream<FlagBlock> blocks)
            throws IOException {
        BinaryEncoder out = EncoderFactory.get().binaryEncoder(stream, null);
        out.writeBytes(StoredValues.JSON.writeValueAsBytes(header));
        out.writeInt(count);
        for (int index = 0; index < count; index++) {
            Entry entry = entries.apply(index);
            out.writeLong(entry.sequence);
            out.writeInt(entry.side);
            out.writeLong(entry.time);
            out.writeLong(entry.position);
            out.writeInt(entry.flags);
            out.writeInt(entry.schema);
            out.writeBytes(entry.bytes);
        }
        for (Iterator<FlagBlock> each = blocks.iterator(); each.hasNext(); ) {
            FlagBlock block = each.next();
            out.writeLong(block.part);
            out.writeInt(block.block);
            out.writeBytes(block.flags);
        }
        out.writeLong(-1);
        out.flush();
    }

    /** {@code format} is a version that {@link StoredFormat#WINDOW} can read, and {@code size} that of the content. */
    public static Reader read(InputStream stream, String format, long size) throws IOException {
        return format.equals("1") ? new JsonStatePart(stream) : new PackedReader(stream, size);
    }

    private static final class PackedReader implements Reader {
        private final BinaryDecoder in;
        private final long size;
        private final Header header;
        private int recordsLeft;

        PackedReader(InputStream stream, long size) throws IOException {
            this.in = DecoderFactory.get().binaryDecoder(stream, null);
            this.size = size;
            this.header = StoredValues.JSON.readValue(readBytes(), Header.class);
            this.recordsLeft = in.readInt();
        }

        @Override
        public Header header() {
            return header;
        }

        @Override
        public @Nullable Entry next() throws IOException {
            if (recordsLeft == 0) {
                return null;
            }
            recordsLeft--;
            return new Entry(
                    in.readLong(), in.readInt(), in.readLong(), in.readLong(), in.readInt(), in.readInt(), readBytes());
        }

        @Override
        public void forEachBlock(Consumer<FlagBlock> action) throws IOException {
            for (long part = header.spilledStarts == null ? -1 : in.readLong(); part >= 0; part = in.readLong()) {
                action.accept(new FlagBlock(part, in.readInt(), readBytes()));
            }
        }

        private byte[] readBytes() throws IOException {
            int length = in.readInt();
            if (length < 0 || length > size) {
                throw new IOException("a record is longer than the FlowFile");
            }
            byte[] bytes = new byte[length];
            in.readFixed(bytes);
            return bytes;
        }
    }
}
