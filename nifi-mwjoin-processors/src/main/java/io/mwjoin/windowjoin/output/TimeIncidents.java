package io.mwjoin.windowjoin.output;

import io.mwjoin.nifi.Bulletins;
import io.mwjoin.value.HeapSize;
import io.mwjoin.windowjoin.engine.WindowJoinSettings;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.time.Lateness;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BinaryOperator;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/** The late, wild and forgotten records of one commit, and what the user is told about them. */
public final class TimeIncidents {
    private static final List<Map.Entry<String, Duration>> UNITS = List.of(
            Map.entry("days", Duration.ofDays(1)),
            Map.entry("hours", Duration.ofHours(1)),
            Map.entry("mins", Duration.ofMinutes(1)),
            Map.entry("secs", Duration.ofSeconds(1)));

    /** A period is given in the largest unit of which it has at least this many, so that rounding loses little. */
    private static final int MIN_UNITS = 5;

    /** The estimate of the memory needed leaves out the late records themselves, and those that come with them. */
    private static final int BUDGET_MARGIN = 2;

    private record Late(Side side, long time, long micros, long bytesNeeded) {}

    private record Wild(Side side, long time, long sideTime) {}

    private final WindowJoinSettings settings;
    private final long memoryBudget;
    private final Map<Lateness.Cause, Late> latest = new EnumMap<>(Lateness.Cause.class);
    private @Nullable Wild firstWild;
    private long wild;
    private long forgotten;

    TimeIncidents(WindowJoinSettings settings, long memoryBudget) {
        this.memoryBudget = memoryBudget;
        this.settings = settings;
    }

    void late(Side side, long time, Lateness lateness) {
        latest.merge(
                lateness.cause(),
                new Late(side, time, lateness.micros(), lateness.bytesNeeded()),
                BinaryOperator.maxBy(Comparator.comparingLong(Late::micros)));
    }

    void wild(Side side, long time, long sideTime) {
        wild++;
        firstWild = firstWild == null ? new Wild(side, time, sideTime) : firstWild;
    }

    void forgotten() {
        forgotten++;
    }

    /** The totals, by their keys under View State. */
    public Map<String, Long> totals() {
        return Map.of("records.wild", wild, "records.forgotten", forgotten);
    }

    void count(ProcessSession session) {
        if (wild > 0) {
            session.adjustCounter("Wild Times", wild, false);
        }
        if (forgotten > 0) {
            session.adjustCounter("Records Forgotten", forgotten, false);
        }
    }

    /**
     * Forgotten records get no bulletin where records are kept, since a full budget is then the usual state. Nor do they with {@code flushPending}, when the windows were about to be emptied anyway.
     */
    public void post(Bulletins bulletins, boolean flushPending) {
        latest.forEach((cause, late) -> bulletins.warn("late " + cause, describe(cause, late)));
        if (firstWild != null) {
            bulletins.warn(
                    "wild",
                    "A %s record has the time %s, while the records around it are at about %s. Such a time does not move the watermark, and its record may find no partner. Check the clock of the source. The counter Wild Times counts these records."
                            .formatted(firstWild.side.label(), instant(firstWild.time), instant(firstWild.sideTime)));
        }
        if (forgotten > 0 && !flushPending && !settings.keepsRecords()) {
            bulletins.warn(
                    "forgotten",
                    "One side is so far behind that the Memory Budget of %s cannot hold everything since its time. The oldest records, which are matched or reported already, are being forgotten, and records that could have paired with them will go to late. Raise Memory Budget to bridge a longer pause."
                            .formatted(HeapSize.describe(memoryBudget)));
        }
    }

    private String describe(Lateness.Cause cause, Late late) {
        String what = "Records went to late. The worst was a %s record at %s, which was %s. "
                .formatted(
                        late.side.label(),
                        instant(late.time),
                        cause == Lateness.Cause.FAR_AHEAD
                                ? "far ahead of both sides"
                                : "late by " + period(late.micros));
        return what
                + switch (cause) {
                    case WATERMARK ->
                        remedyForWatermark(late)
                                + " To send the same data again, start afresh: end the batch with Flush When, or stop the processor and empty the window queue.";
                    case FAR_AHEAD ->
                        "It was joined with the records that had come, but Memory Budget could not hold it until its time. Check the clock of the source.";
                    case MEMORY ->
                        "It could have paired with records that were forgotten because the Memory Budget of %s was full. About %d MB would have kept them. So would Allowed Lateness that covers them, within Disk Budget."
                                .formatted(
                                        HeapSize.describe(memoryBudget),
                                        Math.ceilDiv(
                                                Math.max(late.bytesNeeded, memoryBudget), (1 << 20) / BUDGET_MARGIN));
                };
    }

    private String remedyForWatermark(Late late) {
        return settings.keepsRecords()
                ? "Its partners may have left the windows while Allowed Lateness was still set."
                : "If that time is right, Allowed Lateness of %s would have kept them, and so would leaving it unset. If the source is in order, give both input connections the First In First Out prioritizer."
                        .formatted(period(settings.lateness() + late.micros));
    }

    public static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    /** The period as a property would take it, rounded up. */
    public static String period(long micros) {
        for (Map.Entry<String, Duration> unit : UNITS) {
            long length = TimeUnit.MICROSECONDS.convert(unit.getValue());
            if (micros >= MIN_UNITS * length) {
                return Math.ceilDiv(micros, length) + " " + unit.getKey();
            }
        }
        return Math.ceilDiv(micros, 1000) + " millis";
    }
}
