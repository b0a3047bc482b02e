package io.mwjoin.table.copy;

import io.mwjoin.disk.DamagedFileException;
import io.mwjoin.disk.DiskFolder;
import io.mwjoin.table.cache.SecondTier;
import io.mwjoin.table.fetch.StageDefinition;
import io.mwjoin.table.lookup.Capabilities;
import io.mwjoin.table.lookup.ChangedKeys;
import io.mwjoin.table.lookup.LookupResult;
import io.mwjoin.table.lookup.TableException;
import io.mwjoin.table.lookup.TableStatistics;
import io.mwjoin.value.HeapSize;
import io.mwjoin.value.KeyBytes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's copy: the snapshot that serves, and the reading that will replace it. {@link #restore} and {@link #readIfDue} belong
 * to the thread that polls the table, and the rest is thread-safe.
 */
public final class TableCopy implements SecondTier, AutoCloseable {
    /** Raise it when the files' layout, or the way in which a row is packed, changes. */
    private static final int VERSION = 1;

    private static final long PAUSE_AFTER_FAILURE = TimeUnit.SECONDS.toNanos(10);
    private static final Duration MAX_READING = Duration.ofDays(1);

    /** A reading that comes before its time, or fails, is followed by a pause of this many times its duration. */
    private static final int REST_PER_READING = 9;

    /** {@code prefix} is from {@link TableCopies#prefixOf}. {@code warnings} takes a problem's name and its message. */
    public record Definition(TableCopies copies, String prefix, BiConsumer<String, String> warnings) {}

    /** {@code readAt} is on the engine's clock. */
    private record Serving(Snapshot snapshot, long readAt, ChangedHashes changed) {}

    private final Definition definition;
    private final TableCopies copies;
    private final String join;
    private final Capabilities.Copying source;
    private final Capabilities.@Nullable Changes polls;
    private final Duration expiration;
    private final Duration lifetime;

    /** A snapshot's files are cut short when it is dropped, so nobody may be reading them then. */
    private final ReadWriteLock lock = new ReentrantReadWriteLock();

    private volatile @Nullable Serving serving;
    private volatile @Nullable ChangedHashes changedWhileReading;
    private volatile boolean polled;
    private volatile boolean closed;
    private volatile long pausedUntil;
    private volatile long restedAt;
    private volatile @Nullable String fingerprint;

    public TableCopy(Definition definition, StageDefinition table) {
        this.definition = definition;
        this.copies = definition.copies();
        this.join = table.name();
        this.source = Objects.requireNonNull(table.source().capabilities().copying());
        this.polls = table.source().capabilities().changes();
        this.expiration = Objects.requireNonNull(table.freshness().rowExpiration());
        this.lifetime = Collections.max(List.of(expiration, table.freshness().maxStaleness()));
        this.polled = polls == null;
        this.pausedUntil = now();
        this.restedAt = now();
        copies.opened(definition.prefix());
    }

    private long now() {
        return copies.time.nanoTime();
    }

    /** Takes up the snapshot that an earlier start has left, unless that is done. It has to come before the first poll. */
    public void restore() throws TableException {
        if (fingerprint != null) {
            return;
        }
        String current = DiskFolder.digest(VERSION + source.fingerprint());
        fingerprint = current;
        Serving found = copies.folder.names().stream()
                .filter(name -> name.startsWith(definition.prefix()) && name.endsWith(Snapshot.MANIFEST))
                .max(Comparator.naturalOrder())
                .flatMap(name -> open(name.substring(0, name.length() - Snapshot.MANIFEST.length()), current))
                .orElse(null);
        if (found != null && polls != null) {
            polls.resume(found.snapshot.manifest.position(), found.readAt);
        }
        replaceWith(
                found,
                name -> name.startsWith(definition.prefix())
                        && (found == null || !name.startsWith(found.snapshot.prefix)));
    }

    private Optional<Serving> open(String prefix, String current) {
        try {
            Snapshot snapshot = Snapshot.open(copies.folder, prefix, current).orElse(null);
            if (snapshot != null) {
                Duration age = Duration.between(Instant.ofEpochMilli(snapshot.manifest.startedAt()), copies.time.now());
                if (!age.isNegative() && age.compareTo(lifetime) < 0) {
                    return Optional.of(new Serving(snapshot, now() - age.toNanos(), new ChangedHashes()));
                }
                snapshot.close();
            }
        } catch (DamagedFileException e) {
            warnOfDamage(e);
        } catch (IOException e) {
            warnOfDisk(e);
        }
        return Optional.empty();
    }

    /** Deletes these files once nobody reads them. After a close they may be a successor's, and stay. */
    private void replaceWith(@Nullable Serving next, Predicate<String> outdated) {
        lock.writeLock().lock();
        try {
            Stream.of(serving, closed ? next : null)
                    .filter(Objects::nonNull)
                    .forEach(former -> former.snapshot.close());
            serving = closed ? null : next;
        } finally {
            lock.writeLock().unlock();
        }
        if (!closed) {
            copies.delete(outdated);
        }
    }

    private synchronized void drop(Serving dropped) {
        if (dropped.equals(serving)) {
            replaceWith(null, name -> name.startsWith(dropped.snapshot.prefix));
        }
    }

    /** Call it after each poll that has succeeded, and regularly if there are none. */
    public void readIfDue(Executor background) {
        polled = true;
        Serving current = serving;
        if (current != null && (current.changed.containsEverything() || now() - current.readAt >= lifetime.toNanos())) {
            drop(current);
        }
        String position = polls == null ? "" : polls.position();
        if (position != null && !closed && now() - pausedUntil >= 0 && isDue(serving) && copies.permit.tryAcquire()) {
            changedWhileReading = new ChangedHashes();
            background.execute(() -> {
                try {
                    readOrWarn(position);
                } finally {
                    changedWhileReading = null;
                    copies.permit.release();
                }
            });
        }
    }

    /** A reading should end before the cache would refresh the rows itself, in the last fifth of their life. */
    private boolean isDue(@Nullable Serving current) {
        if (current == null || current.changed.isCrowded()) {
            return now() - restedAt >= 0;
        }
        long life = expiration.toNanos();
        return now() - current.readAt
                >= Math.max(
                        life / 2, life / 5 * 4 - 2 * current.snapshot.manifest.readingNanos() - PAUSE_AFTER_FAILURE);
    }

    private void readOrWarn(String position) {
        long start = now();
        long pause = PAUSE_AFTER_FAILURE;
        try {
            read(position, start);
            pause = 0;
        } catch (DiskFolder.BudgetExceededException e) {
            pause = expiration.toNanos();
            warn(
                    "size",
                    "its copy does not fit in the Disk Budget of %s. Raise that to twice the size of the copied tables, or copy less with %s.columns or %2$s.where."
                            .formatted(HeapSize.describe(copies.folder.budget()), join));
        } catch (IOException e) {
            warnOfDisk(e);
        } catch (DamagedFileException e) {
            warnOfDamage(e);
        } catch (TableException e) {
            pause = e.isOutage() ? pause : expiration.toNanos();
            if (now() - start >= timeout().toNanos()) {
                warnOfSlowness();
            } else {
                warn("reading", "its copy cannot be read. " + e.getMessage());
            }
        } finally {
            long took = now() - start;
            restedAt = now() + Math.min(REST_PER_READING * took, expiration.toNanos() / 2);
            pausedUntil = now() + (pause == 0 ? 0 : Math.max(pause, REST_PER_READING * took));
        }
    }

    private Duration timeout() {
        return Collections.min(List.of(expiration, MAX_READING));
    }

    private void read(String position, long start) throws TableException, IOException {
        Serving former = serving;
        // Where two do not fit, queries serve in between.
        if (former != null && copies.folder.freeBytes() < former.snapshot.bytes / 8 * 9) {
            drop(former);
        }
        Instant startedAt = copies.time.now();
        String prefix = TableCopies.prefixOfReading(definition.prefix(), startedAt.plus(lifetime));
        ChangedHashes changed = Objects.requireNonNull(changedWhileReading);
        boolean whole = false;
        try (Snapshot.Writer writer = new Snapshot.Writer(copies.folder, prefix, copies.segmentEntries)) {
            source.read(timeout(), writer);
            Snapshot snapshot = writer.finish(
                    Objects.requireNonNull(fingerprint), startedAt.toEpochMilli(), now() - start, position);
            whole = true;
            synchronized (this) {
                replaceWith(
                        new Serving(snapshot, start, changed),
                        name -> name.startsWith(definition.prefix()) && !name.startsWith(prefix));
            }
        } finally {
            if (!whole) {
                copies.delete(name -> name.startsWith(prefix));
            }
        }
        if (now() - start > expiration.toNanos() / 2) {
            warnOfSlowness();
        }
    }

    private void warnOfSlowness() {
        warn(
                "slow",
                "the table is too slow to be copied again and again within its expiration of %d s. Raise %s.cache.expiration, or copy less with %2$s.columns or %2$s.where."
                        .formatted(expiration.toSeconds(), join));
    }

    private void warnOfDisk(IOException failure) {
        warn("disk", copies.folder.describe(failure));
    }

    private void warnOfDamage(DamagedFileException damage) {
        warn("damage", "its copy is read again. " + damage.getMessage() + ".");
    }

    private void warn(String problem, String message) {
        if (!closed) {
            definition
                    .warnings()
                    .accept(
                            "copy " + problem + " " + join,
                            "Join '%s': %s Meanwhile its rows come from queries.".formatted(join, message));
        }
    }

    @Override
    public @Nullable LookupResult get(Object key, long readSince, boolean stale) {
        Serving current = serving;
        if (current == null || current.readAt - readSince < 0 || !(polled || stale)) {
            return null;
        }
        try {
            Snapshot.Rows rows = find(current, key);
            return rows == null
                    ? null
                    : source.restore(rows.bytes(), rows.count()).withReadAt(current.readAt);
        } catch (DamagedFileException e) {
            warnOfDamage(e);
            drop(current);
            return null;
        } catch (InternalError e) {
            // Compiled code reports a mapped file that was cut short a little late.
            warn("damage", "its copy was cut short, and is read again.");
            drop(current);
            return null;
        }
    }

    @SuppressWarnings("ReferenceEquality") // It is on the path of every lookup.
    private Snapshot.@Nullable Rows find(Serving current, Object key) {
        int hash = KeyBytes.hash(key);
        lock.readLock().lock();
        try {
            return current != serving || current.changed.contains(hash) ? null : current.snapshot.find(key, hash);
        } finally {
            lock.readLock().unlock();
        }
    }

    @Override
    public boolean stillHas(Object key, LookupResult result) {
        Serving current = serving;
        return current != null && current.readAt == result.readAt() && !current.changed.contains(KeyBytes.hash(key));
    }

    /** A reading in progress gets the changes first, because its snapshot starts to serve before the reading has ended. */
    @Override
    public void invalidate(ChangedKeys changes) {
        Optional.ofNullable(changedWhileReading).ifPresent(changed -> changed.add(changes));
        Optional.ofNullable(serving).ifPresent(current -> current.changed.add(changes));
    }

    @Override
    public TableStatistics.Copy statistics() {
        Serving current = serving;
        return current == null
                ? TableStatistics.Copy.NONE
                : new TableStatistics.Copy(
                        true,
                        0,
                        current.snapshot.manifest.rows(),
                        current.snapshot.bytes,
                        TimeUnit.NANOSECONDS.toSeconds(now() - current.readAt));
    }

    /** The files stay for the next start. A reading ends with its source. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            replaceWith(null, none -> false);
            copies.closed(definition.prefix());
        }
    }
}
