package io.mwjoin.windowjoin.flow;

import io.mwjoin.format.settings.FormatSettings;
import io.mwjoin.nifi.VerificationSteps;
import io.mwjoin.record.Schemas;
import io.mwjoin.types.Notation;
import io.mwjoin.windowjoin.config.WindowJoinConfiguration;
import io.mwjoin.windowjoin.config.WindowJoinRoutes;
import io.mwjoin.windowjoin.engine.WindowJoinSettings;
import io.mwjoin.windowjoin.entry.Side;
import io.mwjoin.windowjoin.output.TimeIncidents;
import io.mwjoin.windowjoin.plan.KeyAndTimeReader;
import io.mwjoin.windowjoin.plan.OperandReader;
import io.mwjoin.windowjoin.plan.Partitioner;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.record.RecordSchema;

/** What the Verify button checks. It sees no records, so it can check paths only against a schema that a reader knows beforehand. */
public final class WindowJoinVerifier {
    private final WindowJoinConfiguration configuration;
    private final VerificationSteps steps = new VerificationSteps();

    private WindowJoinVerifier(WindowJoinConfiguration configuration) {
        this.configuration = configuration;
    }

    public static List<ConfigVerificationResult> verify(
            ProcessContext context, boolean onCluster, Map<String, String> attributes, ComponentLog log) {
        WindowJoinVerifier verifier = new WindowJoinVerifier(WindowJoinConfiguration.of(context, onCluster));
        for (Side side : Side.values()) {
            verifier.verifyPaths(side, attributes, log);
        }
        verifier.verifyInference(log);
        verifier.verifyTimes();
        if (!verifier.configuration.isBatch() || verifier.configuration.partitioner() != null) {
            verifier.verifyLoop(context);
        }
        if (onCluster) {
            verifier.describeRouting();
        }
        return verifier.steps.results();
    }

    private void verifyPaths(Side side, Map<String, String> attributes, ComponentLog log) {
        String step = configuration.names().of(side) + ": key, time and condition";
        WindowJoinConfiguration.Input input = configuration.input(side);
        RecordSchema schema = input.format() instanceof FormatSettings.Records records
                ? knownSchema(records.readers(), attributes, log)
                : Schemas.EMPTY;
        if (schema.getFieldCount() == 0) {
            steps.add(
                    step,
                    Outcome.SUCCESSFUL,
                    "The paths are valid. The fields are known only from the content, so a wrong name shows when records come.");

            return;
        }
        String problems = Stream.concat(
                        new KeyAndTimeReader(input.paths(), schema, Notation.plain(configuration.zone()))
                                .warnings().values().stream(),
                        new OperandReader(configuration.names().of(side), input.operands(), schema)
                                .warnings().values().stream())
                .collect(Collectors.joining(" "));
        steps.add(
                step,
                problems.isEmpty() ? Outcome.SUCCESSFUL : Outcome.FAILED,
                problems.isEmpty() ? "The reader's schema has every field that the paths name." : problems);
    }

    private static RecordSchema knownSchema(
            RecordReaderFactory readers, Map<String, String> attributes, ComponentLog log) {
        try (RecordReader reader = readers.createRecordReader(attributes, InputStream.nullInputStream(), 0, log)) {
            return reader.getSchema();
        } catch (IOException | MalformedRecordException | SchemaNotFoundException | RuntimeException e) {
            return Schemas.EMPTY;
        }
    }

    private void verifyInference(ComponentLog log) {
        Stream.of(Side.values())
                .flatMap(side -> configuration.input(side).format().inferenceWarning(log).stream())
                .findFirst()
                .ifPresent(warning -> steps.add("Record Reader: schema", Outcome.SUCCESSFUL, warning));
    }

    private void verifyTimes() {
        WindowJoinSettings settings = configuration.engineSettings();
        if (!settings.countBased()) {
            steps.add(
                    "Times",
                    Outcome.SUCCESSFUL,
                    "Records pair where the time of /%s lies between %s and %s that of /%s."
                            .formatted(
                                    configuration.names().right(),
                                    offset(-settings.right().span()),
                                    offset(settings.left().span()),
                                    configuration.names().left()));
        }
    }

    private static String offset(long micros) {
        return TimeIncidents.period(Math.abs(micros)) + (micros < 0 ? " before" : " after");
    }

    /** NiFi does not tell a processor how its connections are balanced, so the step can only say what is needed. */
    private void describeRouting() {
        Partitioner partitioner = configuration.partitioner();
        steps.add(
                "Cluster: load balancing",
                Outcome.SKIPPED,
                partitioner == null
                        ? "Cluster Routing is None, so records pair only if they arrive on the same node, and the window connection must not be balanced. Unless both sides are partitioned by key already, set it to By key."
                        : "Check this by hand, because NiFi does not say how a connection is balanced. "
                                + WindowJoinRoutes.BALANCE_THE_LOOP + " Records wait until it is set."
                                + (partitioner.count() == 1 && !configuration.isBatch()
                                        ? " One node does all the joining, because the windows are counted or no part of the key has to be equal."
                                        : ""));
    }

    private void verifyLoop(ProcessContext context) {
        boolean connected =
                !context.isAutoTerminated(WindowJoinRoutes.WINDOW) && context.hasConnection(WindowJoinRoutes.WINDOW);
        steps.add(
                "The window loop",
                connected ? Outcome.SUCCESSFUL : Outcome.FAILED,
                connected
                        ? "The relationship window is connected. NiFi does not say where to, so check that it leads straight back to this processor."
                        : "The relationship window is not connected, so a stop would lose the records in the windows. Connect it back to this processor.");
    }
}
