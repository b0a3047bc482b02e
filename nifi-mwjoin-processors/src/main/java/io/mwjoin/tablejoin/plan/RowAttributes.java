package io.mwjoin.tablejoin.plan;

import io.mwjoin.record.BadContentException;
import io.mwjoin.tablejoin.definition.Destination;
import io.mwjoin.types.ByteValues;
import io.mwjoin.types.TimeValues;
import io.mwjoin.value.PackedRow;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows of the joins whose {@code NAME.into} is {@code ATTRIBUTES}, as attributes. */
final class RowAttributes {

    /** NiFi keeps the attributes of thousands of queued FlowFiles in the heap. */
    private static final int MAX_LENGTH = 1 << 16;

    private RowAttributes() {}

    /** A null column gives a null. A join that is {@code rowless} gives only its defaults, so that an attribute with its key stays. */
    static Map<String, @Nullable String> of(List<BoundJoin> joins, RecordCursor cursor, boolean[] rowless) {
        Map<String, @Nullable String> attributes = new HashMap<>();
        for (BoundJoin join : joins) {
            PackedRow row = join.into().equals(Destination.ATTRIBUTES) ? cursor.row(join.number()) : null;
            long length = 0;
            for (int column = 0; row != null && column < row.values().length; column++) {
                String text = textOf(row.values()[column]);
                if (text != null || !rowless[join.number()]) {
                    attributes.put(
                            join.columns().name() + "."
                                    + join.columns().fieldNames.get(column),
                            text);
                }
                length += text == null ? 0 : text.length();
            }
            if (length > MAX_LENGTH) {
                throw new BadContentException(
                        "%s: the row has more than the %,d characters that may go into attributes. Leave its large columns out with %s.columns."
                                .formatted(
                                        join.columns().table.subject(),
                                        MAX_LENGTH,
                                        join.columns().name()));
            }
        }
        return attributes;
    }

    private static @Nullable String textOf(@Nullable Object value) {
        return switch (value) {
            case null -> null;
            case BigDecimal number -> number.toPlainString();
            case byte[] bytes -> ByteValues.hex(bytes);
            default -> TimeValues.isoText(value);
        };
    }
}
