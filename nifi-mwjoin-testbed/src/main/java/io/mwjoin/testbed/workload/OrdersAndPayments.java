package io.mwjoin.testbed.workload;

import io.mwjoin.testbed.processors.SerializedFlowFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;

/**
 * Ten orders a millisecond, of which nine are paid two seconds later. With {@link #PROPERTIES} the windows hold about
 * 30,000 records. A stream is the orders {@code first} to {@code first + orders}, and their payments.
 */
public record OrdersAndPayments(int first, int orders, Encoding encoding) {
    public static final String JOIN = "io.mwjoin.processors.WindowedStreamJoin";
    public static final Map<String, String> PROPERTIES = Map.of(
            "Left Key",
            "/id",
            "Right Key",
            "/id",
            "Left Time",
            "/time",
            "Right Time",
            "/time",
            "Left Window",
            "3 secs",
            "Right Window",
            "0 secs");

    private static final long START = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();

    private static final Schema SCHEMA = SchemaBuilder.record("event")
            .fields()
            .requiredInt("id")
            .requiredLong("time")
            .requiredString("note")
            .requiredInt("amount")
            .endRecord();

    public OrdersAndPayments(int first, int orders) {
        this(first, orders, Encoding.AVRO);
    }

    private IntStream ids(boolean paid) {
        return IntStream.range(first, first + orders).filter(id -> (id % 10 != 0) == paid);
    }

    public int pairs() {
        return (int) ids(true).count();
    }

    /** An order file, the file of its payments, and so on. */
    public List<SerializedFlowFile> flowFiles(int ordersPerFile) throws IOException {
        List<SerializedFlowFile> flowFiles = new ArrayList<>();
        for (int start = first; start < first + orders; start += ordersPerFile) {
            OrdersAndPayments part =
                    new OrdersAndPayments(start, Math.min(ordersPerFile, first + orders - start), encoding);
            flowFiles.add(flowFile("left", IntStream.range(start, start + part.orders), 0));
            if (part.pairs() > 0) {
                flowFiles.add(flowFile("right", part.ids(true), 2_000));
            }
        }
        return flowFiles;
    }

    /** One side's files alone. */
    public List<SerializedFlowFile> flowFiles(String side, int ordersPerFile) throws IOException {
        List<SerializedFlowFile> flowFiles = new ArrayList<>();
        for (int start = first; start < first + orders; start += ordersPerFile) {
            OrdersAndPayments part =
                    new OrdersAndPayments(start, Math.min(ordersPerFile, first + orders - start), encoding);
            if (side.equals("left")) {
                flowFiles.add(flowFile(side, IntStream.range(start, start + part.orders), 0));
            } else if (part.pairs() > 0) {
                flowFiles.add(flowFile(side, part.ids(true), 2_000));
            }
        }
        return flowFiles;
    }

    /** Payments for these orders, in this order, and so long after them. */
    public List<SerializedFlowFile> payments(int[] ids, int delayMillis, int perFile) throws IOException {
        List<SerializedFlowFile> flowFiles = new ArrayList<>();
        for (int start = 0; start < ids.length; start += perFile) {
            flowFiles.add(
                    flowFile("right", Arrays.stream(ids, start, Math.min(ids.length, start + perFile)), delayMillis));
        }
        return flowFiles;
    }

    private SerializedFlowFile flowFile(String side, IntStream ids, int delayMillis) throws IOException {

        List<GenericRecord> records = ids.<GenericRecord>mapToObj(id -> new GenericRecordBuilder(SCHEMA)
                        .set("id", id)
                        .set("time", START + id / 10 + delayMillis)
                        .set("note", side + " " + id)
                        .set("amount", id % 997)
                        .build())
                .toList();
        // Flink reads JSON only with one object on each line.
        return new SerializedFlowFile(
                side,
                encoding == Encoding.JSON
                        ? records.stream()
                                .map(record -> record + "\n")
                                .collect(Collectors.joining())
                                .getBytes(StandardCharsets.UTF_8)
                        : encoding.encode(SCHEMA, records));
    }

    /** Throws unless each paid order is there once, with its payment. */
    public void checkPairs(List<byte[]> output) throws IOException {
        checkPairs(output, ids(true).toArray());
    }

    /** Throws unless each of these orders is there once, with its payment. */
    public void checkPairs(List<byte[]> output, int[] paid) throws IOException {
        check(output, paid, pair -> {
            String id = String.valueOf(pair.get("left", "id"));
            return ("left " + id).equals(pair.get("left", "note")) && ("right " + id).equals(pair.get("right", "note"))
                    ? Integer.parseInt(id)
                    : -1;
        });
    }

    /** Throws unless each unpaid order is there once. */
    public void checkUnpaid(List<byte[]> output) throws IOException {
        check(output, ids(false).toArray(), order -> Integer.parseInt(String.valueOf(order.get("", "id"))));
    }

    private void check(List<byte[]> output, int[] expected, ToIntFunction<Encoding.Fields> id) throws IOException {
        IntStream.Builder found = IntStream.builder();
        for (byte[] content : output) {
            encoding.decode(content, record -> found.add(id.applyAsInt(record)));
        }
        int[] ids = found.build().sorted().toArray();
        if (!Arrays.equals(ids, IntStream.of(expected).sorted().toArray())) {
            throw new AssertionError(
                    "%,d records came out, and not the %,d orders expected".formatted(ids.length, expected.length));
        }
    }
}
