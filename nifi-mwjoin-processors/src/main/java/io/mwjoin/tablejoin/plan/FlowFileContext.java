package io.mwjoin.tablejoin.plan;

import io.mwjoin.tablejoin.definition.ValueSource;
import io.mwjoin.types.Notation;
import java.util.Map;

/**
 * The settings and attributes with which all records of one FlowFile are joined.
 *
 * @param attributes the values of the attributes that joins read, less those that are empty
 * @param notation that of the values in its content
 * @param rejectsRowFaults whether a faulty row rejects the record that needs it, and not the FlowFile
 */
public record FlowFileContext(
        Map<ValueSource.Attribute, String> attributes,
        Notation notation,
        RecordWarnings warnings,
        boolean rejectsRowFaults) {}
