package io.mwjoin.windowjoin.output;

import io.mwjoin.format.JoinedRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link ResultOutput} that is opened only once it has many results, or at its end. So thousands of groups can each gather a FlowFile in one trigger. */
final class DeferredOutput {
    private static final int MAX_DEFERRED_RESULTS = 200;

    /** Its key and its format. */
    private static final long DEFERRED_BYTES = 1 << 10;

    /** The buffers of an open output. */
    private static final long OPEN_BYTES = 64 << 10;

    private final Supplier<ResultOutput> opener;
    private final List<JoinedRecord> deferred = new ArrayList<>();
    private long deferredBytes;
    private @Nullable ResultOutput output;

    DeferredOutput(Supplier<ResultOutput> opener) {
        this.opener = opener;
    }

    boolean isOpen() {
        return output != null;
    }

    /** An estimate of the heap that it retains. */
    long bytes() {
        return output == null ? DEFERRED_BYTES + deferredBytes : OPEN_BYTES + output.keptBytes();
    }

    void write(JoinedRecord result) {
        if (output != null || deferred.size() == MAX_DEFERRED_RESULTS) {
            open().write(result);
        } else {
            deferred.add(result);
            deferredBytes += ResultOutput.heapBytes(result);
        }
    }

    ResultOutput open() {
        if (output == null) {
            output = opener.get();
            deferred.forEach(output::write);
            deferred.clear();
        }
        return output;
    }

    /** Closes any streams, ahead of a rollback. */
    void release() {
        if (output != null) {
            output.release();
        }
    }
}
