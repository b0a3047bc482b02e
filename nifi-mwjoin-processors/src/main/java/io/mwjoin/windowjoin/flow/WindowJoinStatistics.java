package io.mwjoin.windowjoin.flow;

import static io.mwjoin.nifi.LiveStatistics.brief;

import io.mwjoin.nifi.LiveStatistics;
import io.mwjoin.nifi.ProcessorEnvironment;
import io.mwjoin.value.HeapSize;
import io.mwjoin.value.Names;
import io.mwjoin.windowjoin.engine.WindowJoin;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.output.TimeIncidents;
import io.mwjoin.windowjoin.state.JoinState;
import io.mwjoin.windowjoin.time.SavedTime;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.StateManager;

/** The figures of {@code WindowedStreamJoin} since its start. Owned by whichever thread has the trigger. */
final class WindowJoinStatistics {
    static final PropertyDescriptor NONE = property("", "");

    private final Map<String, Long> totals = new TreeMap<>();
    private Map<String, String> published = Map.of();

    private static PropertyDescriptor property(String summary, String details) {
        return LiveStatistics.property(
                "Window Statistics",
                "Read-only: the records in each window, their memory and the structures that hold them.",
                summary,
                details);
    }

    void count(Map<Side, Long> arrivals, Map<String, Long> outputs, TimeIncidents incidents) {
        incidents.totals().forEach((name, records) -> totals.merge(name, records, Long::sum));
        arrivals.forEach((side, records) -> totals.merge(side.label() + ".records", records, Long::sum));
        outputs.forEach((relationship, records) -> totals.merge("records.to." + relationship, records, Long::sum));
    }

    /** Updates View State, and returns the property that shows the statistics. */
    PropertyDescriptor publish(Intake intake, StateManager stateManager, ProcessorEnvironment environment) {
        JoinState state = intake.state;
        Map<String, String> statistics = new TreeMap<>(intake.figures());
        totals.forEach((name, total) -> statistics.put(name, total.toString()));
        StringJoiner details = new StringJoiner(" ");
        long unreported = 0;
        for (Side side : Side.values()) {
            WindowJoin.Statistics held = state.join().statistics(side);
            statistics.put(side.label() + ".window.records", Long.toString(held.records()));
            statistics.put(side.label() + ".window.unreported", Long.toString(held.unreported()));
            unreported += held.unreported();
            statistics.put(side.label() + ".window.bytes", Long.toString(held.bytes()));
            statistics.put(side.label() + ".disk.records", Long.toString(held.recordsOnDisk()));
            statistics.put(side.label() + ".disk.bytes", Long.toString(held.bytesOnDisk()));
            statistics.put(side.label() + ".index", held.structure().name());
            statistics.put(side.label() + ".index.switches", Integer.toString(held.switches()));
            details.add("%s: %s, %s%s, %s."
                    .formatted(
                            side.label(),
                            Names.counted(brief(held.records()), "record"),
                            HeapSize.describe(held.bytes()),
                            onDisk(held.bytesOnDisk()),
                            held.structure()));
        }
        statistics.put("schema.bytes", Long.toString(state.schemas().heldBytes()));
        statistics.put("window.flowfiles", Integer.toString(state.storedFlowFiles()));
        if (unreported > 0) {
            details.add("Waiting for a partner or a report: %s.".formatted(Names.counted(brief(unreported), "record")));
        }
        state.join().untilNextReport().ifPresent(micros -> {
            Instant due =
                    environment.time().now().plus(micros, ChronoUnit.MICROS).truncatedTo(ChronoUnit.SECONDS);
            statistics.put("next.report", due.toString());
            details.add("If no more records come, the next report is due at %s.".formatted(due));
        });
        long watermark = state.join().watermark();
        if (watermark > SavedTime.MIN_TIME) {
            statistics.put("time", TimeIncidents.instant(watermark).toString());
        }
        if (!statistics.equals(published)) {
            published = statistics;
            LiveStatistics.store(statistics, stateManager, environment);
        }
        WindowJoin.Statistics left = state.join().statistics(Side.LEFT);
        WindowJoin.Statistics right = state.join().statistics(Side.RIGHT);
        return property(
                "%s left, %s right, %s%s%s"
                        .formatted(
                                brief(left.records()),
                                brief(right.records()),
                                HeapSize.describe(left.bytes()
                                        + right.bytes()
                                        + state.schemas().heldBytes()),
                                onDisk(left.bytesOnDisk() + right.bytesOnDisk()),
                                unreported == 0 ? "" : ", " + brief(unreported) + " waiting"),
                details.toString());
    }

    private static String onDisk(long bytes) {
        return bytes == 0 ? "" : " and " + HeapSize.describe(bytes) + " on disk";
    }
}
