package io.mwjoin.testbed.processors;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.nifi.annotation.behavior.SupportsBatching;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.ResultSetRecordSet;

/**
 * What a competent engineer would write in a day: a Caffeine cache of ready-made records, and {@code IN} lists for the
 * keys that a FlowFile misses. It is a left join on {@code id}, for the benchmark's own tables only.
 */
@SupportsBatching
public class PlainBatching extends AbstractProcessor {
    private static final int KEYS_PER_LIST = 999;

    /**
     * Estimates: a cache entry with its key; a record with its map; a field's entry; a string or a number without its
     * text.
     */
    private static final int ENTRY_BYTES = 130;

    private static final int RECORD_BYTES = 150;
    private static final int FIELD_BYTES = 32;
    private static final int VALUE_BYTES = 36;

    private static final PropertyDescriptor READER = service("Record Reader", RecordReaderFactory.class);
    private static final PropertyDescriptor WRITER = service("Record Writer", RecordSetWriterFactory.class);
    private static final PropertyDescriptor POOL = service("Database Connection Pooling Service", DBCPService.class);
    private static final PropertyDescriptor TABLES = text("Tables");
    private static final PropertyDescriptor MEMORY = text("Memory Budget");

    private static final Relationship SUCCESS =
            new Relationship.Builder().name("success").build();

    private record Table(String name, RecordSchema schema, Cache<Object, Optional<Record>> cache) {}

    private volatile List<Table> tables = List.of();

    private static PropertyDescriptor service(String name, Class<? extends ControllerService> type) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .identifiesControllerService(type)
                .build();
    }

    private static PropertyDescriptor text(String name) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .addValidator(Validator.VALID)
                .build();
    }

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(READER, WRITER, POOL, TABLES, MEMORY);
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(SUCCESS);
    }

    @OnScheduled
    public void start(ProcessContext context) throws SQLException {
        List<String> names = List.of(context.getProperty(TABLES).getValue().split(",", -1));
        long bytes = context.getProperty(MEMORY).asDataSize(DataUnit.B).longValue() / names.size();
        List<Table> described = new ArrayList<>();
        for (String name : names) {
            try (Connection connection = connect(context);
                    Statement statement = connection.createStatement();
                    ResultSet none = statement.executeQuery("SELECT * FROM " + name + " WHERE 1 = 0")) {
                RecordSchema schema = new ResultSetRecordSet(none, null).getSchema();
                described.add(new Table(
                        name,
                        schema,
                        Caffeine.newBuilder()
                                .maximumWeight(bytes)
                                .<Object, Optional<Record>>weigher((key, row) -> ENTRY_BYTES
                                        + row.map(PlainBatching::weigh).orElse(0))
                                .build()));
            }
        }
        tables = described;
    }

    @OnStopped
    public void stop() {
        tables = List.of();
    }

    private static int weigh(Record row) {
        int bytes = RECORD_BYTES;
        for (Object value : row.toMap().values()) {
            bytes += FIELD_BYTES + VALUE_BYTES + (value instanceof String text ? text.length() : 0);
        }
        return bytes;
    }

    private static Connection connect(ProcessContext context) {
        return context.getProperty(POOL).asControllerService(DBCPService.class).getConnection();
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
        FlowFile input = session.get();
        if (input != null) {
            try {
                join(context, session, input);
            } catch (IOException | MalformedRecordException | SchemaNotFoundException | SQLException e) {
                throw new ProcessException(e);
            }
        }
    }

    private void join(ProcessContext context, ProcessSession session, FlowFile input)
            throws IOException, MalformedRecordException, SchemaNotFoundException, SQLException {
        List<Map<String, Object>> records = new ArrayList<>();
        Map<String, RecordField> fields = new LinkedHashMap<>();
        try (InputStream in = session.read(input);
                RecordReader reader = context.getProperty(READER)
                        .asControllerService(RecordReaderFactory.class)
                        .createRecordReader(input, in, getLogger())) {
            reader.getSchema().getFields().forEach(field -> fields.put(field.getFieldName(), field));
            for (Record record = reader.nextRecord(); record != null; record = reader.nextRecord()) {
                records.add(new HashMap<>(record.toMap()));
            }
        }
        for (Table table : tables) {
            enrich(records, table, rows(context, table, records));
            fields.put(table.name, new RecordField(table.name, RecordFieldType.RECORD.getRecordDataType(table.schema)));
        }
        RecordSchema schema = new SimpleRecordSchema(List.copyOf(fields.values()));
        RecordSetWriterFactory writers = context.getProperty(WRITER).asControllerService(RecordSetWriterFactory.class);
        try (OutputStream out = session.write(input);
                RecordSetWriter writer = writers.createWriter(
                        getLogger(), writers.getSchema(input.getAttributes(), schema), out, input)) {
            writer.beginRecordSet();
            for (Map<String, Object> record : records) {
                writer.write(new MapRecord(schema, record));
            }
            writer.finishRecordSet();
        }
        session.transfer(session.putAttribute(input, "record.count", Integer.toString(records.size())), SUCCESS);
    }

    private static void enrich(List<Map<String, Object>> records, Table table, Map<Object, Optional<Record>> rows) {
        String keyField = table.name + "_id";
        for (Map<String, Object> record : records) {
            Objects.requireNonNull(rows.get(record.get(keyField))).ifPresent(row -> record.put(table.name, row));
        }
    }

    private static Map<Object, Optional<Record>> rows(
            ProcessContext context, Table table, List<Map<String, Object>> records) throws SQLException {
        String keyField = table.name + "_id";
        Map<Object, Optional<Record>> rows = new HashMap<>();
        List<Object> missing = new ArrayList<>();
        for (Map<String, Object> record : records) {
            Object key = Objects.requireNonNull(record.get(keyField));
            Optional<Record> cached = table.cache.getIfPresent(key);
            if (rows.putIfAbsent(key, Objects.requireNonNullElse(cached, Optional.empty())) == null && cached == null) {
                missing.add(key);
            }
        }
        if (!missing.isEmpty()) {
            missing.sort(null);
            try (Connection connection = connect(context)) {
                for (int first = 0; first < missing.size(); first += KEYS_PER_LIST) {
                    fetch(
                            connection,
                            table,
                            missing.subList(first, Math.min(missing.size(), first + KEYS_PER_LIST)),
                            rows);
                }
            }
            missing.forEach(key -> table.cache.put(key, Objects.requireNonNull(rows.get(key))));
        }
        return rows;
    }

    private static void fetch(Connection connection, Table table, List<Object> keys, Map<Object, Optional<Record>> rows)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(
                "SELECT * FROM " + table.name + " WHERE id IN (?" + ", ?".repeat(keys.size() - 1) + ")")) {
            for (int index = 0; index < keys.size(); index++) {
                statement.setObject(index + 1, keys.get(index));
            }
            try (ResultSet result = statement.executeQuery()) {
                while (result.next()) {
                    Map<String, Object> row = new HashMap<>();
                    for (int column = 0; column < table.schema.getFieldCount(); column++) {
                        row.put(table.schema.getField(column).getFieldName(), result.getObject(column + 1));
                    }
                    rows.put(Objects.requireNonNull(row.get("id")), Optional.of(new MapRecord(table.schema, row)));
                }
            }
        }
    }
}
