package io.mwjoin.format.csv;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import io.mwjoin.format.direct.ByteSink;
import io.mwjoin.format.direct.Limits;
import io.mwjoin.record.BadContentException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a CSV file under one separator. The current row is held as UTF-8, with its cells quoted as they were in
 * the file. Blank lines and rows of empty cells are passed over.
 */
final class CsvRows extends CsvCallbackHandler<CsvRows> implements Closeable {
    private static final int MAX_CELLS = 100_000;

    final char separator;
    final CsvText text;
    private final Iterator<CsvRows> parser;
    private final ByteSink row = new ByteSink();
    private int[] cellEnds = new int[16];
    private int cells;
    private int filledCells;
    private long line;

    CsvRows(CsvText text) {
        this.text = text;
        this.separator = text.separator;
        this.parser = CsvReader.builder()
                .fieldSeparator(separator)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .allowUnclosedQuote(false)
                .maxBufferSize(Limits.RECORD_BYTES)
                .build(this, text)
                .iterator();
    }

    /** Moves to the next row, and returns whether there is one. */
    boolean next() throws IOException {
        try {
            return parser.hasNext() && parser.next() != null;
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (CsvParseException e) {
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            String message = String.valueOf(e.getMessage());
            throw message.contains("buffer size")
                    ? tooLarge()
                    : fault(
                            message.startsWith("Unclosed")
                                    ? "has a quote that is never closed. Close it, or double a quote that belongs to the cell's text"
                                    : "has text or a space after the closing quote of a cell. Remove it, double the quotes within a quoted cell, or check CSV Separator");
        }
    }

    private BadContentException tooLarge() {
        return fault("is larger than the %d MB or %,d cells that a row may have. Look for a quote that is never closed"
                .formatted(Limits.RECORD_MEGABYTES, MAX_CELLS));
    }

    /** {@code problem} goes on from "The row at line 7". */
    BadContentException fault(String problem) {
        return new BadContentException("The row at line %d %s.".formatted(line, problem));
    }

    int cells() {
        return cells;
    }

    int filledCells() {
        return filledCells;
    }

    int start(int cell) {
        return cell == 0 ? 0 : cellEnds[cell - 1] + 1;
    }

    int end(int cell) {
        return cellEnds[cell];
    }

    /** The cell's text. Spaces around it count only within quotes. */
    String cell(int cell) {
        return textOf(row.array(), start(cell), end(cell));
    }

    static String textOf(byte[] row, int start, int end) {
        String text = new String(row, start, end - start, StandardCharsets.UTF_8).strip();
        return text.length() > 1 && text.startsWith("\"") && text.endsWith("\"")
                ? text.substring(1, text.length() - 1).replace("\"\"", "\"")
                : text;
    }

    /** Where the cell that starts here ends, in a row that is held as bytes. Quotes count only in a cell that starts with one. */
    static int endOfCell(byte[] row, int start, char separator) {
        boolean quoted = start < row.length && row[start] == '"';
        boolean inQuotes = false;
        int index = start;
        for (; index < row.length && (inQuotes || row[index] != separator); index++) {
            inQuotes ^= quoted && row[index] == '"';
        }
        return index;
    }

    List<String> allCells() {
        return IntStream.range(0, cells).mapToObj(this::cell).toList();
    }

    /** Adds empty cells to a row that has fewer. */
    void padTo(int count) {
        while (cells < count) {
            row.append(separator);
            endCell();
        }
    }

    byte[] bytes() {
        return row.toArray();
    }

    @Override
    protected void beginRecord(long startingLineNumber) {
        line = startingLineNumber;
        row.truncate(0);
        cells = 0;
        filledCells = 0;
    }

    @Override
    protected void addField(char[] buffer, int offset, int length, boolean quoted) {
        if (cells == MAX_CELLS || row.size() + length > Limits.RECORD_BYTES) {
            throw tooLarge();
        }
        if (cells > 0) {
            row.append(separator);
        }
        if (quoted) {
            row.append('"' + new String(buffer, offset, length).replace("\"", "\"\"") + '"');
        } else {
            row.append(buffer, offset, offset + length);
        }
        filledCells += isBlank(buffer, offset, length) ? 0 : 1;
        endCell();
    }

    private static boolean isBlank(char[] buffer, int offset, int length) {
        for (int index = offset; index < offset + length; index++) {
            if (!Character.isWhitespace(buffer[index])) {
                return false;
            }
        }
        return true;
    }

    private void endCell() {
        if (cells == cellEnds.length) {
            cellEnds = Arrays.copyOf(cellEnds, 2 * cells);
        }
        cellEnds[cells++] = row.size();
    }

    @Override
    protected @Nullable CsvRows buildRecord() {
        return filledCells == 0 ? null : this;
    }

    @Override
    protected RecordType getRecordType() {
        return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
        return cells;
    }

    @Override
    protected void setComment(char[] buffer, int offset, int length) {}

    @Override
    protected void setEmpty() {}

    @Override
    public void close() throws IOException {
        text.close();
    }
}
