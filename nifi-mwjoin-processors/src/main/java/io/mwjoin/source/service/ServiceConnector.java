package io.mwjoin.source.service;

import io.mwjoin.source.TableRequest;
import io.mwjoin.table.Connector;
import io.mwjoin.table.TableSchema;
import io.mwjoin.table.lookup.Column;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.lookup.Source;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.types.ColumnType;
import io.mwjoin.types.ValueType;
import io.mwjoin.value.Names;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.nifi.lookup.LookupService;
import org.jspecify.annotations.Nullable;

/** Describes and opens a LookupService. Thread-safe. */
public final class ServiceConnector implements Connector {

    /** The name of a REST service's only key, as in NiFi's own examples. Validation has found it in the URL. */
    private static final String USUAL_KEY = "key";

    /** What all of a processor's services share. */
    public record Settings(
            Duration timeout, int concurrentCalls, long bytesPerKey, LongSupplier clock, ThreadFactory threads) {}

    private final TableRequest request;
    private final LookupService<?> service;
    private final Settings settings;
    private final LearntColumns columns;
    private final AtomicReference<@Nullable Object> answeredKey = new AtomicReference<@Nullable Object>(null);
    private final Consumer<String> warnings;

    /** {@code named} are the columns that other joins read. */
    public ServiceConnector(
            TableRequest request,
            LookupService<?> service,
            List<String> named,
            Map<String, String> defaults,
            Settings settings,
            Consumer<String> warnings) {
        this.request = request;
        this.service = service;
        this.settings = settings;
        this.columns = new LearntColumns(request, named, defaults);
        this.warnings = warnings;
    }

    /** A service that names its keys compares text. One that takes any, such as MongoDB's, tells a number from its digits. */
    @Override
    public TableSchema describe() throws TableException {
        Set<String> required = Objects.requireNonNullElse(service.getRequiredKeys(), Set.of());
        List<String> names = !request.keyColumns().isEmpty()
                ? request.keyColumns()
                : List.of(required.size() == 1 ? required.iterator().next() : USUAL_KEY);
        if (!names.containsAll(required)) {
            throw TableException.configurationError(
                    "Join '%s': the lookup service needs the keys %s. Give each of them in a property %1$s.on.KEY."
                            .formatted(request.join(), Names.list(new TreeSet<>(required))));
        }
        if (!required.isEmpty() && !required.containsAll(names)) {
            warnings.accept("Join '%s': the lookup service needs only the keys %s, and may ignore the others."
                    .formatted(request.join(), Names.list(new TreeSet<>(required))));
        }
        ColumnType type = LearntColumns.typeOf(required.isEmpty() ? ValueType.MIXED : ValueType.TEXT);
        return new ServiceSchema(
                request.join(),
                names.stream().map(name -> new Column(name, type, null)).toList(),
                columns.results());
    }

    @Override
    public Source open(TableSchema schema) {
        return new ServiceTable((ServiceSchema) schema, service, columns, answeredKey, settings, warnings);
    }

    @Override
    public void verify(TableSchema schema, Checks checks) {
        String step = "a call";
        Object key = schema.keys().size() == 1
                ? "1"
                : Collections.nCopies(schema.keys().size(), "1");
        try (Source source = open(schema)) {
            LookupResult result = Objects.requireNonNull(
                    source.fetch(List.of(key), Long.MAX_VALUE).results().get(key));
            checks.passed(
                    step,
                    Objects.requireNonNullElse(
                            result.fault(),
                            result.isAbsent()
                                    ? "The service has no row for the key 1. A REST service says the same if its URL is wrong."
                                    : "The service answers for the key 1."));
        } catch (TableException e) {
            if (e.isSchemaChange()) {
                checks.passed(
                        step,
                        "For the key 1, the service gives %s."
                                .formatted(Names.list(columns.results().stream()
                                        .map(TableSchema.ResultColumn::label)
                                        .toList())));
            } else {
                checks.failed(step, "It was called with the key 1. " + e.getMessage());
            }
        }
    }

    @Override
    public Object pool() {
        return request.source();
    }

    /** Only a tenant's own table is cancelled, and a service is shared by all. */
    @Override
    public void cancel() {}

    /** Each source ends its own calls. */
    @Override
    public void close() {}
}
