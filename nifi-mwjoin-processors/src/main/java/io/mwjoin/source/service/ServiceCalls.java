package io.mwjoin.source.service;

import io.mwjoin.table.lookup.TableException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Runs the calls of one service on threads that can be left behind, because nothing makes a service end a call. Thread-safe. */
final class ServiceCalls implements AutoCloseable {

    /** Threads for calls that have been given up on, for each that may be running. */
    private static final int THREADS_PER_CALL = 4;

    private final String join;
    private final Duration timeout;
    private final ExecutorService workers;
    private final Set<FutureTask<?>> running = ConcurrentHashMap.newKeySet();

    ServiceCalls(String join, ServiceConnector.Settings settings) {
        this.join = join;
        this.timeout = settings.timeout();
        this.workers = new ThreadPoolExecutor(
                0,
                THREADS_PER_CALL * (settings.concurrentCalls() + 1),
                1,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                settings.threads());
    }

    /** Waits for the work until Query Timeout. */
    <T> T run(Supplier<T> work) throws TableException {
        FutureTask<T> call = new FutureTask<>(work::get);
        running.add(call);
        try {
            workers.execute(call);
            return call.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | RejectedExecutionException e) {
            throw TableException.outage(
                    "Join '%s': the lookup service has not answered within Query Timeout. Check what it calls, or raise Query Timeout."
                            .formatted(join),
                    e);
        } catch (CancellationException e) {
            throw TableException.schemaChanged();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw TableException.outage("Join '%s' was stopped.".formatted(join), e);
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        } finally {
            call.cancel(true);
            running.remove(call);
        }
    }

    /** Does not wait for any call. */
    @Override
    public void close() {
        workers.shutdown();
        running.forEach(call -> call.cancel(true));
    }
}
