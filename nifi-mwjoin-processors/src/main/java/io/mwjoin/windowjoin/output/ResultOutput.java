package io.mwjoin.windowjoin.output;

import io.mwjoin.format.ContentWriter;
import io.mwjoin.format.JoinedRecord;
import io.mwjoin.format.OutputFactory;
import io.mwjoin.format.OutputFormat;
import io.mwjoin.format.RawRecord;
import io.mwjoin.format.RecordOutput;
import io.mwjoin.nifi.ContentFaults;
import io.mwjoin.nifi.Routing;
import io.mwjoin.nifi.StopSignal;
import io.mwjoin.record.BadContentException;
import io.mwjoin.record.ConfigurationException;
import io.mwjoin.value.HeapSize;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * One FlowFile of the window join's results. A result that the Record Writer rejects can corrupt what was written
 * before it, and the windows cannot take results back. So the results are kept until the FlowFile is complete. After a
 * rejection they are written again, each to a trial writer first, and those that it rejects go to a FlowFile for
 * failure.
 */
final class ResultOutput {

    private static final String REJECTED = "The Record Writer cannot write these results, so they are given as JSON";

    private static final String CANNOT_WRITE = "The Record Writer cannot write a result";
    private static final String UNWRITABLE = "A pair cannot be written";
    private static final int RESULT_BYTES = 56;

    /** A complete FlowFile. {@code error} is set only for the one with the rejected results. */
    record Finished(
            FlowFile flowFile, int records, @Nullable String error) {}

    private final OutputFactory factory;
    private OutputFormat format;
    private final StopSignal stopSignal;
    private RecordOutput output;
    private List<JoinedRecord> results = new ArrayList<>();
    private final List<JoinedRecord> unwritablePairs = new ArrayList<>();
    private long keptBytes;
    private boolean validateEachRecord;
    private @Nullable RecordOutput rejected;
    private @Nullable String error;

    /** Set if no result at all can be written, so that the one output is for failure. */
    private @Nullable String schemaError;

    private @Nullable ContentWriter trialWriter;

    ResultOutput(OutputFactory factory, OutputFormat format, StopSignal stopSignal) {
        this.factory = factory;
        this.format = format;
        this.stopSignal = stopSignal;
        try {
            this.output = ContentFaults.guard(() -> REJECTED, () -> open(format));
        } catch (BadContentException e) {
            // The records' own schema is to blame, so waiting for another setting would hold up all other records.
            this.schemaError = e.getMessage();
            this.format = format.forRejected().orElse(format);
            this.output = open(this.format);
        }
    }

    private RecordOutput open(OutputFormat kind) {
        try {
            return kind.open(factory);
        } catch (BadContentException e) {
            throw e;
        } catch (IOException | SchemaNotFoundException | RuntimeException e) {
            throw cannotOpen(e);
        }
    }

    static ConfigurationException cannotOpen(Exception cause) {
        return new ConfigurationException(ContentFaults.describe("The Record Writer cannot be opened", cause));
    }

    /** An estimate of the heap that the kept results retain. */
    long keptBytes() {
        return keptBytes;
    }

    void write(JoinedRecord result) {
        stopSignal.wroteRecord();
        long bytes = heapBytes(result);
        if (!validateEachRecord) {
            results.add(result);
            keptBytes += bytes;
        }
        boolean isRejected = validateEachRecord && isRejected(result);
        if (isRejected && format.forRejected().isEmpty() && result.isPair()) {
            unwritablePairs.add(result);
            keptBytes += bytes;
            return;
        }
        RecordOutput target = isRejected ? rejected() : output;
        try {
            ContentFaults.guardAction(() -> CANNOT_WRITE, () -> target.write(result, target.count() + 1L, bytes));
        } catch (BadContentException e) {
            writeAgain(e);
        }
    }

    /** What a result retains once its records have left their windows. */
    static long heapBytes(JoinedRecord result) {
        long bytes = RESULT_BYTES + (result.base() instanceof RawRecord raw ? HeapSize.ofArray(raw.bytes().length) : 0);
        for (Object side : result.values()) {
            bytes += side instanceof byte[] packed ? HeapSize.ofArray(packed.length) : 0;
        }
        return bytes;
    }

    private void writeAgain(BadContentException rejection) {
        if (validateEachRecord) {
            throw new ConfigurationException(String.valueOf(rejection.getMessage()));
        }
        validateEachRecord = true;
        output.discard();
        output = open(format);
        List<JoinedRecord> written = results;
        results = List.of();
        keptBytes = 0;
        written.forEach(this::write);
    }

    private boolean isRejected(JoinedRecord result) {
        try {
            ContentFaults.guardAction(() -> format.forRejected().isPresent() ? REJECTED : UNWRITABLE, () -> {
                if (trialWriter == null) {
                    trialWriter = output.openTrialWriter();
                }
                trialWriter.write(result);
            });
            return false;
        } catch (BadContentException e) {
            closeTrialWriter();
            error = error != null ? error : e.getMessage();
            return true;
        }
    }

    private RecordOutput rejected() {
        if (rejected == null) {
            rejected = open(format.forRejected().orElse(format));
        }
        return rejected;
    }

    List<Finished> finish(Map<String, String> attributes) {
        try {
            return ContentFaults.guard(() -> CANNOT_WRITE, () -> finishAll(attributes));
        } catch (BadContentException e) {
            writeAgain(e);
            return finish(attributes);
        }
    }

    private List<Finished> finishAll(Map<String, String> attributes) throws IOException {
        List<Finished> finished = new ArrayList<>();
        if (output.count() > 0) {
            finished.add(new Finished(
                    output.finish(schemaError == null ? attributes : Map.of(Routing.ERROR, schemaError)),
                    output.count(),
                    schemaError));
        } else {
            output.discard();
        }
        if (rejected != null) {
            FlowFile failure = rejected.finish(Map.of(Routing.ERROR, Objects.requireNonNull(error)));
            finished.add(new Finished(failure, rejected.count(), error));
        }

        closeTrialWriter();
        return finished;
    }

    /** After {@link #finish}: gives the pairs that no format can hold, with the first one's error. */
    void forEachUnwritablePair(BiConsumer<JoinedRecord, String> action) {
        unwritablePairs.forEach(pair -> action.accept(pair, Objects.requireNonNull(error)));
    }

    /** Closes the streams, ahead of a rollback. */
    void release() {
        output.release();
        if (rejected != null) {
            rejected.release();
        }
        closeTrialWriter();
    }

    private void closeTrialWriter() {
        ContentWriter used = trialWriter;
        try (used) {
            trialWriter = null;
        } catch (IOException | RuntimeException e) {
            factory.log().debug("A trial writer could not be closed", e);
        }
    }
}
