package io.mwjoin.path;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.nifi.record.path.RecordPath;
import org.apache.nifi.record.path.exception.RecordPathException;
import org.jspecify.annotations.Nullable;

/**
 * A RecordPath, split into the fields that it refers to and the expression around them. The fields are read directly,
 * which is fast, finds them under sloppy names, and lets them lie in another join's result.
 *
 * @param references none for a path that cannot be split, whose expression reads the whole record
 * @param expression null for a path that is one reference and no more; otherwise it reads reference n as {@code /rn}
 * @param toDateCalls those that have been taken out of the expression
 * @param filtersElements whether a predicate follows a {@code [*]}
 * @param innerNames the fields that the expression looks for by itself, which are in no reference
 */
public record KeyPath(
        String text,
        List<List<Step>> references,
        @Nullable RecordPath expression,
        List<ToDateCall> toDateCalls,
        boolean filtersElements,
        List<String> innerNames) {
    /** The tokens after which a new path begins. The empty one is the start of the text. */
    private static final Set<String> BEFORE_A_PATH = Set.of("", "(", ",", "[", "=", "!=", "<", "<=", ">", ">=");

    private static final Set<String> AFTER_A_PATH = Set.of("", ",", ")");

    /** A field; {@code each} stands for a following {@code [*]}. */
    public record Step(String name, boolean each) {
        @Override
        public String toString() {
            return "/" + name + (each ? "[*]" : "");
        }
    }

    /**
     * Parses a property's value.
     *
     * @throws IllegalArgumentException if it is no RecordPath
     */
    public static KeyPath parse(String given) {
        String text = given.strip();
        if (text.equals("/") || !text.contains("/")) {
            throw new IllegalArgumentException(PathAdvice.on(text, ""));
        }
        compile(text);
        PathTokens tokens = new PathTokens(text);
        boolean filtersElements = tokens.contains("[", "*", "]", "[");
        List<List<Step>> references = new ArrayList<>();
        List<ToDateCall> calls = new ArrayList<>();
        String rest = ToDateCall.cutOut(needsWholeRecord(tokens) ? text : cutReferencesOut(tokens, references), calls);
        return new KeyPath(
                text,
                references,
                !references.isEmpty() && rest.equals("/r0") ? null : compile(rest),
                calls,
                filtersElements,
                namesBesides(references, tokens));
    }

    private static List<String> namesBesides(List<List<Step>> references, PathTokens tokens) {
        List<String> names = new ArrayList<>(tokens.childNames());
        references.stream().flatMap(List::stream).forEach(step -> names.remove(step.name()));
        return List.copyOf(names);
    }

    private static RecordPath compile(String text) {
        try {
            return RecordPath.compile(text);
        } catch (RecordPathException e) {
            throw new IllegalArgumentException(PathAdvice.on(text, String.valueOf(e.getMessage())), e);
        }
    }

    /**
     * Whether the expression could tell that references were cut out: by climbing above one, by asking for its name, or
     * by reading one relative to another. Below a wildcard, a predicate sees the record's own names.
     */
    private static boolean needsWholeRecord(PathTokens tokens) {
        boolean belowWildcard = tokens.contains("/", "*") || tokens.contains("//");
        // Two dots also make a range, as in [0..2].
        boolean climbs = IntStream.range(0, tokens.size())
                .anyMatch(index ->
                        tokens.matches(index, "..") && !tokens.source(index - 1).matches("-?\\d+"));
        return tokens.contains("..", "/")
                || tokens.contains("..", "//")
                || tokens.contains("anchored", "(")
                || tokens.contains("fieldName", "(", "/")
                || (!belowWildcard && (climbs || tokens.contains("fieldName", "(")));
    }

    private static String cutReferencesOut(PathTokens tokens, List<List<Step>> references) {
        StringJoiner rest = new StringJoiner(" ");
        int brackets = 0;
        int index = 0;
        while (index < tokens.size()) {
            String token = tokens.source(index);
            // Within a predicate, a dot is the value that is being tested. Outside, it is the record.
            boolean relative = brackets == 0 && token.equals(".");
            if ((relative || token.startsWith("/")) && BEFORE_A_PATH.contains(tokens.source(index - 1))) {
                List<Step> steps = new ArrayList<>();
                boolean counted = tokens.source(index - 1).equals("(")
                        && tokens.source(index - 2).equals("count");
                index = readSteps(tokens, relative ? index + 1 : index, counted, steps);
                rest.add("/r" + references.size());
                references.add(List.copyOf(steps));
                if (steps.isEmpty() && !relative) {
                    // The reference is the record itself. A slash that leads on from it, as in //id, belongs to the
                    // expression.
                    if (!AFTER_A_PATH.contains(tokens.source(index + 1))) {
                        rest.add(token);
                    }
                    index++;
                }
            } else {
                brackets += token.equals("[") ? 1 : token.equals("]") ? -1 : 0;
                rest.add(token);
                index++;
            }
        }
        return rest.toString();
    }

    /** Returns the index after the last step. An array that is {@code counted} is read whole, and its {@code [*]} is left to the expression. */
    private static int readSteps(PathTokens tokens, int start, boolean counted, List<Step> steps) {
        int index = start;
        for (String name = tokens.childAt(index); name != null; name = tokens.childAt(index)) {
            boolean each = !counted && tokens.matches(index + 2, "[", "*", "]");
            steps.add(new Step(name, each));
            index += each ? 5 : 2;
        }
        return index;
    }
}
