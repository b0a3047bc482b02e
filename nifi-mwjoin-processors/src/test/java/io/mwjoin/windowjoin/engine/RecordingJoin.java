package io.mwjoin.windowjoin.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.disk.DiskFolder;
import io.mwjoin.disk.SegmentWriter;
import io.mwjoin.harness.TestDisk;
import io.mwjoin.windowjoin.entry.Arrival;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.entry.WindowEntry;
import io.mwjoin.windowjoin.index.IndexStructure;
import io.mwjoin.windowjoin.spill.Run;
import io.mwjoin.windowjoin.spill.RunFlags;
import io.mwjoin.windowjoin.time.Lateness;
import io.mwjoin.windowjoin.time.SideTime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/** A join of numbers on a clock that the test moves, with its outcomes as {@link ReferenceJoin} words them. */
final class RecordingJoin implements ResultListener<Integer>, StateListener<Integer>, SpillTarget<Integer> {
    static final long IDLE_TIMEOUT = 1_000;

    private static final Run.Codec<Integer> NUMBERS = new Run.Codec<>() {
        @Override
        public byte[] encode(Integer item) {
            return ByteBuffer.allocate(Integer.BYTES).putInt(item).array();
        }

        @Override
        public Integer decode(byte[] bytes, int offset) {
            return ByteBuffer.wrap(bytes).getInt(offset);
        }
    };

    final List<String> outcomes = new ArrayList<>();
    final List<Lateness> latenesses = new ArrayList<>();
    final List<Long> wildTimes = new ArrayList<>();
    private final Set<WindowEntry<Integer>> held = new LinkedHashSet<>();
    private final WindowJoinSettings settings;
    private final BiPredicate<Integer, Integer> condition;
    WindowJoin<Integer> join;
    long clock;
    int forgotten;
    int runsWritten;
    private final List<Run<Integer>> runs = new ArrayList<>();
    private final DiskFolder folder;

    RecordingJoin(WindowJoinSettings settings) {
        this(settings, null, 0);
    }

    private RecordingJoin(WindowJoinSettings settings, BiPredicate<Integer, Integer> condition, long diskBytes) {
        this.folder = new DiskFolder(new TestDisk(), "join", diskBytes);
        this.settings = settings;
        this.condition = condition;
        this.join = new WindowJoin<>(settings, condition, this, this, this, () -> clock);
    }

    static RecordingJoin of(ReferenceJoin script, IndexStructure left, IndexStructure right) {
        return of(script, left, right, (long) script.lateness(), Long.MAX_VALUE, 0, false);
    }

    /** With Allowed Lateness unset. */
    static RecordingJoin keeping(ReferenceJoin script, IndexStructure structure, long bytes) {
        return of(script, structure, structure, null, bytes, 0, false);
    }

    /** With room for about ten records in memory. Where it {@code keeps} its records, the lateness only says which are needed. */
    static RecordingJoin spilling(
            ReferenceJoin script, IndexStructure structure, Long lateness, boolean keeps, long diskBytes) {
        return of(
                script, structure, structure, lateness, diskBytes == Long.MAX_VALUE ? 2_000 : 16_000, diskBytes, keeps);
    }

    private static RecordingJoin of(
            ReferenceJoin script,
            IndexStructure left,
            IndexStructure right,
            Long lateness,
            long bytes,
            long diskBytes,
            boolean exchanged) {
        return new RecordingJoin(
                new WindowJoinSettings(
                        script.countBased(),
                        true,
                        new WindowJoinSettings.OfSide(script.leftSpan(), left),
                        new WindowJoinSettings.OfSide(script.rightSpan(), right),
                        script.tolerance() == null ? null : BigDecimal.valueOf(script.tolerance()),
                        lateness,
                        IDLE_TIMEOUT,
                        bytes,
                        false,
                        0,
                        script.matches(),
                        exchanged),
                script.conditional() ? script::passes : null,
                diskBytes);
    }

    RecordingJoin add(Side side, int id, long time, Object key) {
        join.add(new Arrival<>(side, time, key, 0, id));
        return this;
    }

    /** Adds the record as the processor does, waiting for as long as the other side is waited for. */
    RecordingJoin offer(ReferenceJoin.Event event) {
        for (int attempt = 0; join.makeRoom(event.side(), event.time(), 0) != WindowJoin.Room.ENOUGH; attempt++) {
            assertThat(attempt).as("attempts to make room for %s", event).isLessThan(3);
            pass(1_000_000);
        }
        return add(event.side(), event.id(), event.time(), event.key());
    }

    /** Brings both sides to this time, with as many records as that takes. They pair with each other alone. */
    RecordingJoin startAt(long time) {
        for (int record = 0; record < SideTime.RECORDS_TO_CONFIRM; record++) {
            add(Side.LEFT, 0, time, "start").add(Side.RIGHT, 0, time, "start");
        }
        outcomes.removeIf("pair 0 0"::equals);
        return this;
    }

    int held() {
        return held.size();
    }

    RecordingJoin pass(long time) {
        join.tick(Set.of());
        clock += time;
        join.tick(Set.of());
        return this;
    }

    /** The outcomes since the last call. */
    List<String> news() {
        List<String> news = List.copyOf(outcomes);
        outcomes.clear();
        return news;
    }

    WindowJoin.StoredWindows<Integer> stored() {
        return new WindowJoin.StoredWindows<>(
                runs.stream().map(RecordingJoin::reopened).toList(),
                held.stream()
                        .map(record -> new WindowJoin.Stored<>(
                                record.sequence,
                                new Arrival<>(record.side(), record.time, record.key, 0, record.item()),
                                record.flags()))
                        .collect(Collectors.toCollection(ArrayDeque::new)),
                join.time());
    }

    private static Run<Integer> reopened(Run<Integer> run) {
        RunFlags flags = new RunFlags();
        run.flags().changedBlocks().stream()
                .forEach(block -> flags.restore(block, run.flags().block(block)));
        return new Run<>(run.side(), run.segment(), NUMBERS, flags, run.start());
    }

    void restart() {
        WindowJoin.StoredWindows<Integer> stored = stored();
        held.clear();
        runs.clear();
        join.close();
        join = new WindowJoin<>(settings, condition, this, this, this, () -> clock);
        restore(stored);
    }

    void restore(WindowJoin.StoredWindows<Integer> stored) {
        runs.addAll(stored.runs());
        try {
            join.restore(stored);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The runs' own memory is left out, so that they can be as small as a few records. */
    @Override
    public long sharedBytes() {
        return -runs.stream().mapToLong(Run::heapBytes).sum();
    }

    @Override
    public DiskFolder folder() {
        return folder;
    }

    @Override
    public Group<Integer> nextGroup() {
        long left = folder.freeBytes() < 4_000
                ? -1
                : held.stream().filter(record -> record.side() == Side.LEFT).count();
        return left < 0 || held.isEmpty()
                ? null
                : new Group<>(2 * left > held.size() ? Side.LEFT : Side.RIGHT, record -> true, folder.freeBytes());
    }

    @Override
    public Run<Integer> write(List<WindowEntry<Integer>> records) throws IOException {
        try (SegmentWriter file = folder.create(UUID.randomUUID().toString())) {
            runs.add(Run.write(file, records, settings.runLayout(), NUMBERS));
            runsWritten++;
            return runs.getLast();
        }
    }

    @Override
    public void delete(Run<Integer> run) {
        runs.remove(run);
        folder.delete(run.segment().name());
    }

    @Override
    public void paired(Integer left, Integer right, boolean afterTimeout) {
        outcomes.add((afterTimeout ? "belated " : "pair ") + left + " " + right);
    }

    @Override
    public void partnerless(Side side, Integer item) {
        outcomes.add("alone " + item);
    }

    @Override
    public void late(Arrival<Integer> arrival, Lateness lateness) {
        outcomes.add((lateness.cause() == Lateness.Cause.FAR_AHEAD ? "abandoned " : "late ") + arrival.item());
        latenesses.add(lateness);
    }

    @Override
    public void wild(Side side, long time, long sideTime) {
        wildTimes.add(time);
    }

    @Override
    public void forgotten(Side side) {
        forgotten++;
    }

    @Override
    public void shed(Side side, Integer item) {
        outcomes.add("shed " + item);
    }

    @Override
    public void entered(WindowEntry<Integer> record) {
        held.add(record);
    }

    @Override
    public void leaving(WindowEntry<Integer> record) {
        held.remove(record);
    }
}
