package io.mwjoin.windowjoin.spill;

import io.mwjoin.disk.Segment;
import io.mwjoin.disk.SegmentWriter;
import io.mwjoin.value.BinarySearch;
import io.mwjoin.value.KeyBytes;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Interval;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Some of one side's records in a file, in order of position. They leave from its start, and the file goes with the last of them. */
public final class Run<T> implements WindowEntry.Owner<T> {
    /** This object with its file's, and its places in its window and its log. */
    private static final int OWN_BYTES = 1 << 10;

    /** Turns items into bytes and back, for one run. */
    public interface Codec<T> {
        byte[] encode(T item);

        /** The item starts at {@code offset}, and goes on to the end. */
        T decode(byte[] bytes, int offset);
    }

    private final Side side;
    private final Segment segment;
    private final Codec<T> codec;
    private final RunFlags flags;
    private final long lastTime;
    private int start;
    private int unaccounted;

    /** Set by its window. {@code firstPosition} only in a count window, where the positions follow each other. */
    long firstSequence;

    @Nullable
    Long firstPosition;

    /** {@code start} is the number of the first record that has not left. */
    public Run(Side side, Segment segment, Codec<T> codec, RunFlags flags, int start) {
        this.side = side;
        this.segment = segment;
        this.codec = codec;
        this.flags = flags;
        this.start = start;
        this.lastTime = timeAt(segment.size() - 1);
        this.unaccounted = (int) IntStream.range(start, end())
                .filter(number -> (flags.get(number) & WindowEntry.ACCOUNTED) == 0)
                .count();
    }

    /** Writes records of one side, which are in order of position. */
    public static <T> Run<T> write(SegmentWriter file, List<WindowEntry<T>> records, RunLayout layout, Codec<T> codec)
            throws IOException {
        RunFlags flags = new RunFlags();
        byte[] time = new byte[Long.BYTES];
        for (WindowEntry<T> record : records) {
            Object key = record.key;
            flags.add(file.size(), record.flags() & WindowEntry.OUTCOMES);
            ByteBuffer.wrap(time).putLong(record.time);
            file.add(
                    key == null ? KeyBytes.hash(record.sequence) : layout.hashOf(key),
                    time,
                    KeyBytes.of(key),
                    codec.encode(record.item()));
        }
        return new Run<>(records.getFirst().side(), file.finish(), codec, flags, 0);
    }

    public Side side() {
        return side;
    }

    public Segment segment() {
        return segment;
    }

    public RunFlags flags() {
        return flags;
    }

    /** The number of the first record that has not left. */
    public int start() {
        return start;
    }

    /** The number after its last record's. */
    public int end() {
        return segment.size();
    }

    public int size() {
        return end() - start;
    }

    int unaccounted() {
        return unaccounted;
    }

    public long lastTime() {
        return lastTime;
    }

    /** A byte of flags for each record, and a few for each block of them. */
    public long heapBytes() {
        return OWN_BYTES + RunFlags.heapBytes(end()) + end() / 12;
    }

    private long timeAt(int number) {
        return ByteBuffer.wrap(segment.get(number)).getLong();
    }

    long positionAt(int number) {
        return firstPosition != null ? firstPosition + number : number == end() - 1 ? lastTime : timeAt(number);
    }

    /** Reads a record. The entry is equal to any other that is made for it, and shares its flags. */
    public WindowEntry<T> entry(int number) {
        ByteBuffer in = ByteBuffer.wrap(segment.get(number));
        long time = in.getLong();
        Object key = KeyBytes.read(in);
        return WindowEntry.spilled(
                new Arrival<>(side, time, key, 0, codec.decode(in.array(), in.position())),
                firstSequence + number,
                firstPosition != null ? firstPosition + number : time,
                this);
    }

    /** The records that have not left, each read when it is asked for. */
    public Stream<WindowEntry<T>> entries() {
        return IntStream.range(start, end()).mapToObj(this::entry);
    }

    int numberOf(long sequence) {
        return (int) (sequence - firstSequence);
    }

    @Override
    public int flagsOf(long sequence) {
        return flags.get(numberOf(sequence)) & WindowEntry.OUTCOMES;
    }

    @Override
    public void addFlags(long sequence, int bits) {
        if ((flagsOf(sequence) & WindowEntry.ACCOUNTED) == 0 && (bits & WindowEntry.ACCOUNTED) != 0) {
            unaccounted--;
        }
        flags.add(numberOf(sequence), bits & WindowEntry.OUTCOMES);
    }

    @Override
    public T itemOf(long sequence) {
        ByteBuffer in = ByteBuffer.wrap(segment.get(numberOf(sequence))).position(Long.BYTES);
        KeyBytes.read(in);
        return codec.decode(in.array(), in.position());
    }

    void removeFirst() {
        start++;
    }

    /** The time of the last record that has been in a pair. */
    public OptionalLong lastMatchedTime() {
        return IntStream.iterate(end() - 1, number -> number >= start, number -> number - 1)
                .filter(number -> (flags.get(number) & WindowEntry.MATCHED) != 0)
                .mapToLong(this::timeAt)
                .findFirst();
    }

    /** Gives the records with this hash and these positions, from either end, for as long as {@code sink} returns true. */
    void scan(int hash, Interval positions, boolean backwards, Predicate<WindowEntry<T>> sink) {
        Segment.Matches matches = segment.find(hash);
        // A single match is cheaper to read than to search for.
        int first = matches.size() == 1
                ? 0
                : backwards
                        ? BinarySearch.firstWhere(
                                        0, matches.size(), match -> positionAt(matches.number(match)) > positions.to())
                                - 1
                        : BinarySearch.firstWhere(
                                0,
                                matches.size(),
                                match -> matches.number(match) >= start
                                        && positionAt(matches.number(match)) >= positions.from());
        for (int match = first; match >= 0 && match < matches.size(); match += backwards ? -1 : 1) {
            int number = matches.number(match);
            WindowEntry<T> record = number < start ? null : entry(number);
            if (record == null || !positions.contains(record.position()) || !sink.test(record)) {
                return;
            }
        }
    }
}
