package io.mwjoin.table.fetch;

/**
 * What queries on one table have cost lately: a round trip, plus a price for each listed key or each row of a page.
 * Guarded by its fetch queue's lock.
 */
final class FetchCosts {
    /** The estimate until a page has been timed. On MySQL, a row of a range costs about a sixth of a listed key. */
    private static final double ROWS_PER_KEY_COST = 6;

    private static final double MEMORY = 0.8;
    /** Lets the fastest round trip be forgotten when the network slows down for good. */
    private static final double ROUND_TRIP_DRIFT = 1.02;

    /** A page is slow if it takes this many times as long as a full list. */
    private static final int SLOW_PAGE = 4;
    /** After a slow or failed page, only lists are used for this many times its duration. So such pages take a twentieth of the time at most. */
    private static final int PAGE_PENALTY = 20;

    private final RecentMean keyNanos = new RecentMean();
    private final RecentMean rowNanos = new RecentMean();
    private final RecentMean keysPerRow = new RecentMean();
    private double fastestNanos = Double.MAX_VALUE;
    /** The time that has to go into lists before another page is tried. */
    private double pageDebtNanos;

    void listFetched(int keys, long nanos) {
        pageDebtNanos = Math.max(0, pageDebtNanos - nanos);
        if (keys > 0) {
            keyNanos.add(beyondRoundTrip(nanos), keys);
        }
    }

    void pageFailed(long nanos) {
        pageDebtNanos += PAGE_PENALTY * (double) Math.max(1, nanos);
    }

    boolean pagesAreSuspended() {
        return pageDebtNanos > 0;
    }

    /** Notes a page whose rows covered {@code span} key values. */
    void pageFetched(int rows, double span, long nanos, int fullList) {
        if (nanos > SLOW_PAGE * (roundTripNanos() + fullList * keyNanos.orElse(Double.POSITIVE_INFINITY))) {
            pageFailed(nanos);
        }
        double variable = beyondRoundTrip(nanos);
        if (rows > 0) {
            rowNanos.add(variable, rows);
            keysPerRow.add(span, rows);
        }
    }

    private double beyondRoundTrip(long nanos) {
        fastestNanos = Math.min(fastestNanos * ROUND_TRIP_DRIFT, (double) nanos);
        return Math.max(1, nanos - roundTripNanos());
    }

    /** Even the fastest query did some work, so only half of it is put down to the round trip. */
    private double roundTripNanos() {
        return fastestNanos == Double.MAX_VALUE ? 0 : fastestNanos / 2;
    }

    /** How many key values a page of this many rows is expected to cover. */
    double span(int rows) {
        return rows * keysPerRow.orElse(1);
    }

    /** Whether a page over {@code span} key values settles its keys at a lower price each than a list does. */
    boolean pageIsCheaper(int pageKeys, double span, int listKeys) {
        double perKey = keyNanos.orElse(ROWS_PER_KEY_COST);
        double perRow = rowNanos.orElse(perKey / ROWS_PER_KEY_COST);
        double page = roundTripNanos() + perRow * Math.max(pageKeys, span / keysPerRow.orElse(1));
        double list = roundTripNanos() + perKey * listKeys;
        return page / pageKeys < list / listKeys;
    }

    private static final class RecentMean {
        private double total;
        private double count;

        void add(double amount, int units) {
            total = total * MEMORY + amount;
            count = count * MEMORY + units;
        }

        double orElse(double prior) {
            return count == 0 ? prior : total / count;
        }
    }
}
