package io.mwjoin.window;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Times are in microseconds.
 *
 * @param counted whether a span is a number of records, and not a time
 * @param tolerance how far the last parts of two keys may lie apart; null for equal keys
 * @param sheds whether a shortage costs records, and not time
 * @param probesPerSecond the limit where it sheds; 0 for none
 */
public record WindowSettings(
        boolean counted,
        OfSide left,
        OfSide right,
        @Nullable BigDecimal tolerance,
        long lateness,
        long idleTimeout,
        long memoryBytes,
        boolean sheds,
        long probesPerSecond) {
    public record OfSide(long span, Structure structure) {}

    OfSide of(Side side) {
        return side == Side.LEFT ? left : right;
    }
}
