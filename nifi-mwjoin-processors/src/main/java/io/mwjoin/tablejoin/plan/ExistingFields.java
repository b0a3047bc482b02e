package io.mwjoin.tablejoin.plan;

import io.mwjoin.format.JoinedRecord;
import io.mwjoin.record.BadContentException;
import io.mwjoin.record.JsonText;
import io.mwjoin.record.NifiTimes;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.tablejoin.definition.JoinDefinition;
import io.mwjoin.types.Notation;
import io.mwjoin.types.NumberValues;
import io.mwjoin.types.TimeValues;
import io.mwjoin.value.Names;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides, for one record, what becomes of its own values under the names of joined fields. Unless {@code NAME.existing} says
 * otherwise, a joined value fills an empty field, and replaces a value only if it comes from a row and the user typed the field's
 * name. Not thread-safe.
 */
final class ExistingFields {

    private final Notation notation;
    private final RecordWarnings warnings;
    private final RecordCursor cursor;

    /** By join: whether it has no row of the table in the combination being built. */
    private final boolean[] rowless;

    ExistingFields(FlowFileContext context, RecordCursor cursor, boolean[] rowless) {

        this.warnings = context.warnings();
        this.notation = context.notation();
        this.cursor = cursor;
        this.rowless = rowless;
    }

    /**
     * The record's fields whose values give way.
     *
     * @throws BadContentException if a row has another value under a name that the user did not type
     */
    List<String> overwritten(Object record, List<OutputFields.Guard> guards) {
        List<String> fields = List.of();
        for (int index = 0; index < guards.size(); index++) {
            OutputFields.Guard guard = guards.get(index);
            Object own = JoinedRecord.ownValue(record, guard.field());
            if (own != null && givesWay(own, guard)) {
                fields = fields.isEmpty() ? new ArrayList<>() : fields;
                fields.add(guard.field());
            }
        }
        return fields;
    }

    private boolean givesWay(Object own, OutputFields.Guard guard) {
        int join = guard.join().number();
        if (guard.join().columns().definition.existing() == JoinDefinition.Existing.REPLACE) {
            if (rowless[join]) {
                warnings.erased(guard.join(), guard.field());
            }
            return false;
        }
        if (guard.namedByUser() && !rowless[join]) {
            return true;
        }
        Object joined = guard.column() < 0 ? cursor.row(join) : cursor.column(join, guard.column());
        if (joined == null || own.equals("")) {
            return joined != null;
        }
        if (!rowless[join] && !isSame(own, joined, guard.join().columns().column(guard.column()))) {
            throw conflict(guard, own, joined);
        }
        return false;
    }

    /** As the join itself would have written it in any format. Readers trim a CHAR's padding. */
    private boolean isSame(Object own, Object joined, Column column) {
        if (joined instanceof Float || joined instanceof Double) {
            BigDecimal number = NumberValues.of(own.toString(), notation.numbers());
            return own.toString().equals(joined.toString())
                    || (number != null
                            && Double.isFinite(((Number) joined).doubleValue())
                            && number.compareTo(new BigDecimal(joined.toString())) == 0);
        }
        Object converted = column.type().key(NifiTimes.plain(own), notation);
        return (converted != null && converted.equals(column.type().storedKey(joined)))
                || own.toString().equals(TimeValues.isoText(joined))
                || (joined instanceof String text && text.stripTrailing().equals(own));
    }

    private static BadContentException conflict(OutputFields.Guard guard, Object own, Object joined) {
        String join = guard.join().columns().name();
        String column = guard.join().columns().column(guard.column()).name();
        String choice = guard.join().merges()
                ? "To take the table's value, list the column in %s.columns. To keep the record's, list only the others. %1$s.existing would apply to the whole child record."
                : "To keep the record's value, set %s.existing to KEEP. To take the table's, set it to REPLACE.";
        return new BadContentException(
                "Join '%s': a record has %s in its own field %s, and the column '%s' would put %s there. %s To get both, alias the column in %1$s.columns, as in: %4$s AS other_%4$s."
                        .formatted(
                                join,
                                JsonText.quoted(own),
                                Names.quote(guard.field()),
                                column,
                                JsonText.quoted(joined),
                                choice.formatted(join)));
    }
}
