package io.mwjoin.tablejoin.verify;

import io.mwjoin.format.settings.FormatSettings;
import io.mwjoin.nifi.ProcessorEnvironment;
import io.mwjoin.nifi.VerificationSteps;
import io.mwjoin.source.TableRequest;
import io.mwjoin.table.Connector;
import io.mwjoin.table.TableSchema;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.tablejoin.config.Connectors;
import io.mwjoin.tablejoin.config.TableJoinConfiguration;
import io.mwjoin.tablejoin.config.Tenant;
import io.mwjoin.tablejoin.config.TenantTable;
import io.mwjoin.tablejoin.definition.BadJoinException;
import io.mwjoin.tablejoin.definition.Destination;
import io.mwjoin.tablejoin.plan.ResultColumns;
import io.mwjoin.types.ValueType;
import io.mwjoin.value.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.apache.nifi.logging.ComponentLog;

/** What the Verify button checks. */
public final class JoinVerifier {
    private final VerificationSteps steps = new VerificationSteps();
    private final Connectors connectors;

    private JoinVerifier(Connectors connectors) {
        this.connectors = connectors;
    }

    /** The steps of one join. */
    private record JoinSteps(String join, VerificationSteps steps) implements Connector.Checks {
        @Override
        public void passed(String step, String explanation) {
            steps.add(join + ": " + step, Outcome.SUCCESSFUL, explanation);
        }

        @Override
        public void failed(String step, String explanation) {
            steps.add(join + ": " + step, Outcome.FAILED, explanation);
        }

        @Override
        public void skipped(String step, String explanation) {
            steps.add(join + ": " + step, Outcome.SKIPPED, explanation);
        }
    }

    public static List<ConfigVerificationResult> verify(
            TableJoinConfiguration configuration, Map<String, String> attributes, ProcessorEnvironment environment) {
        ComponentLog log = environment.log();
        JoinVerifier verifier =
                new JoinVerifier(new Connectors(configuration, environment.time(), environment.threads(), log));
        List<TableSchema> tables = new ArrayList<>();
        for (TableJoinConfiguration.Join join : configuration.joins()) {
            verifier.verify(configuration, join, attributes).ifPresent(tables::add);
        }
        if (tables.size() == configuration.joins().size()) {
            verifier.verifyResults(configuration, tables);
        }
        configuration
                .format()
                .inferenceWarning(log)
                .ifPresent(warning -> verifier.steps.add("Record Reader: schema", Outcome.SUCCESSFUL, warning));
        return verifier.steps.results();
    }

    private Optional<TableSchema> verify(
            TableJoinConfiguration configuration, TableJoinConfiguration.Join join, Map<String, String> attributes) {
        JoinSteps checks = new JoinSteps(join.definition().name(), steps);
        String step = "connection, table, columns, filter and key types";
        TenantTable wanted;
        try {
            wanted = TenantTable.of(join, Tenant.of(List.of(join), configuration.expressions(), attributes));
        } catch (TableException e) {
            checks.skipped(
                    step,
                    "Its table depends on %s. Give Verify the attributes of one tenant."
                            .formatted(String.join(" and ", join.tenantExpressions())));
            return Optional.empty();
        }
        try (Connector connector = connectors.of(join, wanted, reportedAsSteps -> {})) {
            TableSchema table = connector.describe();
            boolean addsColumns = !join.definition().into().equals(Destination.NOWHERE);
            String keys = Stream.concat(table.keys().stream(), table.bounds())
                    .map(key -> key.name() + " (" + key.type().name() + ")")
                    .collect(Collectors.joining(", "));
            checks.passed(
                    step,
                    wanted.request().source() instanceof TableRequest.Service
                            ? "Joins %s on %s.".formatted(table.name(), keys)
                            : "Joins %s on %s, and adds %d of its columns."
                                    .formatted(
                                            table.name(),
                                            keys,
                                            addsColumns ? table.results().size() : 0));
            connector.verify(table, checks);
            if (addsColumns) {
                onLoadingTimes(configuration, table).ifPresent(advice -> checks.passed("loading times", advice));
            }
            return Optional.of(table);
        } catch (TableException e) {
            checks.failed(step, String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    /** What PutDatabaseRecord needs to load the table's timestamps, where that depends on the database that it loads. */
    private static Optional<String> onLoadingTimes(TableJoinConfiguration configuration, TableSchema table) {
        List<String> times = table.results().stream()
                .map(TableSchema.ResultColumn::column)
                .filter(column -> column.kind() == ValueType.TIMESTAMP || column.kind() == ValueType.INSTANT)
                .map(Column::name)
                .toList();
        if (times.isEmpty()
                || (configuration.nativeTimes() && configuration.format() instanceof FormatSettings.Records)) {
            return Optional.empty();
        }
        String anyDatabase = "set a Record Reader and a JSON or Avro Record Writer here, and Time Values to Native.";
        return Optional.of(
                configuration.nativeTimes()
                        ? "Without a Record Writer, the times in %s are text in JSON and CSV. In Avro they have logical types, which NiFi's AvroReader does not all know. To load them with PutDatabaseRecord, set Time Values to Text, or %s"
                                .formatted(Names.list(times), anyDatabase)
                        : "The times in %s are written as exact text, which PutDatabaseRecord loads into MySQL as it is. For PostgreSQL, add stringtype=unspecified to the URL of the pool that loads. For any other database, %s"
                                .formatted(Names.list(times), anyDatabase));
    }

    private void verifyResults(TableJoinConfiguration configuration, List<TableSchema> tables) {
        String step = "Defaults, and keys that come from other joins";
        try {
            ResultColumns.ofAll(configuration.graph(), tables);
            steps.add(step, Outcome.SUCCESSFUL, "Each names a column that is fetched.");
        } catch (BadJoinException e) {
            steps.add(step, Outcome.FAILED, String.valueOf(e.getMessage()));
        }
    }
}
