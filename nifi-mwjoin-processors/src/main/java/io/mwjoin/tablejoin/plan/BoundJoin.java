package io.mwjoin.tablejoin.plan;

import io.mwjoin.path.BoundPath;
import io.mwjoin.tablejoin.definition.Destination;
import io.mwjoin.tablejoin.definition.ValueSource;
import java.util.List;

/**
 * A join whose paths have been resolved against one input schema.
 *
 * @param keyFields for each part of the key, the field that is the part itself, in the record that gets the columns, or an empty name
 * @param merges whether its columns go into the child record at the end of {@code into}
 * @param single whether a record has one key at most for this join
 */
record BoundJoin(
        int number,
        ResultColumns columns,
        Scope scope,
        Destination into,
        boolean merges,
        List<Integer> parents,
        List<BoundValue> keys,
        List<String> keyFields,
        List<BoundValue> searched,
        boolean single) {
    /**
     * A key's part or a searched value, resolved against one input schema.
     *
     * @param fromInput whether it is read from the FlowFile's content, and so is written in that file's notation
     */
    record BoundValue(ValueSource source, BoundPath<RecordCursor> path, boolean fromInput) {}
}
