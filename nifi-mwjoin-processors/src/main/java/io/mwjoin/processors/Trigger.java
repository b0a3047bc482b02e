package io.mwjoin.processors;

import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessSession;

/** What the parts of one trigger work with. */
record Trigger(ProcessSession session, JoinRuntime runtime, Patience patience, Bulletins bulletins, ComponentLog log) {

    JoinConfiguration configuration() {
        return runtime.configuration;
    }
}
