package io.mwjoin.testbed.workload;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;

/** One sample of sales, as Avro files, and the check of what a flow made of it. With two tables a sale has 20 bytes. */
public final class SalesStream {
    private final List<PaperTable> tables;
    private final int records;
    /** By table, then by sale. */
    private final int[][] keys;

    public SalesStream(List<PaperTable> tables, int records, double exponent, ZipfKeys.Placement placement, long seed) {
        this.tables = tables;
        this.records = records;
        this.keys = IntStream.range(0, tables.size())
                .mapToObj(table -> IntStream.generate(
                                new ZipfKeys(tables.get(table).size(), exponent, placement, seed * 64 + table))
                        .limit(records)
                        .toArray())
                .toArray(int[][]::new);
    }

    public List<Path> write(Path folder, int recordsPerFile) throws IOException {
        SchemaBuilder.FieldAssembler<Schema> fields =
                SchemaBuilder.record("sale").fields().requiredLong("sale_id").requiredInt("quantity");
        tables.forEach(table -> fields.requiredInt(table.keyField()));
        Schema schema = fields.endRecord();
        List<Path> files = new ArrayList<>();
        for (int first = 0; first < records; first += recordsPerFile) {
            Path file = folder.resolve("sales-%09d.avro".formatted(first));
            try (DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
                writer.create(schema, file.toFile());
                for (int sale = first; sale < Math.min(records, first + recordsPerFile); sale++) {
                    writer.append(sale(schema, sale));
                }
            }
            files.add(file);
        }
        return files;
    }

    private GenericRecord sale(Schema schema, int sale) {
        GenericRecord record = new GenericData.Record(schema);
        record.put("sale_id", (long) sale);
        record.put("quantity", 1 + sale % 9);
        for (int table = 0; table < tables.size(); table++) {
            record.put(tables.get(table).keyField(), keys[table][sale]);
        }
        return record;
    }

    /** Throws unless every sale is there once, in order within its file, with every column of each of its rows. */
    public void check(List<Path> output) throws IOException {
        BitSet seen = new BitSet(records);
        for (Path file : output) {
            try (DataFileReader<GenericRecord> reader =
                    new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
                int previous = -1;
                for (GenericRecord record : reader) {
                    int sale = ((Number) record.get("sale_id")).intValue();
                    if (seen.get(sale) || sale <= previous || !hasItsRows(record, sale)) {
                        throw new IOException("A sale is repeated, out of order or wrongly joined: " + record);
                    }
                    seen.set(sale);
                    previous = sale;
                }
            }
        }
        if (seen.cardinality() != records) {
            throw new IOException("Only " + seen.cardinality() + " of " + records + " sales came out");
        }
    }

    private boolean hasItsRows(GenericRecord record, int sale) {
        for (int number = 0; number < tables.size(); number++) {
            PaperTable table = tables.get(number);
            if (!record.hasField(table.name()) || !(record.get(table.name()) instanceof GenericRecord row)) {
                return false;
            }
            List<Object> expected = table.row(keys[number][sale]);
            for (int column = 0; column < expected.size(); column++) {
                if (!expected.get(column).toString().equals(String.valueOf(row.get(PaperTable.COLUMNS.get(column))))) {
                    return false;
                }
            }
        }
        return true;
    }
}
