package io.mwjoin.testbed.workload;

import java.math.BigInteger;
import java.util.Random;
import java.util.function.IntSupplier;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import org.apache.commons.rng.sampling.distribution.RejectionInversionZipfSampler;
import org.apache.commons.rng.simple.RandomSource;
import org.jspecify.annotations.Nullable;

/** Keys from 1 to a table's size. The seed picks the sample; which keys are hot stays the same, unless they shift. */
public final class ZipfKeys implements IntSupplier {
    private static final int DRAWS_PER_SHIFT = 100_000;
    private static final double GOLDEN_SECTION = 0.6180339887;

    public enum Placement {
        /** The hottest keys are the smallest, so they share pages. */
        CLUSTERED,
        /** Keys of neighbouring rank lie far apart. */
        SCATTERED,
        /** Scattered, and other keys become the hot ones after every 100,000 draws. */
        SHIFTING
    }

    private final DiscreteSampler ranks;
    private final int size;
    private final long stride;
    private final @Nullable Random shifts;
    private long draws;
    private int offset;

    public ZipfKeys(int size, double exponent, Placement placement, long seed) {
        this.ranks = RejectionInversionZipfSampler.of(RandomSource.SPLIT_MIX_64.create(seed), size, exponent);
        this.size = size;
        this.stride = placement == Placement.CLUSTERED ? 1 : strideFor(size);
        this.shifts = placement == Placement.SHIFTING ? new Random(seed) : null;
    }

    /** Having no factor in common with the size, it visits every key once. */
    private static long strideFor(int size) {
        long stride = Math.max(1, (long) (size * GOLDEN_SECTION));
        while (!BigInteger.valueOf(stride).gcd(BigInteger.valueOf(size)).equals(BigInteger.ONE)) {
            stride++;
        }
        return stride;
    }

    @Override
    public int getAsInt() {
        if (shifts != null && draws++ % DRAWS_PER_SHIFT == 0) {
            offset = shifts.nextInt(size);
        }
        return (int) (((ranks.sample() - 1) * stride + offset) % size) + 1;
    }
}
