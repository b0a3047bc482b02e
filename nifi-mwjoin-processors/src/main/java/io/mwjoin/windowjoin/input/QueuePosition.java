package io.mwjoin.windowjoin.input;

import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.nifi.flowfile.FlowFile;

/** When a FlowFile was queued, which orders FlowFiles across connections. */
public record QueuePosition(long date, long index, long id) {
    private static final Comparator<QueuePosition> ORDER = Comparator.comparingLong(QueuePosition::date)
            .thenComparingLong(QueuePosition::index)
            .thenComparingLong(QueuePosition::id);

    private static final Pattern TEXT = Pattern.compile("(\\d{1,18})/(\\d{1,18})/(\\d{1,18})");

    public static final QueuePosition FIRST = new QueuePosition(0, 0, 0);
    public static final QueuePosition LAST = new QueuePosition(Long.MAX_VALUE, 0, 0);

    /**
     * A FlowFile's position. Putting a FlowFile back gives it a new date, so one that asks for a flush keeps its first
     * position in an attribute. One that has come from another node has no queue date, but was not queued before it entered NiFi.
     */
    public static QueuePosition of(FlowFile flowFile) {
        return Optional.ofNullable(flowFile.getAttribute(WindowJoinRoutes.FLUSH_POSITION))
                .flatMap(QueuePosition::parse)
                .orElseGet(() -> new QueuePosition(
                        Math.max(queueDate(flowFile), flowFile.getEntryDate()),
                        flowFile.getQueueDateIndex(),
                        flowFile.getId()));
    }

    public static boolean isKnown(FlowFile flowFile) {
        return queueDate(flowFile) > 0 || flowFile.getAttribute(WindowJoinRoutes.FLUSH_POSITION) != null;
    }

    private static long queueDate(FlowFile flowFile) {
        return Objects.requireNonNullElse(flowFile.getLastQueueDate(), 0L);
    }

    /** A position after all that were queued by this moment. */
    public static QueuePosition lastAt(Instant moment) {
        return new QueuePosition(moment.toEpochMilli() + 1, 0, 0);
    }

    public static Optional<QueuePosition> parse(String text) {
        Matcher parts = TEXT.matcher(text);
        return parts.matches()
                ? Optional.of(new QueuePosition(
                        Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3))))
                : Optional.empty();
    }

    public QueuePosition orEarlier(QueuePosition other) {
        return isAfter(other) ? other : this;
    }

    public boolean isAfter(QueuePosition other) {
        return ORDER.compare(this, other) > 0;
    }

    public String text() {
        return date + "/" + index + "/" + id;
    }
}
