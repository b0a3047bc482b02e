package io.mwjoin.disk;

import io.mwjoin.value.BinarySearch;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * A file of entries that are numbered from zero, and found by their hashes. It takes no heap for them. Thread-safe.
 *
 * <pre>
 * entries   for each, a CRC of its number and its bytes, and then the bytes
 * offsets   where each entry starts, and where the last one ends
 * index     a hash and a number for each entry, sorted
 * buckets   for each range of hashes, where it starts and ends in the index
 * trailer   the number of entries, and where the offsets start
 * </pre>
 *
 * The last three consist of <em>words</em>: a pair of numbers with a checksum of its own. So a lookup checks just what it reads,
 * and any method may throw a {@link DamagedFileException}.
 */
public final class Segment {
    /** A writer should start another segment from this size on, since one is mapped as a whole. */
    public static final int USUAL_MAX_BYTES = 1 << 30;

    static final int WORD_BYTES = Long.BYTES + Integer.BYTES;
    private static final int ENTRIES_PER_BUCKET = 4;

    private final Path file;
    private final ByteBuffer content;
    private final int salt;
    private final int size;
    private final int offsets;
    private final int index;
    private final int buckets;

    /** The entries that have one hash, in the order of their numbers. */
    public final class Matches {
        private final int from;
        private final int to;

        private Matches(int from, int to) {
            this.from = from;
            this.to = to;
        }

        public int size() {
            return to - from;
        }

        public int number(int match) {
            return (int) word(index + (from + match) * WORD_BYTES);
        }
    }

    Segment(Path file, ByteBuffer content) {
        this.file = file;
        this.content = content;
        this.salt = saltOf(name());
        long trailer = word(content.capacity() - WORD_BYTES);
        this.size = (int) (trailer >> Integer.SIZE);
        this.offsets = (int) trailer;
        this.index = offsets + (size + 1) * Integer.BYTES;
        this.buckets = index + size * WORD_BYTES;
    }

    /** It makes the checksums fail in a file that has been given another's name. */
    static int saltOf(String name) {
        return name.hashCode() | 1;
    }

    static long pair(int high, int low) {
        return (long) high << Integer.SIZE | Integer.toUnsignedLong(low);
    }

    static int checksum(long word, int offset, int salt) {
        long mixed = (word ^ word >>> 31) * 0x9E3779B97F4A7C15L + pair(offset, salt);
        return (int) (((mixed ^ mixed >>> 29) * 0xBF58476D1CE4E5B9L) >>> Integer.SIZE);
    }

    static int checksum(CRC32C ofBytes, int number, int salt) {
        return checksum(ofBytes.getValue(), number, salt);
    }

    static int bucketCount(int entries) {
        return entries / ENTRIES_PER_BUCKET + 1;
    }

    /** Maps the hashes evenly, and in their order, onto this many places. */
    static long placeOf(int hash, long places) {
        return Math.unsignedMultiplyHigh(((long) hash - Integer.MIN_VALUE) << Integer.SIZE, places);
    }

    public String name() {
        return file.getFileName().toString();
    }

    /** The number of entries. */
    public int size() {
        return size;
    }

    public long bytes() {
        return content.capacity();
    }

    /** A copy of an entry's bytes. */
    public byte[] get(int number) {
        try {
            int start = content.getInt(offsets + number * Integer.BYTES);
            int end = content.getInt(offsets + (number + 1) * Integer.BYTES);
            Objects.checkFromToIndex(start + Integer.BYTES, end, offsets);
            // The CRC is taken of the copy, because its native code would crash on a file that has been cut short.
            byte[] bytes = new byte[end - start - Integer.BYTES];
            content.get(start + Integer.BYTES, bytes);
            CRC32C crc = new CRC32C();
            crc.update(bytes);
            if (content.getInt(start) == checksum(crc, number, salt)) {
                return bytes;
            }
        } catch (IndexOutOfBoundsException | InternalError e) {
            throw new DamagedFileException(file, e);
        }
        throw new DamagedFileException(file, null);
    }

    public Matches find(int hash) {
        long bucket = word(buckets + (int) placeOf(hash, bucketCount(size)) * WORD_BYTES);
        int from = firstAbove(hash - 1L, (int) (bucket >> Integer.SIZE), (int) bucket);
        return new Matches(from, firstAbove(hash, from, (int) bucket));
    }

    private int firstAbove(long hash, int from, int to) {
        return BinarySearch.firstWhere(from, to, place -> hashAt(place) > hash);
    }

    /** The hash at this place of the index. */
    int hashAt(int place) {
        return (int) (word(index + place * WORD_BYTES) >> Integer.SIZE);
    }

    private long word(int offset) {
        try {
            long word = content.getLong(offset);
            if (content.getInt(offset + Long.BYTES) == checksum(word, offset, salt)) {
                return word;
            }
        } catch (IndexOutOfBoundsException | InternalError e) {
            throw new DamagedFileException(file, e);
        }
        throw new DamagedFileException(file, null);
    }

    /** Reads the whole file. */
    public boolean isIntact() {
        try {
            IntStream.range(0, size).forEach(this::get);
            IntStream.range(0, size + bucketCount(size)).forEach(place -> word(index + place * WORD_BYTES));
            return true;
        } catch (DamagedFileException e) {
            return false;
        }
    }
}
