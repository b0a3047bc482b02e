package io.mwjoin.windowjoin.trigger;

/** The state of the {@code window} connection. While it is full, NiFi hides all input. */
public enum Loop {
    OPEN,
    FULL,
    TERMINATED
}
