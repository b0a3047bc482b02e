package io.mwjoin.windowjoin.flow;

import io.mwjoin.nifi.ContentFaults;
import io.mwjoin.record.ConfigurationException;
import io.mwjoin.stored.StoredFormat;
import io.mwjoin.stored.StoredStatePart;
import io.mwjoin.value.Names;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.engine.WindowJoin;
import io.mwjoin.windowjoin.exchange.Piece;
import io.mwjoin.windowjoin.output.WindowJoinOutputs;
import io.mwjoin.windowjoin.state.HeldRecord;
import io.mwjoin.windowjoin.state.PartReader;
import io.mwjoin.windowjoin.state.StoredRecordDecoder;
import io.mwjoin.windowjoin.trigger.WindowJoinTrigger;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.nifi.flowfile.FlowFile;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code window} FlowFiles that this node's windows have not written: its own from before a stop, and those of
 * other nodes. They are removed in the commit that stores their records again.
 */
record StateRecovery(WindowJoinTrigger trigger) {
    private static final String CAME_TOO_LATE =
            "These records are from a window FlowFile that came after the others of its windows had been taken over. Joining them now would repeat pairs.";

    private enum Read {
        /** The reader has the records, and the FlowFile is no longer needed. */
        COPIED,
        /** The reader has the FlowFile itself. */
        KEPT,
        FAILED
    }

    static void checkFormat(FlowFile flowFile) {
        String format = String.valueOf(flowFile.getAttribute(WindowJoinRoutes.FORMAT));
        if (!StoredFormat.WINDOW.canRead(format)) {
            throw new ConfigurationException(
                    "The window FlowFiles are in format %s, which this version does not know. Go back to the version that wrote them, or empty the window queue."
                            .formatted(Names.quote(format)));
        }
    }

    /**
     * Reads the parts of any number of logs, and gives {@code sink} each log that {@code isNew} accepts by its id.
     *
     * @throws ConfigurationException if the FlowFiles are in a format that this release does not know, or their records in one that Content Format rules out
     */
    void readLogs(List<FlowFile> parts, Predicate<String> isNew, WindowJoinOutputs outputs, Consumer<PartReader> sink) {
        parts.forEach(StateRecovery::checkFormat);
        parts.stream()
                .collect(Collectors.groupingBy(
                        part -> String.valueOf(part.getAttribute(WindowJoinRoutes.LOG)),
                        TreeMap::new,
                        Collectors.toList()))
                .forEach((log, own) -> {
                    if (isNew.test(log)) {
                        sink.accept(readLog(own));
                    } else {
                        own.forEach(part -> refuse(part, outputs));
                    }
                });
    }

    PartReader readLog(List<FlowFile> unsorted) {
        PartReader reader = newReader();
        List<FlowFile> parts = unsorted.stream()
                .sorted(Comparator.comparingLong(StateRecovery::number).reversed())
                .toList();
        // A spilled part lists no others. One that is newer than every list shows that the last list is missing.
        FlowFile lister =
                parts.stream().filter(part -> !isSpilled(part)).findFirst().orElse(null);
        Set<String> needed = lister == null
                ? new HashSet<>()
                : new HashSet<>(List.of(String.valueOf(lister.getAttribute(WindowJoinRoutes.PARTS))
                        .split(",", -1)));
        for (FlowFile part : parts) {
            if (lister == null || number(part) > number(lister)) {
                needed.addAll(List.of(Long.toString(number(part)), "the last list"));
            }
        }
        for (FlowFile part : parts.stream()
                .sorted(Comparator.comparing(StateRecovery::isSpilled))
                .toList()) {
            if (!needed.remove(part.getAttribute(WindowJoinRoutes.NUMBER))
                    || readOrFail(part, reader, false) == Read.COPIED) {
                trigger.session().remove(part);
            }
        }
        if (!needed.isEmpty()) {
            trigger.bulletins()
                    .warn(needed.size()
                            + " of the window FlowFiles are missing, so their records are not joined. Do not empty the window queue or let its FlowFiles expire, and balance its load only by the attribute "
                            + WindowJoinRoutes.PARTITION + ".");
        }
        return reader;
    }

    /** Reads a piece, and leaves it in the session. Null if it cannot be read, and has gone to failure. */
    @Nullable
    PartReader readOrFail(Piece piece) {
        PartReader reader = newReader();
        return readOrFail(piece.flowFile(), reader, piece.side() == null) == Read.COPIED ? reader : null;
    }

    private void refuse(FlowFile part, WindowJoinOutputs outputs) {
        PartReader reader = newReader();
        Read outcome = readOrFail(part, reader, false);
        refuse(trigger, reader, outputs, CAME_TOO_LATE);
        if (outcome == Read.COPIED) {
            trigger.session().remove(part);
        }
    }

    /** The records go to failure as they were sent, since only the processor can read a part. */
    static void refuse(WindowJoinTrigger trigger, PartReader reader, WindowJoinOutputs outputs, String reason) {
        List<WindowJoin.Stored<HeldRecord>> records = reader.records();
        if (!records.isEmpty()) {
            trigger.log().error("Sending {} to failure. {}", Names.counted(records.size(), "record"), reason);
        }
        records.forEach(record ->
                outputs.failed(record.arrival().side(), record.arrival().item(), reason));
        reader.discard(trigger.session());
    }

    private PartReader newReader() {
        return new PartReader(
                trigger.state(),
                trigger.configuration(),
                new StoredRecordDecoder(
                        trigger.configuration(),
                        trigger.format(),
                        trigger.state().schemas(),
                        trigger.outputs(),
                        trigger.bulletins()),
                trigger.stopSignal());
    }

    private static long number(FlowFile part) {
        return NumberUtils.toLong(part.getAttribute(WindowJoinRoutes.NUMBER), -1);
    }

    private static boolean isSpilled(FlowFile part) {
        return part.getAttribute(WindowJoinRoutes.RUN) != null;
    }

    private Read readOrFail(FlowFile part, PartReader reader, boolean mayBeHuge) {
        try (InputStream in = trigger.session().read(part)) {
            StoredStatePart.Reader content = StoredStatePart.read(
                    in, String.valueOf(part.getAttribute(WindowJoinRoutes.FORMAT)), part.getSize());
            if (isSpilled(part)) {
                return reader.readSpilled(content, part, number(part)) ? Read.KEPT : Read.COPIED;
            }
            reader.read(content, mayBeHuge);
            return Read.COPIED;
        } catch (IOException | RuntimeException e) {
            trigger.fail(
                    part,
                    ContentFaults.describe(
                            "A window FlowFile cannot be read, so its records are not joined; connect window straight back to the processor",
                            e));
            return Read.FAILED;
        }
    }
}
