package io.mwjoin.windowjoin.trigger;

import io.mwjoin.format.Content;
import io.mwjoin.format.ContentFormat;
import io.mwjoin.format.ContentSource;
import io.mwjoin.format.OutputFactory;
import io.mwjoin.format.RecordInput;
import io.mwjoin.nifi.Bulletins;
import io.mwjoin.nifi.ProcessorEnvironment;
import io.mwjoin.nifi.Routing;
import io.mwjoin.nifi.StopSignal;
import io.mwjoin.windowjoin.config.WindowJoinConfiguration;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.state.JoinState;
import java.util.Map;
import java.util.Objects;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;

/** What the parts of one trigger share. */
public record WindowJoinTrigger(
        ProcessSessionFactory sessions,
        ProcessSession session,
        Loop loop,
        WindowJoinConfiguration configuration,
        Map<Side, ContentFormat> formats,
        OutputFactory outputs,
        JoinState state,
        StopSignal stopSignal,
        ProcessorEnvironment environment) {
    public Bulletins bulletins() {
        return environment.bulletins();
    }

    public ComponentLog log() {
        return environment.log();
    }

    public long nanoTime() {
        return environment.time().nanoTime();
    }

    /** The sides differ only in their Record Reader, so either's format can write. */
    public ContentFormat format() {
        return Objects.requireNonNull(formats.get(Side.LEFT));
    }

    public RecordInput<Content> read(FlowFile flowFile, Side side) {
        return new RecordInput<>(
                new ContentSource(session, flowFile, Map.of()),
                source -> Objects.requireNonNull(formats.get(side))
                        .open(source, configuration.input(side).fields()),
                log());
    }

    public void fail(FlowFile flowFile, String error) {
        // If the FlowFile is sent again, it has to take a new place in the queue.
        FlowFile failed = flowFile.getAttribute(WindowJoinRoutes.FLUSH_POSITION) == null
                ? flowFile
                : session.removeAttribute(flowFile, WindowJoinRoutes.FLUSH_POSITION);
        Routing.fail(session, failed, error, WindowJoinRoutes.FAILURE, log());
    }
}
