package io.mwjoin.processors;

import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessSession;

/** What the parts of one trigger of {@link WindowedStreamJoin} work with. */
record WindowTrigger(
        ProcessSession session,
        WindowConfiguration configuration,
        Windows windows,
        Patience patience,
        Bulletins bulletins,
        ComponentLog log) {
    void fail(FlowFile flowFile, String error) {
        log.error("{} goes to failure. {}", flowFile, error);
        session.transfer(session.putAttribute(flowFile, Routes.ERROR, error), WindowRoutes.FAILURE);
    }
}
