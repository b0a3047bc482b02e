package io.mwjoin.tablejoin.definition;

import io.mwjoin.path.KeyPath;
import io.mwjoin.value.Expressions;

/** Where the value comes from that a join compares with a column. */
public sealed interface ValueSource {
    /** As the user wrote it. */
    String text();

    record Path(KeyPath path) implements ValueSource {
        @Override
        public String text() {
            return path.text();
        }
    }

    record Constant(String text, String value) implements ValueSource {}

    /** Expression Language, which is evaluated once for each FlowFile. */
    record Attribute(String text) implements ValueSource {}

    /**
     * Parses a property's value.
     *
     * @throws IllegalArgumentException if it is none of the three
     */
    static ValueSource parse(String given) {
        String text = given.strip();
        if (text.startsWith(Expressions.START)) {
            if (Expressions.endOf(text, 0) != text.length()) {
                throw new IllegalArgumentException(
                        "an attribute has to be the whole value, as in ${tenant}. To add to it, use a function such as append");
            }
            return new Attribute(text);
        }
        if (text.startsWith("'")) {
            String quoted = text.substring(1, Math.max(1, text.length() - 1));
            if (text.length() < 2
                    || !text.endsWith("'")
                    || quoted.replace("''", "").contains("'")) {
                throw new IllegalArgumentException(
                        "a constant stands in single quotes, as in 'EUR'. To put a quote inside, double it");
            }
            return new Constant(text, quoted.replace("''", "'"));
        }
        try {
            return new Path(KeyPath.parse(text));
        } catch (IllegalArgumentException e) {
            throw text.contains("/")
                    ? e
                    : new IllegalArgumentException(e.getMessage() + ". A constant stands in single quotes", e);
        }
    }
}
