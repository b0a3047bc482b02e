package io.mwjoin.window;

import static io.mwjoin.window.Side.LEFT;
import static io.mwjoin.window.Side.RIGHT;
import static org.assertj.core.api.Assertions.assertThat;

import io.mwjoin.window.WindowJoin.Room;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WindowTimelineTest {
    private static Recorder join(long span, long lateness, long records, boolean sheds, long probesPerSecond) {
        WindowSettings.OfSide side = new WindowSettings.OfSide(span, Structure.AUTOMATIC);
        return new Recorder(new WindowSettings(
                false,
                side,
                side,
                null,
                lateness,
                Recorder.IDLE_TIMEOUT,
                records * Held.OVERHEAD_BYTES,
                sheds,
                probesPerSecond));
    }

    @Test
    void pairsComeAtOnceAndAPartnerlessRecordOnlyWhenItExpires() {
        Recorder join = join(10, 2, 100, false, 0);
        assertThat(join.add(LEFT, 1, 100, "a")
                        .add(LEFT, 2, 100, "b")
                        .add(LEFT, 3, 500, null)
                        .news())
                .isEmpty();
        assertThat(join.add(RIGHT, 4, 112, null).news()).as("time is at 110").isEmpty();
        assertThat(join.add(RIGHT, 5, 110, "a").news()).containsExactly("pair 1 5");
        assertThat(join.add(RIGHT, 6, 109, "b").news()).containsExactly("late 6");
        assertThat(join.add(RIGHT, 7, 113, "b").news()).containsExactly("alone 2");
    }

    @Test
    void aSilentSideStopsHoldingTimeBackAndTwoLetItFollowTheClock() {
        Recorder join = join(10, 0, 100, false, 0);
        assertThat(join.add(RIGHT, 1, 100, "a").add(LEFT, 2, 200, "b").pass(999).news())
                .isEmpty();
        assertThat(join.add(LEFT, 3, 205, "c").pass(1).news())
                .as("the right side is silent")
                .containsExactly("alone 1");
        assertThat(join.pass(999 + 5).news()).as("both are, since 5").isEmpty();
        assertThat(join.pass(1).news()).containsExactly("alone 2");
        assertThat(join.add(RIGHT, 4, 210, "c").add(RIGHT, 5, 211, "c").news()).containsExactly("late 4", "pair 3 5");
    }

    @ParameterizedTest
    @ValueSource(longs = {990, 5_000})
    void aFileThatEndsAQuietSpellWaitsForTheOtherSidesFile(long quiet) {
        Recorder join = join(10, 0, 100, false, 0).pass(quiet);
        join.add(LEFT, 1, 100, "a").add(LEFT, 2, 900, "b").pass(999);
        assertThat(join.add(RIGHT, 3, 100, "a").add(RIGHT, 4, 900, "b").news()).containsExactly("pair 1 3", "pair 2 4");
    }

    @Test
    void aSideWithRecordsWaitingIsNeverSilent() {
        Recorder join = join(10, 0, 100, false, 0).add(LEFT, 1, 100, "a").pass(0);
        join.clock += 1_000_000;
        join.join.tick(Set.of(RIGHT));
        assertThat(join.add(RIGHT, 2, 100, "a").news()).containsExactly("pair 1 2");
    }

    @Test
    void backPressureKeepsHalfForTheSideThatLagsAndThenSaysWhatIsNeeded() {
        Recorder join = join(1_000, 0, 100, false, 0);
        int time = 0;
        while (join.join.makeRoom(LEFT, time, 0) == Room.ENOUGH) {
            join.add(LEFT, time, time++, null);
        }
        assertThat(List.of(time, join.join.makeRoom(LEFT, time, 0))).containsExactly(50, Room.NOT_FOR_THE_LEADER);
        IntStream.range(0, 50).forEach(lagging -> {
            assertThat(join.join.makeRoom(RIGHT, lagging, 0)).isEqualTo(Room.ENOUGH);
            join.add(RIGHT, lagging, lagging, null);
        });
        assertThat(join.join.makeRoom(LEFT, 49, 0)).isEqualTo(Room.NONE);
        assertThat(join.join.bytesNeeded() / Held.OVERHEAD_BYTES).isBetween(1_900L, 2_100L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aShortageCostsTheFasterStreamAndEveryMissingPairHasARecordInShed(boolean ofProbes) {
        Recorder whole = join(1_000_000, 0, 1_000_000, false, 0);
        Recorder shedding = ofProbes ? join(1_000_000, 0, 1_000_000, true, 200) : join(1_000_000, 0, 150, true, 0);
        Random random = new Random(1);
        for (int id = 0; id < 20_000; id++) {
            Long key = (long) random.nextInt(500);
            shedding.clock = id * 1_000L;
            for (Recorder join : List.of(whole, shedding)) {
                join.add(id % 10 == 0 ? RIGHT : LEFT, id, id * 1_000L, key);
            }
            assertThat(ofProbes
                            || shedding.join.figures(LEFT).records()
                                            + shedding.join.figures(RIGHT).records()
                                    <= 150)
                    .isTrue();
        }
        List<Integer> shed = shedding.outcomes.stream()
                .filter(outcome -> outcome.startsWith("shed"))
                .map(outcome -> Integer.valueOf(outcome.substring(5)))
                .toList();
        Set<Integer> givenUp = Set.copyOf(shed);
        assertThat(givenUp).hasSameSizeAs(shed).hasSizeGreaterThan(10_000).noneMatch(id -> id % 10 == 0 && id > 300);
        Set<String> missing = new HashSet<>(whole.outcomes);
        shedding.outcomes.forEach(missing::remove);
        assertThat(missing)
                .filteredOn(outcome -> outcome.startsWith("pair"))
                .isNotEmpty()
                .allMatch(pair ->
                        Stream.of(pair.split(" ")).skip(1).map(Integer::valueOf).anyMatch(givenUp::contains));
    }
}
