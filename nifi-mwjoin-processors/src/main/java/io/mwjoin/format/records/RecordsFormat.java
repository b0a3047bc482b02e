package io.mwjoin.format.records;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.mwjoin.format.Content;
import io.mwjoin.format.ContentFormat;
import io.mwjoin.format.ContentSource;
import io.mwjoin.format.FieldSelection;
import io.mwjoin.format.OutputFactory;
import io.mwjoin.format.OutputFormat;
import io.mwjoin.format.OutputShape;
import io.mwjoin.format.OutputStyle;
import io.mwjoin.format.PackedSchema;
import io.mwjoin.format.PairSchema;
import io.mwjoin.format.RawRecord;
import io.mwjoin.format.RecordOutput;
import io.mwjoin.format.ResultLayout;
import io.mwjoin.format.SchemaAttributes;
import io.mwjoin.nifi.ProcessorEnvironment;
import io.mwjoin.record.ConfigurationException;
import io.mwjoin.record.Schemas;
import io.mwjoin.stored.SchemaDefinition;
import io.mwjoin.stored.StoredRecordReader;
import io.mwjoin.stored.StoredSchemas;
import io.mwjoin.value.Names;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** Reads with the user's Record Reader, and writes with the user's Record Writer. */
public final class RecordsFormat implements ContentFormat {
    private static final int MAX_LAYOUTS = 64;

    /** {@code declared} is the writer's schema, or null if it inherits ours. */
    private record LayoutKey(
            OutputShape shape,
            RecordSchema input,
            WriterTraits writer,
            @Nullable RecordSchema declared) {
        /** A shape is made for one input schema, so the schema, which is slow to hash, can be left out. */
        @Override
        public int hashCode() {
            return Objects.hash(shape, writer, declared);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof LayoutKey key
                    && shape.equals(key.shape)
                    && writer.equals(key.writer)
                    && Objects.equals(declared, key.declared);
        }
    }

    private record Layout(RecordLayout root, List<String> warnings) {}

    private final RecordReaderFactory readers;
    private final RecordSetWriterFactory writers;
    private final ResultLayout resultLayout;
    private final boolean nativeTimes;
    private final ProcessorEnvironment environment;
    private final WriterProbe probe;
    private final WriterPool pool;
    private final LoadingCache<LayoutKey, Layout> layouts = Caffeine.newBuilder()
            .maximumSize(MAX_LAYOUTS)
            .executor(Runnable::run)
            .build(this::layOut);

    public RecordsFormat(
            RecordReaderFactory readers,
            RecordSetWriterFactory writers,
            ResultLayout resultLayout,
            boolean nativeTimes,
            long memoryBudget,
            ProcessorEnvironment environment) {
        this.pool = WriterPool.start(environment.threads(), memoryBudget);
        this.nativeTimes = nativeTimes;
        this.readers = readers;
        this.writers = writers;
        this.resultLayout = resultLayout;
        this.environment = environment;
        this.probe = new WriterProbe(writers, environment.log());
    }

    @Override
    public Content open(ContentSource source, FieldSelection fields)
            throws IOException, MalformedRecordException, SchemaNotFoundException {
        return open(
                readers.createRecordReader(
                        source.flowFile(), source.unmeteredAtFirst().read(), environment.log()),
                source);
    }

    @Override
    public OutputFormat fromRecords(RecordSchema schema, Map<String, String> attributes) {
        return outputs(attributes).unchanged(schema, RecordOutputs.AS_THEY_ARE);
    }

    private RecordOutputs outputs(Map<String, String> attributes) {
        return new RecordOutputs(writers, attributes, pool, environment.log());
    }

    @Override
    public void stop() {
        pool.stop();
    }

    @Override
    public Optional<PackedSchema> packedSchema(SchemaDefinition definition) throws IOException {
        return PackedRecordsSchema.of(definition).map(PackedSchema.class::cast);
    }

    @Override
    public OutputFormat unchanged(PackedSchema schema) {
        PackedRecordsSchema packed = (PackedRecordsSchema) schema;
        RecordOutputs outputs = outputs(Map.of());
        WriteBehindWriter.Conversion unpacking = record -> () -> packed.unpack(((RawRecord) record.base()).bytes());
        return outputs.orStored(outputs.unchanged(packed.schema(), unpacking), packed.schema(), unpacking);
    }

    @Override
    public OutputFormat pairs(PairSchema schema) throws IOException, SchemaNotFoundException {
        WriterTraits writer = probe.traits(Map.of());
        PairLayout layout = new PairLayout(schema, resultLayout.isFlat(writer.isCsv()), writer);
        RecordSchema wanted = writers.getSchema(Map.of(), layout.schema());
        if (Collections.disjoint(wanted.getFieldNames(), layout.schema().getFieldNames())) {
            throw new ConfigurationException(
                    "The Record Writer's schema has none of the fields %s. Let it inherit the record's schema, or change Result Layout."
                            .formatted(Names.list(layout.schema().getFieldNames())));
        }
        RecordOutputs outputs = outputs(Map.of());
        WriteBehindWriter.Conversion unpacking = pair -> () -> layout.pair(pair);
        return outputs.orStored(outputs.withSchema(wanted, unpacking), layout.schema(), unpacking);
    }

    /** Reads what {@link Content#waiting} wrote. {@code schema} is null if it was embedded. */
    public Content openStored(ContentSource source, @Nullable RecordSchema schema)
            throws IOException, MalformedRecordException {
        return open(new StoredRecordReader(source.read(), schema), source);
    }

    private Content open(RecordReader reader, ContentSource source) throws IOException, MalformedRecordException {
        try {
            return new ReaderContent(reader, outputs(source.attributes()));
        } catch (MalformedRecordException | RuntimeException e) {
            try (reader) {
                throw e;
            }
        }
    }

    private Layout layOut(LayoutKey key) {
        RecordLayoutBuilder builder = new RecordLayoutBuilder(environment.bulletins()::warn);
        RecordSchema declared = key.declared();
        RecordLayout root = builder.build(
                key.shape(),
                key.input(),
                new RecordLayoutBuilder.Target(key.writer().withNativeTimes(nativeTimes), declared, ""));
        if (declared == null || builder.dropped.isEmpty()) {
            return new Layout(root, List.of());
        }
        return new Layout(
                root,
                List.of(
                        "The Record Writer's schema has no place for the joined fields %s, so they are not written. Its fields are %s. Add them to it, let the writer inherit the record's schema, or leave them out with .columns."
                                .formatted(Names.list(builder.dropped), Names.list(declared.getFieldNames()))));
    }

    private final class ReaderContent extends ReaderSource implements Content {
        private final RecordOutputs outputs;
        private final RecordSchema schema;

        ReaderContent(RecordReader reader, RecordOutputs outputs) throws MalformedRecordException {
            super(reader);
            this.outputs = outputs;
            this.schema = super.schema();
        }

        @Override
        public RecordSchema schema() {
            return schema;
        }

        @Override
        public SchemaDefinition definition(RecordSchema recordSchema) throws IOException {
            return SchemaDefinition.ofRecords(StoredSchemas.print(recordSchema));
        }

        @Override
        public boolean mayHoldRecord(List<String> path) {
            return Schemas.holdsRecord(schema, path);
        }

        @Override
        public OutputFormat unchanged() {
            return outputs.unchanged(schema, RecordOutputs.AS_THEY_ARE);
        }

        @Override
        public OutputFormat waiting(boolean embedsSchema) {
            return outputs.stored(schema, embedsSchema, RecordOutputs.AS_THEY_ARE);
        }

        @Override
        public boolean waitsInStoredFormat() {
            return true;
        }

        @Override
        public OutputFormat joined(OutputShape.ByStyle shape) throws IOException, SchemaNotFoundException {
            return new JoinedFormat(shape, schema, outputs);
        }
    }

    /** Plans for the kind of writer that was seen last, and again if the attributes turn out to pick another. */
    private final class JoinedFormat implements OutputFormat {
        private record Plan(WriterTraits writer, Layout layout, RecordSchema writerSchema) {}

        private final OutputShape.ByStyle shape;
        private final RecordSchema input;
        private final RecordOutputs outputs;
        private Plan plan;

        JoinedFormat(OutputShape.ByStyle shape, RecordSchema input, RecordOutputs outputs)
                throws IOException, SchemaNotFoundException {
            this.shape = shape;
            this.input = input;
            this.outputs = outputs;
            this.plan = planFor(probe.traits(outputs.attributes()));
        }

        private Plan planFor(WriterTraits writer) throws IOException, SchemaNotFoundException {
            OutputShape added = shape.get(
                    new OutputStyle(resultLayout.isFlat(writer.isCsv()), !writer.isCsv() && !writer.isJson()));
            Layout inherited = layouts.get(new LayoutKey(added, input, writer, null));
            RecordSchema wanted =
                    writers.getSchema(outputs.attributes(), inherited.root().schema());
            boolean inherits = inherited.root().schema().equals(wanted);
            return new Plan(
                    writer, inherits ? inherited : layouts.get(new LayoutKey(added, input, writer, wanted)), wanted);
        }

        @Override
        public RecordOutput open(OutputFactory factory) throws IOException, SchemaNotFoundException {
            RecordOutput output = openAsPlanned(factory);
            if (output.mimeType().equals(plan.writer().mimeType())) {
                return output;
            }
            output.discard();
            plan = planFor(probe.probeAgain(outputs.attributes()));
            return openAsPlanned(factory);
        }

        private RecordOutput openAsPlanned(OutputFactory factory) throws IOException, SchemaNotFoundException {
            RecordAssembler assembler = new RecordAssembler(plan.layout().root());
            return outputs.withSchema(plan.writerSchema(), joined -> {
                        Record record = assembler.toRecord(joined);
                        return () -> record;
                    })
                    .open(factory);
        }

        @Override
        public Map<String, String> schemaAttributes() {
            Map<String, String> attributes = new HashMap<>();
            plan.writerSchema()
                    .getIdentifier()
                    .getName()
                    .ifPresent(name -> attributes.put(SchemaAttributes.NAME, name));
            plan.writerSchema().getSchemaText().ifPresent(text -> attributes.put(SchemaAttributes.TEXT, text));
            return attributes;
        }

        @Override
        public List<String> warnings() {
            return plan.layout().warnings();
        }
    }
}
