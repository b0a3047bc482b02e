package io.mwjoin.processors;

import io.mwjoin.record.RecordSize;
import io.mwjoin.semistream.HeapSize;
import io.mwjoin.window.Arrival;
import io.mwjoin.window.Side;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/** A record as the window join holds it. */
final class WindowRecord {
    final Record record;
    final SharedSchemas.Use schema;

    /** About what the record retains. */
    final long bytes;

    /** The FlowFile that has it, or will. */
    WindowLog.@Nullable Part home;

    WindowRecord(Record record, SharedSchemas.Use schema) {
        this.schema = schema;
        this.record = record;
        this.bytes = RecordSize.of(record);
    }

    Arrival<WindowRecord> arrival(Side side, long time, @Nullable Object key) {
        return new Arrival<>(side, time, key, bytes + HeapSize.of(key), this);
    }
}
