package io.mwjoin.value;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the name that somebody meant, or the nearest one to suggest. */
public final class Names {
    private static final int MAX_LISTED = 20;
    private static final int CHARACTERS_PER_SLIP = 3;
    private static final int MIN_LENGTH_FOR_A_SLIP = 5;
    private static final int MAX_QUOTED_LENGTH = 100;
    private static final int MAX_MESSAGE_LENGTH = 3_000;

    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private static final Pattern NOT_IN_A_WORD = Pattern.compile("[^\\p{L}\\p{M}\\p{Nd}_]");

    /** Avro looks at one char at a time, and so knows no letter that takes two. */
    private static final Pattern NOT_IN_AVRO = Pattern.compile("[^\\p{L}\\p{Nd}_]|[\\x{10000}-\\x{10FFFF}]");

    private Names() {}

    /** The exact name, or else the only one that differs just in case, surrounding spaces or a byte-order mark. */
    public static Optional<String> find(String wanted, Collection<String> names) {
        if (names.contains(wanted)) {
            return Optional.of(wanted);
        }
        String folded = fold(wanted);
        List<String> alike =
                names.stream().filter(name -> fold(name).equals(folded)).toList();
        return alike.size() == 1 ? Optional.of(alike.getFirst()) : Optional.empty();
    }

    /** Whether {@link #find} would take the one name for the other. */
    public static boolean areAlike(String one, String other) {
        return one.equals(other) || fold(one).equals(fold(other));
    }

    /** Java's Avro, and so NiFi's, allows only letters, digits and underscores, and no digit first. NiFi writes null for a nested field of any other name. */
    public static List<String> forAvro(List<String> distinctNames) {
        return plain(distinctNames, NOT_IN_AVRO, Set.of());
    }

    /** As for Avro, but with the accents and vowel signs that are characters of their own. The {@code exact} names stay as they are. */
    public static List<String> forText(List<String> distinctNames, Set<String> exact) {
        return plain(distinctNames, NOT_IN_A_WORD, exact);
    }

    private static List<String> plain(List<String> distinctNames, Pattern unwanted, Set<String> exact) {
        Set<String> taken = new HashSet<>(distinctNames);
        List<String> names = new ArrayList<>();
        for (String name : distinctNames) {
            String legal = exact.contains(name)
                    ? name
                    : unwanted.matcher(name).replaceAll("_").replaceFirst("^(?=\\p{Nd}|$)", "_");
            String free = legal;
            for (int number = 2; !legal.equals(name) && !taken.add(free); number++) {
                free = legal + "_" + number;
            }
            names.add(free);
        }
        return names;
    }

    /** A sentence that suggests a name if one is close, and otherwise lists them, to end an error message with. */
    public static String suggest(String wanted, Collection<String> names) {
        return suggestion(nearest(wanted, names), names);
    }

    private static String suggestion(Optional<String> nearest, Collection<String> names) {
        return nearest.map(name -> "The nearest name is " + quote(name) + ".")
                .orElse(
                        names.isEmpty()
                                ? "There are none to choose from."
                                : "The valid names are " + list(new LinkedHashSet<>(names)) + ".");
    }

    /** The nearest name, if a slip of the fingers or a missing word could explain the difference. */
    public static Optional<String> nearest(String wanted, Collection<String> names) {
        String folded = fold(wanted);
        return names.stream()
                .filter(name -> areClose(folded, fold(name)))
                .min(Comparator.comparingInt(name -> distance(folded, fold(name))));
    }

    /**
     * Whether a name can hardly stand for any other field than {@code real}: it differs in case and punctuation, and at most by one
     * letter that is missing, surplus or swapped with its neighbour. Another letter or digit often makes another field's name.
     */
    public static boolean isSlipFor(String name, String real) {
        String one = NOT_IN_A_WORD.matcher(fold(name)).replaceAll("").replace("_", "");
        String other = NOT_IN_A_WORD.matcher(fold(real)).replaceAll("").replace("_", "");
        int at = StringUtils.indexOfDifference(one, other);
        if (at < 0 || Math.min(one.length(), other.length()) < MIN_LENGTH_FOR_A_SLIP) {
            return at < 0;
        }
        String longer = one.length() >= other.length() ? one : other;
        String shorter = one.length() >= other.length() ? other : one;
        String start = longer.substring(0, at);
        boolean swapped = at + 1 < longer.length()
                && shorter.equals(start + longer.charAt(at + 1) + longer.charAt(at) + longer.substring(at + 2));
        return Character.isLetter(longer.charAt(at)) && (swapped || shorter.equals(start + longer.substring(at + 1)));
    }

    /** As {@link #suggest}, for a name that decides which rows are joined. It suggests one only for a {@linkplain #isSlipFor slip}. */
    public static String suggestKey(String wanted, Collection<String> names) {
        List<String> slips =
                names.stream().filter(name -> isSlipFor(wanted, name)).toList();
        return suggestion(slips.size() == 1 ? Optional.of(slips.getFirst()) : Optional.empty(), names);
    }

    private static boolean areClose(String wanted, String name) {
        return distance(wanted, name) <= Math.max(wanted.length(), name.length()) / CHARACTERS_PER_SLIP
                || Arrays.equals(
                        wanted.chars().sorted().toArray(), name.chars().sorted().toArray())
                || name.startsWith(wanted + ".")
                || name.startsWith(wanted + "_");
    }

    private static int distance(String one, String other) {
        return LevenshteinDistance.getDefaultInstance().apply(one, other);
    }

    /** As in "1 row" and "2 rows". {@code number} may be abbreviated. */
    public static String counted(Object number, String noun) {
        return number + " " + noun + (number.toString().equals("1") ? "" : "s");
    }

    public static String list(Collection<String> names) {
        String listed = names.stream().limit(MAX_LISTED).map(Names::quote).collect(Collectors.joining(", "));
        return names.size() > MAX_LISTED ? listed + " and " + (names.size() - MAX_LISTED) + " more" : listed;
    }

    /** The text in quotes, on one line, and cut to a length that suits a bulletin. */
    public static String quote(String text) {
        return "'" + oneLine(text.length() > MAX_QUOTED_LENGTH ? text.substring(0, MAX_QUOTED_LENGTH) + "..." : text)
                + "'";
    }

    /** A message for the log, which may quote a driver's or a reader's text of any length. It keeps its end, where the remedy is. */
    public static String message(String text) {
        return oneLine(shortened(text));
    }

    public static String shortened(String message) {
        return StringUtils.abbreviateMiddle(message, " ... ", MAX_MESSAGE_LENGTH);
    }

    /** Escapes line breaks and other control characters, so that no value can start a line of the log or steer a terminal. */
    public static String oneLine(String text) {
        return CONTROL.matcher(text)
                .replaceAll(control -> Matcher.quoteReplacement(
                        switch (control.group()) {
                            case "\n" -> "\\n";
                            case "\r" -> "\\r";
                            case "\t" -> "\\t";
                            default -> "\\u%04x".formatted((int) control.group().charAt(0));
                        }));
    }

    private static String fold(String name) {
        // The second form is a UTF-8 mark that was read as Latin-1.
        String unmarked = name.replace("\uFEFF", "").replace("\u00EF\u00BB\u00BF", "");
        String bare = unmarked.replace('\u00A0', ' ').strip();
        // A mark in front of a quoted CSV header keeps the parser from seeing the quotes.
        if (!unmarked.equals(name) && bare.length() > 1 && bare.startsWith("\"") && bare.endsWith("\"")) {
            bare = bare.substring(1, bare.length() - 1).strip();
        }
        return bare.toLowerCase(Locale.ROOT);
    }
}
