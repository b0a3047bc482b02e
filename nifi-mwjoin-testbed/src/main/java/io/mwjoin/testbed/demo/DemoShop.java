package io.mwjoin.testbed.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.mwjoin.testbed.database.JdbcAddress;
import io.mwjoin.testbed.nifi.NifiClient;
import io.mwjoin.testbed.workload.ZipfKeys;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Many more rows for the star join's tables, its sales, and what H2's own join makes of them. */
final class DemoShop {
    static final int SALES = 200_000;
    static final int SALES_PER_FILE = 5_000;
    static final int CUSTOMERS = 100_000;
    static final int PRODUCTS = 20_000;
    static final int STORES = 200;

    private static final int SALES_PER_UNKNOWN_CUSTOMER = 1000;

    private final List<Map<String, Object>> sales = new ArrayList<>();
    private final List<String> joined = new ArrayList<>();

    DemoShop(JdbcAddress database) throws SQLException {
        database.execute("""
                    INSERT INTO customer SELECT n, 'Customer ' || n, ARRAY['Oslo', 'Rome', 'Lima', 'Pune', 'Kobe'][MOD(n, 5) + 1]
                      FROM SYSTEM_RANGE(3, %d) r(n);
                    INSERT INTO product SELECT n, 'Product ' || n, MOD(n * 37, 9000) / 100.0 + 1 FROM SYSTEM_RANGE(3, %d) r(n);
                    INSERT INTO store SELECT 'S' || n, ARRAY['North', 'South', 'East', 'West'][MOD(n, 4) + 1]
                      FROM SYSTEM_RANGE(3, %d) r(n)""".formatted(CUSTOMERS, PRODUCTS, STORES));
        generateSales();
        joinInTheDatabase(database);
    }

    private void generateSales() {
        ZipfKeys customers = new ZipfKeys(CUSTOMERS, 1, ZipfKeys.Placement.SCATTERED, 1);
        ZipfKeys products = new ZipfKeys(PRODUCTS, 1, ZipfKeys.Placement.CLUSTERED, 2);
        ZipfKeys stores = new ZipfKeys(STORES + 1, 1, ZipfKeys.Placement.CLUSTERED, 3);
        for (int id = 1; id <= SALES; id++) {
            Map<String, Object> sale = new LinkedHashMap<>();
            sale.put("sale_id", id);
            sale.put("customer_id", id % SALES_PER_UNKNOWN_CUSTOMER == 0 ? -id : customers.getAsInt());
            sale.put("product_id", products.getAsInt());
            sale.put("store_code", "S" + stores.getAsInt());
            sales.add(sale);
        }
    }

    private void joinInTheDatabase(JdbcAddress database) throws SQLException {
        try (Connection connection = database.connect();
                PreparedStatement join = connection.prepareStatement("""
                SELECT sale_id, name, city, title, price, region
                FROM UNNEST(CAST(? AS INT ARRAY), CAST(? AS INT ARRAY), CAST(? AS INT ARRAY), CAST(? AS VARCHAR ARRAY))
                  s(sale_id, customer_id, product_id, store_code)
                JOIN customer c ON c.id = customer_id JOIN product p ON p.id = product_id LEFT JOIN store ON code = store_code
                ORDER BY sale_id""")) {
            for (int first = 0; first < SALES; first += SALES_PER_FILE) {
                List<Map<String, Object>> part = sales.subList(first, first + SALES_PER_FILE);
                int index = 1;
                for (String field : part.getFirst().keySet()) {
                    join.setObject(
                            index++, part.stream().map(sale -> sale.get(field)).toArray());
                }
                try (ResultSet row = join.executeQuery()) {
                    while (row.next()) {
                        joined.add(line(
                                row.getInt(1),
                                row.getString(2),
                                row.getString(3),
                                row.getString(4),
                                row.getDouble(5),
                                row.getString(6)));
                    }
                }
            }
        }
    }

    private static String line(@Nullable Object... values) {
        return Arrays.toString(values);
    }

    String salesFile(int number) {
        return NifiClient.JSON
                .valueToTree(sales.subList(number * SALES_PER_FILE, (number + 1) * SALES_PER_FILE))
                .toString();
    }

    /** Throws unless the enriched sales equal H2's join, and all the others are unmatched. */
    void check(List<JsonNode> enriched, List<JsonNode> unmatched) throws IOException {
        List<String> lines = enriched.stream()
                .map(sale -> line(
                        sale.path("sale_id").asInt(),
                        sale.at("/customer/name").textValue(),
                        sale.at("/customer/city").textValue(),
                        sale.at("/product/title").textValue(),
                        sale.at("/product/price").asDouble(),
                        sale.at("/store/region").textValue()))
                .toList();
        long distinct = Stream.concat(enriched.stream(), unmatched.stream())
                .map(sale -> sale.path("sale_id"))
                .distinct()
                .count();
        if (!lines.equals(joined) || distinct != SALES || enriched.size() + unmatched.size() != SALES) {
            throw new IOException(
                    "The output differs from the database's own join: %d enriched and %d unmatched, where it has %d of %d"
                            .formatted(enriched.size(), unmatched.size(), joined.size(), SALES));
        }
    }
}
