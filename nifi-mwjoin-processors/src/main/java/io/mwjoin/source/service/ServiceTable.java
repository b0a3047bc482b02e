package io.mwjoin.source.service;

import io.mwjoin.table.TableSchema;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.lookup.Source;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.value.Keys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.nifi.lookup.LookupFailureException;
import org.apache.nifi.lookup.LookupService;
import org.jspecify.annotations.Nullable;

/** Asks a service for keys, one call each, and tells a key that it cannot answer from an outage. Thread-safe. */
final class ServiceTable implements Source {

    /** A query takes as many keys as fill this time. So a slow service has a call on each thread, and a fast one is not held up by the threads. */
    private static final long QUERY_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final int MAX_KEYS = 1_000;

    /** So many other keys have to fail too, for a failure to be an outage. */
    private static final int TRIAL_KEYS = 4;

    /** A key is blamed once it has failed this often right after another was answered. */
    private static final int FAILURES_TO_BLAME = 3;

    /** One call's end: an answer, a failure, or neither for a key without a row. */
    private record Outcome(
            Object key, @Nullable Answer answer, @Nullable CallFailure failure) {
        long bytes() {
            return answer == null ? 0 : answer.bytes();
        }

        boolean isUndecided() {
            return failure != null && failure.kind() == CallFailure.Kind.UNDECIDED;
        }
    }

    private final ServiceSchema schema;
    private final LookupService<?> service;
    private final LearntColumns columns;
    private final ServiceConnector.Settings settings;
    private final Consumer<String> warnings;
    private final ServiceCalls calls;
    private volatile int keysPerQuery = 1;
    private final AtomicReference<@Nullable Object> answeredKey;
    private volatile boolean closed;

    ServiceTable(
            ServiceSchema schema,
            LookupService<?> service,
            LearntColumns columns,
            AtomicReference<@Nullable Object> answeredKey,
            ServiceConnector.Settings settings,
            Consumer<String> warnings) {
        this.answeredKey = answeredKey;
        this.schema = schema;
        this.service = service;
        this.columns = columns;
        this.settings = settings;
        this.warnings = warnings;
        this.calls = new ServiceCalls(schema.join(), settings);
    }

    @Override
    public Fetched fetch(List<Object> keys, long byteLimit) throws TableException {
        if (closed) {
            throw TableException.schemaChanged();
        }
        Map<Object, LookupResult> results = new HashMap<>();
        int rows = 0;
        for (Outcome outcome : calls.run(() -> callWhileQuick(keys, byteLimit))) {
            LookupResult result = resultOf(outcome.isUndecided() ? decide(outcome, keys) : outcome);
            results.put(outcome.key, result);
            rows += result.rowCount();
        }
        return new Fetched(results, rows);
    }

    private List<Outcome> callWhileQuick(List<Object> keys, long byteLimit) {
        List<Outcome> outcomes = new ArrayList<>();
        long start = settings.clock().getAsLong();
        long nanos = 0;
        long bytes = 0;
        for (Object key : keys) {
            outcomes.add(call(key));
            nanos = settings.clock().getAsLong() - start;
            bytes += outcomes.getLast().bytes();
            if (nanos > QUERY_NANOS || bytes > byteLimit || outcomes.getLast().isUndecided() || closed) {
                break;
            }
        }
        keysPerQuery = Math.clamp(QUERY_NANOS * outcomes.size() / Math.max(1, nanos), 1, MAX_KEYS);
        return outcomes;
    }

    /** The service gets no attributes, since the cache would mix the answers that they picked. */
    private Outcome call(Object key) {
        Map<String, Object> coordinates = new HashMap<>();
        for (int part = 0; part < schema.keys().size(); part++) {
            coordinates.put(schema.keys().get(part).name(), Keys.part(key, part));
        }
        try {
            Answer answer =
                    service.lookup(coordinates, Map.of()).map(Answer::of).orElse(null);
            answeredKey.set(key);
            return new Outcome(key, answer, null);
        } catch (LookupFailureException | RuntimeException e) {
            CallFailure failure = CallFailure.of(e);
            if (failure.kind() != CallFailure.Kind.NO_ROW) {
                return new Outcome(key, null, failure);
            }
            answeredKey.set(key);
            return new Outcome(key, null, null);
        }
    }

    /** The key's last outcome. It is undecided only if other keys were answered meanwhile. */
    private Outcome decide(Outcome first, List<Object> neighbours) throws TableException {
        Outcome last = first;
        for (int failures = 0; failures < FAILURES_TO_BLAME && last.isUndecided(); failures++) {
            if (!answersAnotherKey(first.key, neighbours)) {
                // The next query gets more neighbours to choose from, in case these few were all bad.
                keysPerQuery = MAX_KEYS;
                throw outage(Objects.requireNonNull(last.failure));
            }
            last = calls.run(() -> call(first.key));
        }
        return last;
    }

    private boolean answersAnotherKey(Object failed, List<Object> neighbours) throws TableException {
        List<Object> shuffled = new ArrayList<>(neighbours);
        Collections.shuffle(shuffled);
        for (Object other : Stream.concat(Stream.ofNullable(answeredKey.get()), shuffled.stream())
                .filter(key -> !key.equals(failed))
                .distinct()
                .limit(TRIAL_KEYS)
                .toList()) {
            if (calls.run(() -> call(other)).failure == null) {
                return true;
            }
        }
        return false;
    }

    private LookupResult resultOf(Outcome outcome) throws TableException {
        CallFailure failure = outcome.failure;
        if (failure == null) {
            return outcome.answer == null ? LookupResult.ABSENT : rowOf(outcome.key, outcome.answer);
        }
        return switch (failure.kind()) {
            case OUTAGE -> throw outage(failure);
            case REFUSED ->
                throw TableException.configurationError(
                        "%s: the lookup service is refused (%s). Check its credentials and its method."
                                .formatted(schema.subject(), failure.reason()),
                        failure.cause());
            default ->
                badKey(
                        outcome.key,
                        "the lookup service fails (%s). Correct the key, or what the service has for it."
                                .formatted(failure.reason()));
        };
    }

    private LookupResult rowOf(Object key, Answer answer) throws TableException {
        List<TableSchema.ResultColumn> now = columns.learn(answer, warnings);
        if (now == null) {
            return badKey(
                    key,
                    "the service's answers have more than %,d different fields. List those that you need in %s.columns."
                            .formatted(LearntColumns.MAX_COLUMNS, schema.join()));
        }
        if (!now.equals(schema.results())) {
            throw TableException.schemaChanged();
        }
        byte[] row = answer.packed(now);
        return row.length <= settings.bytesPerKey()
                ? LookupResult.of(row, 1)
                : badKey(
                        key,
                        "the answer takes more than the %,d bytes that a row may have. Raise Memory Budget, or fetch less with %s.columns."
                                .formatted(settings.bytesPerKey(), schema.join()));
    }

    private LookupResult badKey(Object key, String problem) {
        return LookupResult.badRow("%s: for key %s, %s".formatted(schema.subject(), Keys.describe(key), problem));
    }

    private TableException outage(CallFailure failure) {
        return TableException.outage(
                "%s: the lookup service fails (%s). Check what it calls. If that limits the rate, lower Concurrent Queries."
                        .formatted(schema.subject(), failure.reason()),
                failure.cause());
    }

    @Override
    public int maxKeysPerQuery() {
        return keysPerQuery;
    }

    @Override
    public int estimatedRowBytes() {
        return schema.results().stream()
                .mapToInt(result -> result.column().typicalBytes())
                .sum();
    }

    @Override
    public void close() {
        closed = true;
        calls.close();
    }
}
