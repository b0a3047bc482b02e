package io.mwjoin.testbed.workload;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;

/** A master table with ids from 1 to {@code size}. Each row has 120 bytes, and follows from its id. */
public record PaperTable(String name, int size) {
    public static final List<String> COLUMNS = List.of("id", "name", "address", "city", "balance");

    private static final int ROWS_PER_INSERT = 1000;

    public String keyField() {
        return name + "_id";
    }

    /** In the order of {@link #COLUMNS}: 4, 36, 48, 24 and 8 bytes. */
    public List<Object> row(int id) {
        long mixed = (id + (long) name.hashCode()) * 0x9E3779B97F4A7C15L;
        return List.of(
                id,
                text(name + " " + id, mixed, 36),
                text("street", mixed * 31, 48),
                text("city", mixed * 37, 24),
                mixed >>> 24);
    }

    private static String text(String start, long filler, int length) {
        StringBuilder text = new StringBuilder(start).append(' ');
        for (int shift = 0; text.length() < length; shift += 5) {
            text.append((char) ('A' + (Long.rotateRight(filler, shift) & 0xFF) % 26));
        }
        return text.toString();
    }

    public void create(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(
                    "CREATE TABLE %s (id INT PRIMARY KEY, name VARCHAR(36), address VARCHAR(48), city VARCHAR(24), balance BIGINT)"
                            .formatted(name));
        }
        for (int first = 1; first <= size; first += ROWS_PER_INSERT) {
            int rows = Math.min(ROWS_PER_INSERT, size - first + 1);
            String sql = "INSERT INTO " + name + " VALUES "
                    + String.join(", ", Collections.nCopies(rows, "(?, ?, ?, ?, ?)"));
            try (PreparedStatement insert = connection.prepareStatement(sql)) {
                int index = 1;
                for (int id = first; id < first + rows; id++) {
                    for (Object value : row(id)) {
                        insert.setObject(index++, value);
                    }
                }
                insert.executeUpdate();
            }
        }
    }
}
