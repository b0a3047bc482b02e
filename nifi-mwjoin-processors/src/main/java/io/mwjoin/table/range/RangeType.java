package io.mwjoin.table.range;

import io.mwjoin.types.Axis;
import io.mwjoin.types.IpAddress;
import io.mwjoin.types.Position;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * How one or two columns make a range, and which of the ranges that hold a value are taken.
 *
 * @param zone that of a bound which has none, where the other bound has one
 */
public record RangeType(Form form, Axis axis, ZoneId zone) {
    private static final Pattern PREFIX_LENGTH = Pattern.compile("\\d{1,3}");

    public enum Form {
        /** From a moment to before another. A null bound is open. All that hold the value are taken. */
        PERIOD,
        /** The same, with its last moment or all of its last day included. */
        CLOSED_PERIOD,
        /** From a moment on. The latest are taken. */
        SINCE,
        /** As SQL's BETWEEN. The narrowest are taken. */
        BETWEEN,
        /** In CIDR notation. The narrowest are taken. */
        NETWORK,
        /** All text that starts so. The longest are taken. */
        PREFIX;

        /** Whether it says when a row is valid. */
        public boolean isValidity() {
            return this != BETWEEN && this != NETWORK && this != PREFIX;
        }
    }

    public record Range(Position start, Position end) {}

    /** The range of a row with these values in its one or two columns, or null if they make none. */
    public @Nullable Range of(@Nullable Object first, @Nullable Object second) {
        return switch (form) {
            case PERIOD -> withOpenEnds(first, second);
            case SINCE -> withOpenEnds(first, null);
            case CLOSED_PERIOD ->
                withOpenEnds(first, second instanceof LocalDate day ? day.atTime(LocalTime.MAX) : second);

            case BETWEEN -> first == null || second == null ? null : withOpenEnds(first, second);
            case NETWORK -> first instanceof String text ? network(text.strip()) : null;
            case PREFIX -> first == null ? null : prefix(Axis.bytesOf(first.toString()));
        };
    }

    /** A null bound is open. */
    public @Nullable Range withOpenEnds(@Nullable Object first, @Nullable Object last) {
        Position start = first == null ? Position.BEFORE_ALL : axis.ofBound(first, zone);
        Position end = last == null ? Position.AFTER_ALL : axis.ofBound(last, zone);
        return start == null || end == null ? null : new Range(start, end);
    }

    private static @Nullable Range network(String text) {
        IpAddress address = IpAddress.asWritten(StringUtils.substringBefore(text, '/'));
        if (address == null) {
            return null;
        }
        String length = text.contains("/") ? StringUtils.substringAfter(text, '/') : Integer.toString(address.bits());
        if (!PREFIX_LENGTH.matcher(length).matches() || Integer.parseInt(length) > address.bits()) {
            return null;
        }
        int bits = Integer.parseInt(length);
        IpAddress first = address.endOfNetwork(bits, false);
        IpAddress last = address.endOfNetwork(bits, true);
        // A network within ::ffff:0:0/96 is one of IPv4.
        return first.unmapped().isV4()
                ? new Range(Axis.ofAddress(first.unmapped()), Axis.ofAddress(last.unmapped()))
                : new Range(Axis.ofAddress(first), Axis.ofAddress(last));
    }

    private static Range prefix(String bytes) {
        return new Range(Position.ofBytes(bytes), Position.ofBytes(bytes + Position.AFTER_ANY_TEXT));
    }

    /** Whether a range reaches a value, given the comparison of its end with that value. */
    boolean reaches(int endToValue) {
        return endToValue > 0 || (endToValue == 0 && form != Form.PERIOD);
    }

    boolean prefersNarrowest() {
        return form == Form.BETWEEN || form == Form.NETWORK;
    }

    /** Among prefixes of one text, the longest sorts last. */
    boolean prefersLatestStart() {
        return form == Form.SINCE || form == Form.PREFIX;
    }
}
