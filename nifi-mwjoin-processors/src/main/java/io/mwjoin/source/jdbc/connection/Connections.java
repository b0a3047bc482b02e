package io.mwjoin.source.jdbc.connection;

import io.mwjoin.table.lookup.TableException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Borrows a connection for each piece of work, so that a pool of one serves any number of tables and no snapshot
 * outlives a query. Limits how many are borrowed at once, and bounds every wait. Thread-safe.
 */
public final class Connections implements AutoCloseable {
    private static final Duration BUSY_POOL_PAUSE = Duration.ofMillis(10);

    /** A poll and a reading of the table's definition can be ahead of a lookup, and each can take the whole timeout. */
    private static final int TIMEOUTS_FOR_A_PERMIT = 3;

    @FunctionalInterface
    public interface Work<T> {
        T apply(BorrowedConnection borrowed) throws SQLException, TableException;
    }

    private final Callable<Connection> pool;
    private final Duration timeout;
    private final Semaphore permits;
    private final Consumer<Supplier<String>> debug;

    /** What cancels the running work of all that share the limit. */
    private final Set<Runnable> sharedCancellations;

    private final Set<Runnable> cancellations = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    public Connections(Callable<Connection> pool, Duration timeout, int concurrentQueries) {
        this(pool, timeout, concurrentQueries, none -> {});
    }

    /** {@code debug} is offered a line about each query. */
    public Connections(
            Callable<Connection> pool, Duration timeout, int concurrentQueries, Consumer<Supplier<String>> debug) {
        this.debug = debug;
        this.pool = pool;
        this.timeout = timeout;
        this.permits = new Semaphore(concurrentQueries, true);
        this.sharedCancellations = ConcurrentHashMap.newKeySet();
    }

    private Connections(Connections original) {
        this.pool = original.pool;
        this.timeout = original.timeout;
        this.permits = original.permits;
        this.debug = original.debug;
        this.sharedCancellations = original.sharedCancellations;
    }

    /** Connections that count towards the same limit, but are closed on their own. */
    public Connections sharingTheLimit() {
        return new Connections(this);
    }

    /** Runs long work beside the limit, and with a timeout of its own. It is given what cancels it. */
    public <T> T useOutsideLimit(String subject, Duration ownTimeout, Function<Runnable, Work<T>> work)
            throws TableException {
        Connections apart = new Connections(pool, ownTimeout, 1, debug);
        Runnable cancellation = apart::close;
        register(cancellation);
        try {
            requireOpen(subject);
            return apart.use(subject, work.apply(cancellation));
        } finally {
            unregister(cancellation);
        }
    }

    /** Runs the work on a borrowed connection. {@code subject} starts the message of a failure. */
    public <T> T use(String subject, Work<T> work) throws TableException {
        awaitPermit(subject);
        try (BorrowedConnection borrowed = new BorrowedConnection(
                borrow(subject), timeout, line -> debug.accept(() -> subject + ": " + line.get()))) {
            return use(subject, work, borrowed);
        } catch (SQLException e) {
            // The connection could not be given back.
            throw SqlErrors.outage(subject, e);
        } finally {
            permits.release();
        }
    }

    private <T> T use(String subject, Work<T> work, BorrowedConnection borrowed) throws TableException {
        Runnable cancellation = borrowed::giveUp;
        register(cancellation);
        try {
            requireOpen(subject);
            borrowed.limitNetworkWaits();
            return work.apply(borrowed);
        } catch (SQLException | RuntimeException e) {
            throw SqlErrors.isOutage(e) || borrowed.isBroken()
                    ? SqlErrors.outage(subject, e)
                    : SqlErrors.configurationError(subject, e);
        } finally {
            unregister(cancellation);
        }
    }

    private void awaitPermit(String subject) throws TableException {
        Duration limit = timeout.plus(QueryDeadline.GRACE).multipliedBy(TIMEOUTS_FOR_A_PERMIT);
        try {
            requireOpen(subject);
            if (permits.tryAcquire(limit.toNanos(), TimeUnit.NANOSECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw TableException.outage(
                subject
                        + ": an earlier query has not ended, although it was cancelled. Check the database, and set a socket timeout in the pool's URL.",
                null);
    }

    /** Borrows on another thread, because a pool tests a connection before lending it, with no timeout. */
    private Connection borrow(String subject) throws TableException {
        CompletableFuture<Connection> borrowed = new CompletableFuture<>();
        Runnable cancellation = () -> borrowed.cancel(false);
        register(cancellation);
        try {
            requireOpen(subject);
            return awaitBorrowed(subject, borrowed);
        } finally {
            unregister(cancellation);
        }
    }

    private Connection awaitBorrowed(String subject, CompletableFuture<Connection> borrowed) throws TableException {
        Thread borrower = DriverThreads.start("mwjoin-borrow", () -> borrowInto(borrowed));
        try {
            return borrowed.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw noConnection(subject, e.getCause() == null ? e : e.getCause());
        } catch (InterruptedException | TimeoutException | CancellationException e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            borrowed.cancel(false);
            if (!borrowed.isCompletedExceptionally()) {
                return borrowed.join();
            }
            borrower.interrupt();
            throw TableException.outage(
                    "%s: the pool gave no connection within the Query Timeout of %,d ms. Check the database and the network, or raise the pool's Max Total Connections."
                            .formatted(subject, timeout.toMillis()),
                    e);
        }
    }

    private void borrowInto(CompletableFuture<Connection> borrowed) {
        while (!borrowed.isDone()) {
            try {
                Connection connection = pool.call();
                if (!borrowed.complete(connection)) {
                    connection.close();
                }
            } catch (Exception | LinkageError e) {
                if (SqlErrors.isPoolBusy(e)) {
                    LockSupport.parkNanos(BUSY_POOL_PAUSE.toNanos());
                } else {
                    borrowed.completeExceptionally(e);
                }
            }
        }
    }

    private static TableException noConnection(String subject, Throwable cause) {
        if (cause instanceof TableException worded) {
            return worded;
        }
        if (cause instanceof UnsupportedOperationException) {
            return TableException.configurationError(
                    subject
                            + ": the pool gives no connection without a FlowFile's attributes, and does not say which ones pick its database. Use a DBCPConnectionPoolLookup or a plain pool.",
                    cause);
        }
        return TableException.outage(
                subject + ": cannot connect to the database (" + SqlErrors.reason(cause)
                        + "). Check that it is running, and the pool's URL, user and password.",
                cause);
    }

    private void register(Runnable cancellation) {
        cancellations.add(cancellation);
        sharedCancellations.add(cancellation);
    }

    private void unregister(Runnable cancellation) {
        cancellations.remove(cancellation);
        sharedCancellations.remove(cancellation);
    }

    /** Cancels the running work of all that share the limit, without waiting for it. Later work runs. */
    public void cancelAll() {
        sharedCancellations.forEach(Runnable::run);
    }

    private void requireOpen(String subject) throws TableException {
        if (closed) {
            throw TableException.outage(subject + " was stopped.", null);
        }
    }

    /** Cancels the running work without waiting for it. */
    @Override
    public void close() {
        closed = true;
        cancellations.forEach(Runnable::run);
    }
}
