package io.mwjoin.harness;

import java.util.List;
import java.util.regex.Pattern;

public final class Markdown {
    private static final Pattern BLOCK = Pattern.compile("^```(\\w+)\\n(.*?)^```$", Pattern.MULTILINE | Pattern.DOTALL);

    private Markdown() {}

    /** The fenced blocks of one language. */
    public static List<String> blocks(String text, String language) {
        return BLOCK.matcher(text)
                .results()
                .filter(block -> block.group(1).equals(language))
                .map(block -> block.group(2))
                .toList();
    }
}
