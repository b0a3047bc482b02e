package io.mwjoin.testbed.workload;

import java.math.BigInteger;
import java.util.function.IntSupplier;
import org.apache.commons.rng.sampling.distribution.DiscreteSampler;
import org.apache.commons.rng.sampling.distribution.RejectionInversionZipfSampler;
import org.apache.commons.rng.simple.RandomSource;

/** Keys from 1 to a table's size. The seed picks the sample; which keys are hot stays the same. */
public final class ZipfKeys implements IntSupplier {

    private static final double GOLDEN_SECTION = 0.6180339887;

    public enum Placement {
        /** The hottest keys are the smallest, so they share pages. */
        CLUSTERED,
        /** Keys of neighbouring rank lie far apart. */
        SCATTERED
    }

    private final DiscreteSampler ranks;
    private final int size;
    private final long stride;

    public ZipfKeys(int size, double exponent, Placement placement, long seed) {
        this.ranks = RejectionInversionZipfSampler.of(RandomSource.SPLIT_MIX_64.create(seed), size, exponent);
        this.size = size;
        this.stride = placement == Placement.CLUSTERED ? 1 : strideFor(size);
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
        return (int) ((ranks.sample() - 1) * stride % size) + 1;
    }
}
