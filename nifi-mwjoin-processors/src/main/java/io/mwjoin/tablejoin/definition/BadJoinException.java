package io.mwjoin.tablejoin.definition;

import io.mwjoin.record.ConfigurationException;

/** One join cannot work as it is configured. Validation shows the join and the problem separately. */
public final class BadJoinException extends ConfigurationException {
    private final String join;
    private final String problem;

    public BadJoinException(String join, String problem) {
        super("Join '" + join + "': " + problem);
        this.join = join;
        this.problem = problem;
    }

    public String join() {
        return join;
    }

    public String problem() {
        return problem;
    }
}
