package io.mwjoin.testbed.workload;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;

/** One sample of sales, and the check of what a flow made of it. With two tables a sale has 20 bytes. */
public final class SalesStream {
    private final List<PaperTable> tables;
    private final int records;
    private final Schema schema;

    /** By table, then by sale. One beyond the table's size has no row. */
    private final int[][] ids;

    public SalesStream(List<PaperTable> tables, int records, double exponent, ZipfKeys.Placement placement, long seed) {
        this(tables, records, table -> new ZipfKeys(tables.get(table).size(), exponent, placement, seed * 64 + table));
    }

    /** {@code idsByTable} is given each table's position. */
    public SalesStream(List<PaperTable> tables, int records, IntFunction<IntSupplier> idsByTable) {
        this.tables = tables;
        this.records = records;
        this.ids = IntStream.range(0, tables.size())
                .mapToObj(table -> IntStream.generate(idsByTable.apply(table))
                        .limit(records)
                        .toArray())
                .toArray(int[][]::new);
        SchemaBuilder.FieldAssembler<Schema> fields =
                SchemaBuilder.record("sale").fields().requiredLong("sale_id").requiredInt("quantity");
        tables.forEach(table -> fields.requiredInt(table.keyField()));
        this.schema = fields.endRecord();
    }

    public List<Path> write(Path folder, Encoding encoding, int recordsPerFile) throws IOException {
        List<Path> files = new ArrayList<>();
        for (byte[] content : encode(encoding, recordsPerFile)) {
            files.add(Files.write(
                    folder.resolve("sales-%09d.%s"
                            .formatted(files.size(), encoding.name().toLowerCase(Locale.ROOT))),
                    content));
        }
        return files;
    }

    public List<byte[]> encode(Encoding encoding, int recordsPerFile) throws IOException {
        List<byte[]> contents = new ArrayList<>();
        for (int first = 0; first < records; first += recordsPerFile) {
            contents.add(encoding.encode(
                    schema,
                    IntStream.range(first, Math.min(records, first + recordsPerFile))
                            .mapToObj(this::sale)
                            .toList()));
        }
        return contents;
    }

    private GenericRecord sale(int sale) {
        GenericRecord record = new GenericData.Record(schema);
        record.put("sale_id", (long) sale);
        record.put("quantity", 1 + sale % 9);
        for (int table = 0; table < tables.size(); table++) {
            record.put(tables.get(table).keyField(), ids[table][sale]);
        }
        return record;
    }

    public void check(Encoding encoding, List<byte[]> output) {
        check(encoding, output, records);
    }

    /**
     * Throws unless each of the first sales is there once, in order within its file, with every column of each of its
     * rows.
     */
    public void check(Encoding encoding, List<byte[]> output, int sales) {
        BitSet seen = new BitSet(sales);
        output.parallelStream().map(content -> salesIn(encoding, content)).forEachOrdered(inFile -> {
            int previous = -1;
            for (int sale : inFile) {
                if (sale >= sales || seen.get(sale) || sale <= previous) {
                    throw new IllegalStateException("Sale " + sale + " is repeated or out of order");
                }
                seen.set(sale);
                previous = sale;
            }
        });
        if (seen.cardinality() != sales) {
            throw new IllegalStateException("Only " + seen.cardinality() + " of " + sales + " sales came out");
        }
    }

    private List<Integer> salesIn(Encoding encoding, byte[] content) {
        List<Integer> sales = new ArrayList<>();
        try {
            encoding.decode(content, record -> {
                sales.add(Integer.valueOf(String.valueOf(record.get("", "sale_id"))));
                if (!hasItsRows(record, sales.getLast())) {
                    throw new IllegalStateException("Sale " + sales.getLast() + " is wrongly joined");
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return sales;
    }

    private boolean hasItsRows(Encoding.Fields record, int sale) {
        for (int number = 0; number < tables.size(); number++) {
            PaperTable table = tables.get(number);
            int id = ids[number][sale];
            List<Object> row = table.row(id);
            for (int column = 0; column < row.size(); column++) {
                if (!Objects.equals(
                        id > table.size() ? null : row.get(column).toString(),
                        record.get(table.name(), PaperTable.COLUMNS.get(column)))) {
                    return false;
                }
            }
        }
        return true;
    }
}
