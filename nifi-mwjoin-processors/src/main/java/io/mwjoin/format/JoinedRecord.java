package io.mwjoin.format;

import io.mwjoin.record.Schemas;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/**
 * A record together with the values that its {@link OutputShape} adds. Nothing in it changes any more.
 *
 * @param base a {@link RawRecord}, one of NiFi's records, or a {@link PackedRow} in an array of rows
 * @param overwritten the input's fields whose values give way in this record, although the shape only fills them. One that has no addition is emptied
 */
@SuppressWarnings("ArrayRecordComponent") // They are never compared.
public record JoinedRecord(Object base, @Nullable Object[] values, List<String> overwritten) {
    /** The base of a pair, and of a child record that the input lacks and that is made to hold additions. */
    public static final Record NO_RECORD = new MapRecord(Schemas.EMPTY, Map.of());

    private static final @Nullable Object[] NO_VALUES = {};

    public JoinedRecord(Object base, @Nullable Object[] values) {
        this(base, values, List.of());
    }

    /** For {@link OutputShape#NONE}. */
    public static JoinedRecord unchanged(Object base) {
        return new JoinedRecord(base, NO_VALUES);
    }

    public JoinedRecord overwriting(String field) {
        return new JoinedRecord(
                base,
                values,
                Stream.concat(overwritten.stream(), Stream.of(field)).toList());
    }

    /** The packed records of a pair, either of which may be missing. */
    public static JoinedRecord pair(byte @Nullable [] left, byte @Nullable [] right) {
        return new JoinedRecord(NO_RECORD, new @Nullable Object[] {left, right});
    }

    /** For a result of the window join. */
    public boolean isPair() {
        return values.length > 0;
    }

    /** The value that a base has in a field with the name of a joined one. */
    public static @Nullable Object ownValue(Object base, String field) {
        return base instanceof RawRecord raw
                ? raw.ownValue(field)
                : ((Record) base).toMap().get(field);
    }
}
