package io.mwjoin.source.service;

import io.mwjoin.record.JsonText;
import io.mwjoin.table.TableSchema;
import io.mwjoin.types.ValueType;
import io.mwjoin.value.HeapSize;
import io.mwjoin.value.RowPacker;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.nifi.serialization.record.Record;
import org.jspecify.annotations.Nullable;

/** What a service has found for one key: its values by column, each as a {@link RowPacker} takes it. */
record Answer(Map<String, @Nullable Object> values) {

    /** The column of an answer that is no record. */
    static final String VALUE = "value";

    private static final Set<Class<?>> WHOLE_NUMBERS = Set.of(Byte.class, Short.class, Integer.class, Long.class);

    static Answer of(Object found) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        if (found instanceof Record record) {
            record.getSchema().getFieldNames().forEach(name -> values.put(name, plain(record.getValue(name))));
        } else {
            values.put(VALUE, plain(found));
        }
        return new Answer(values);
    }

    private static @Nullable Object plain(@Nullable Object value) {
        return switch (value) {
            case null -> null;
            case Boolean flag -> flag;
            case Double number -> number;
            case Float number -> Double.valueOf(number.toString());
            case Number whole when WHOLE_NUMBERS.contains(whole.getClass()) -> whole.longValue();
            case Number number ->
                NumberUtils.isCreatable(number.toString()) ? new BigDecimal(number.toString()) : number.toString();
            default -> JsonText.isNested(value) ? json(value) : JsonText.textOf(value);
        };
    }

    private static RowPacker.Json json(Object value) {
        return new RowPacker.Json(Objects.requireNonNull(JsonText.of(value)));
    }

    /** An estimate of the heap that its values take. */
    long bytes() {
        return values.values().stream()
                .mapToLong(value -> HeapSize.of(
                        value instanceof RowPacker.Json json ? json.text() : value instanceof String text ? text : ""))
                .sum();
    }

    static ValueType typeOf(Object value) {
        return switch (value) {
            case Boolean flag -> ValueType.BOOLEAN;
            case Long whole -> ValueType.LONG;
            case Double number when Double.isFinite(number) -> ValueType.DOUBLE;
            case BigDecimal number -> ValueType.FREE_DECIMAL;
            case String text -> ValueType.TEXT;
            default -> ValueType.MIXED;
        };
    }

    /** The row, for columns that can hold all its values. */
    byte[] packed(List<TableSchema.ResultColumn> columns) {
        RowPacker packer = new RowPacker();
        for (TableSchema.ResultColumn result : columns) {
            ValueType type = result.column().kind();
            Object value = values.get(result.column().name());
            packer.add(
                    type,
                    value == null
                            ? null
                            : switch (type) {
                                case FREE_DECIMAL -> new BigDecimal(value.toString());
                                case MIXED ->
                                    value instanceof String || value instanceof RowPacker.Json ? value : json(value);
                                default -> value;
                            });
        }
        return packer.take();
    }
}
