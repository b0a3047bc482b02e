package io.mwjoin.format.csv;

import io.mwjoin.format.Chunk;
import io.mwjoin.format.ContentSource;
import io.mwjoin.format.ContentWriter;
import io.mwjoin.format.FieldSelection;
import io.mwjoin.format.OutputShape;
import io.mwjoin.format.OutputStyle;
import io.mwjoin.format.RawRecord;
import io.mwjoin.format.direct.BoundSelection;
import io.mwjoin.format.direct.ByteSink;
import io.mwjoin.format.direct.DirectChunk;
import io.mwjoin.format.direct.DirectContent;
import io.mwjoin.format.direct.Encoding;
import io.mwjoin.format.direct.FieldCollector;
import io.mwjoin.record.BadContentException;
import io.mwjoin.record.Schemas;
import io.mwjoin.stored.SchemaDefinition;
import io.mwjoin.types.NumberStyle;
import io.mwjoin.value.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

/** A CSV file with a header. Every cell is text, and an empty one is null. */
final class CsvContent extends DirectContent {
    /** Gives the error for bytes that the character set does not allow. */
    @FunctionalInterface
    private interface Undecodable {
        BadContentException describe() throws IOException;
    }

    private final Undecodable undecodable;
    private final CsvOptions options;
    private final Encoding encoding;

    private final CsvRows rows;
    private final List<String> names;
    private final boolean headerIsGiven;
    private final RecordSchema schema;

    /** Null for a file without any row. */
    private final @Nullable RawRecord header;

    private long count;

    private @Nullable String warning;

    static CsvContent open(ContentSource source, FieldSelection selected, boolean flat, CsvOptions options)
            throws IOException {
        Encoding encoding = Encoding.of(source, options.charset());
        try {
            HeaderSearch.Header header = HeaderSearch.find(source, encoding, options, selected);
            return new CsvContent(
                    header, selected, flat, encoding, options, () -> undecodable(source, encoding.charset()));
        } catch (CharacterCodingException e) {
            throw undecodable(source, encoding.charset());
        }
    }

    /** Reads rows that have been read before, and whose first is the header. */
    static CsvContent reopen(InputStream utf8, CsvSyntax syntax, FieldSelection selected, CsvOptions options)
            throws IOException {
        CsvRows rows = new CsvRows(new CsvText(Encoding.UTF_8.reader(utf8), syntax));
        rows.next();
        return new CsvContent(
                new HeaderSearch.Header(rows, rows.allCells()),
                selected,
                true,
                Encoding.UTF_8,
                options,
                () -> rows.fault("is damaged"));
    }

    private CsvContent(
            HeaderSearch.Header found,
            FieldSelection selected,
            boolean flat,
            Encoding encoding,
            CsvOptions options,
            Undecodable undecodable) {
        super(selected, OutputStyle.ofText(flat));
        this.encoding = encoding;
        this.options = options;
        this.undecodable = undecodable;

        this.rows = found.rows();
        this.names = found.names();
        this.headerIsGiven = found.isGiven();
        this.schema = Schemas.ofTexts(names);
        this.header = names.isEmpty() ? null : headerOf(found.heading(), names);
    }

    /** Every heading is located, so that a writer can leave out any. */
    private static RawRecord headerOf(CsvRows heading, List<String> names) {
        List<RawRecord.Span> spans = IntStream.range(0, names.size())
                .mapToObj(column -> new RawRecord.Span(
                        names.get(column),
                        heading.start(column),
                        heading.start(column),
                        heading.end(column),
                        RawRecord.UNDECODED))
                .toList();
        ByteSink bytes = new ByteSink();
        heading.appendTo(bytes);
        return new RawRecord(bytes.toArray(), 0, bytes.size(), spans, 0, 0);
    }

    private static BadContentException undecodable(ContentSource source, Charset charset) throws IOException {
        return new BadContentException(
                "Line %d has bytes that are not %s. Set Character Set to the one that the file was saved in, such as windows-1252 or UTF-16."
                        .formatted(CsvText.lineOfUndecodableBytes(source.read(), charset), charset));
    }

    @Override
    public boolean mayHoldRecord(List<String> path) {
        return false;
    }

    @Override
    public RecordSchema schema() {
        return schema;
    }

    @Override
    public long count() {
        return count;
    }

    @Override
    public @Nullable Chunk next(int maxRecords, long maxBytes) throws IOException {
        DirectChunk chunk = new DirectChunk(selection());
        ByteSink bytes = new ByteSink();
        BoundSelection.@Nullable Field[] fields = new BoundSelection.Field[names.size()];
        Arrays.setAll(fields, column -> selection().field(names.get(column)));
        try {
            while (header != null && !chunk.isFull(maxRecords, maxBytes) && rows.next()) {
                rows.trimTo(names.size());
                requireWholeRow();
                addRow(chunk, fields, bytes);
                count++;
            }
        } catch (CharacterCodingException e) {
            throw undecodable.describe();
        }
        return chunk.finish(bytes.array());
    }

    private void requireWholeRow() {
        char separator = rows.syntax.separator();
        if (rows.cells() > names.size()) {
            throw rows.fault(
                    "has %d cells, but the header has %d. Put quotes around a cell that holds the separator %s, with no space before them, and check CSV Quoting. Or name the further columns in %s"
                            .formatted(
                                    rows.cells(),
                                    names.size(),
                                    separator == '\t' ? "tab" : "'" + separator + "'",
                                    headerIsGiven ? "CSV Header" : "the header"));
        }
        if (rows.cells() < names.size() && rows.text.isAtEnd()) {
            throw rows.fault(
                    "is the last, has only %d of the header's %d cells, and has no line end, so the file seems to be cut off. Get the whole file. If it is whole, add the line end"
                            .formatted(rows.cells(), names.size()));
        }
        if (rows.text.endsInEscape()) {
            throw rows.fault(
                    "ends in a backslash with nothing after it. Get the whole file, or set CSV Quoting to RFC_4180");
        }
        // Files with these separators are often written without quoting, and no real cell has so many of them.
        if ((separator == '\t' || separator == '|') && names.size() > 1 && rows.mayBeSeveralRows(names.size())) {
            throw rows.fault(
                    "has a quote that is closed only on a later line, although each of those lines is a whole row. If a quote is an ordinary character in this file, set CSV Quoting to NONE");
        }
    }

    /** {@code fields} says, by column, what has to be done with a cell. */
    private void addRow(DirectChunk chunk, BoundSelection.@Nullable Field[] fields, ByteSink bytes) {
        int start = bytes.size();
        int end = start + rows.end(rows.cells() - 1);
        rows.padTo(fields.length);
        for (int column = 0; column < fields.length; column++) {
            BoundSelection.Field field = fields[column];
            if (field != null) {
                addCell(chunk.fields, field, column, start);
            }
        }
        rows.appendTo(bytes);
        chunk.add(start, end, bytes.size() - end, false);
    }

    private void addCell(FieldCollector record, BoundSelection.Field field, int column, int rowStart) {
        String name = names.get(column);
        String text = rows.cell(column);
        String value = text.isEmpty() ? null : text;
        if (field.slot() >= 0 && rows.hasDoubledBackslashes(column, text)) {
            warning =
                    "A key in the CSV column %s has each backslash twice, and is read so. NiFi's CSV writer doubles them by default. If the file is from that, set CSV Quoting to BACKSLASH."
                            .formatted(Names.quote(name));
        }
        if (field.decoded()) {
            record.put(field, name, value);
        }
        if (field.located()) {
            int start = rowStart + rows.start(column);
            record.locate(field, new RawRecord.Span(name, start, start, rowStart + rows.end(column), value));
        }
    }

    @Override
    public NumberStyle numberStyle() {
        return options.numberStyle(rows.syntax);
    }

    @Override
    public List<String> warnings() {
        return warning == null ? List.of() : List.of(warning);
    }

    private CsvWriter.Style style(boolean guarded) {
        return new CsvWriter.Style(
                rows.syntax,
                rows.text.lineEnding(),
                encoding.charset(),
                encoding.markBytes() > 0 && !names.isEmpty(),
                guarded);
    }

    @Override
    public SchemaDefinition definition(RecordSchema recordSchema) {
        return PackedCsvSchema.define(Objects.requireNonNull(header), style(false));
    }

    @Override
    protected ContentWriter writer(OutputStream stream, OutputShape shape, boolean comesBack) throws IOException {
        return new CsvWriter(stream, style(options.guardsFormulas() && !comesBack), header, shape);
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }
}
