package io.mwjoin.windowjoin.state;

import io.mwjoin.format.PackedSchema;
import io.mwjoin.record.RecordSize;
import io.mwjoin.types.NumberStyle;
import io.mwjoin.value.HeapSize;
import io.mwjoin.windowjoin.plan.PairCondition;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A record as the window join holds it: packed into bytes, which only its schema can read. */
public sealed class HeldRecord implements PairCondition.Operands {
    private static final int OWN_BYTES = 24;

    /** Only a side that Join Condition reads pays for the further field. */
    private static final class WithOperands extends HeldRecord {
        private static final int EXTRA_BYTES = 8;

        private final @Nullable Object[] operands;

        WithOperands(byte[] packed, SharedSchemas.Use schema, @Nullable Object[] operands) {
            super(packed, schema);
            this.operands = operands;
        }

        @Override
        public @Nullable Object operand(int index) {
            return operands[index];
        }

        @Override
        long heapBytes() {
            return super.heapBytes() + EXTRA_BYTES + RecordSize.ofValue(operands);
        }
    }

    /** A record from disk. Few of those are ever tested, so the fields for that are read only when they are asked for. */
    private static final class Unread extends HeldRecord {
        private final Supplier<@Nullable Object @Nullable []> reader;
        private @Nullable Object @Nullable [] operands;

        Unread(byte[] packed, SharedSchemas.Use schema, Supplier<@Nullable Object @Nullable []> reader) {
            super(packed, schema);
            this.reader = reader;
        }

        @Override
        public @Nullable Object operand(int index) {
            if (operands == null) {
                operands = Objects.requireNonNull(reader.get());
            }
            return operands[index];
        }
    }

    private final byte[] packed;
    private final SharedSchemas.Use schema;

    /** The part of the log that stores the record, or will. Only {@link StateLog} sets it. */
    StateLog.@Nullable Part owner;

    private HeldRecord(byte[] packed, SharedSchemas.Use schema) {
        this.packed = packed;
        this.schema = schema;
    }

    static HeldRecord of(byte[] packed, SharedSchemas.Use schema, @Nullable Object @Nullable [] operands) {
        return operands == null ? new HeldRecord(packed, schema) : new WithOperands(packed, schema, operands);
    }

    static HeldRecord unread(
            byte[] packed, SharedSchemas.Use schema, Supplier<@Nullable Object @Nullable []> operands) {
        return new Unread(packed, schema, operands);
    }

    public byte[] packed() {
        return packed;
    }

    public PackedSchema schema() {
        return schema.schema();
    }

    /** The values of Group Attributes. Records of one file share the object. */
    public Map<String, String> group() {
        return schema.group();
    }

    @Override
    public NumberStyle numberStyle() {
        return schema().numberStyle();
    }

    SharedSchemas.Use schemaUse() {
        return schema;
    }

    @Override
    public @Nullable Object operand(int index) {
        throw new IndexOutOfBoundsException(index);
    }

    /** An estimate of the heap that the record retains, without its schema. */
    long heapBytes() {
        return OWN_BYTES + HeapSize.ofArray(packed.length);
    }
}
