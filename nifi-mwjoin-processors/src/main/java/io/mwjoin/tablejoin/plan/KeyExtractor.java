package io.mwjoin.tablejoin.plan;

import io.mwjoin.format.Chunk;
import io.mwjoin.table.PendingChunk;
import io.mwjoin.table.fetch.KeyColumn;
import io.mwjoin.tablejoin.definition.JoinDefinition;
import java.util.Objects;
import java.util.function.Consumer;

/** Finds the keys of one FlowFile's records. Not thread-safe. Its methods throw {@link BadContentException} for a record that does not fit a path. */
public final class KeyExtractor {
    private final JoinPlan plan;
    private final RecordCursor cursor;
    private final RowResolver resolver;
    private boolean lacksRow;

    public KeyExtractor(JoinPlan plan, FlowFileContext context) {
        this.plan = plan;
        this.cursor = plan.newCursor(context.attributes());
        this.resolver = new RowResolver(cursor, context);
    }

    /** Fills the column with the records' keys for one join. The joins that those keys come from must have answered. */
    public void findKeys(Chunk chunk, PendingChunk<?> pending, int join, KeyColumn column) {
        KeyFinder finder = plan.finders.get(join);
        Consumer<Object> sink = column::add;
        boolean hasRoom = finder != null;
        for (int record = pending.from(); hasRoom && record < pending.to(); record++) {
            resolver.start(chunk, record, pending);
            Objects.requireNonNull(finder).find(cursor, resolver, sink);
            hasRoom = column.endRecord();
        }
    }

    /** Whether any join that wants a row has a key for which one could still arrive. */
    public boolean lacksRow(Chunk chunk, int record, PendingChunk<?> pending) {
        lacksRow = false;
        resolver.start(chunk, record, pending);
        for (KeyFinder finder : plan.finders) {
            if (finder != null && finder.join.columns().definition.type() != JoinDefinition.Type.NOT_EXISTS) {
                finder.find(cursor, resolver, key -> lacksRow |= resolver.lacksRow(finder.join));
            }
        }
        return lacksRow;
    }
}
