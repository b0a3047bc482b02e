package io.mwjoin.format.records;

import io.mwjoin.format.OutputFactory;
import io.mwjoin.format.OutputFormat;
import io.mwjoin.format.RecordOutput;
import io.mwjoin.record.BadContentException;
import io.mwjoin.record.Schemas;
import io.mwjoin.stored.StoredRecordWriter;
import io.mwjoin.value.Names;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;

/** Opens outputs of NiFi's records. {@code attributes} may pick the Record Writer and its schema. */
record RecordOutputs(
        RecordSetWriterFactory writers, Map<String, String> attributes, WriterPool pool, ComponentLog log) {
    /** For records whose base is one of NiFi's. */
    static final WriteBehindWriter.Conversion AS_THEY_ARE = record -> () -> (Record) record.base();

    OutputFormat withSchema(RecordSchema schema, WriteBehindWriter.Conversion conversion) {
        return factory -> factory.open(stream -> new WriteBehindWriter(
                stream, out -> writers.createWriter(log, schema, out, attributes), conversion, pool));
    }

    /** For records that leave as they came. It has the input's schema, because the writer's own could drop fields that a second pass needs. */
    OutputFormat unchanged(RecordSchema input, WriteBehindWriter.Conversion conversion) {
        return factory -> {
            try {
                return withSchema(input, conversion).open(factory);
            } catch (SchemaNotFoundException | ProcessException e) {
                // The writer refers to its schemas by name or number, and the input's has neither.
                RecordSchema own = writers.getSchema(attributes, input);
                Optional<String> lacking = Schemas.fieldLacking(input, own);
                if (lacking.isPresent()) {
                    throw new BadContentException(
                            "Records that leave without a join's result need the input's schema. The Record Writer can write only registered schemas, and its own has no field %s. Add the input's fields to that schema, or have the reader take its schema from the registry too."
                                    .formatted(Names.quote(lacking.get())),
                            e);
                }
                return withSchema(own, conversion).open(factory);
            }
        };
    }

    /** The bundle's stored format, which reads back exactly. */
    OutputFormat stored(RecordSchema schema, boolean embedsSchema, WriteBehindWriter.Conversion conversion) {
        return factory -> factory.open(stream -> new WriteBehindWriter(
                stream, out -> new StoredRecordWriter(out, schema, embedsSchema), conversion, pool));
    }

    /** The {@code usual} format, and the stored one for the records that the Record Writer rejects. */
    OutputFormat orStored(OutputFormat usual, RecordSchema schema, WriteBehindWriter.Conversion conversion) {
        return new OutputFormat() {
            @Override
            public RecordOutput open(OutputFactory factory) throws IOException, SchemaNotFoundException {
                return usual.open(factory);
            }

            @Override
            public Optional<OutputFormat> forRejected() {
                return Optional.of(stored(schema, false, conversion));
            }
        };
    }
}
