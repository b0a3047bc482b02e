package io.mwjoin.window;

import java.util.List;

/**
 * Picks one window's structure. It changes only once staying has cost more than moving the records there and back would,
 * so it cannot flap: the moves never cost more than what they set out to save.
 */
final class StructureChooser {
    private static final double WORTH_A_MOVE = 0.9;
    private static final double LEAST_MOVE_NANOS = 100_000;

    private final List<Structure> candidates;
    private double regretNanos;

    StructureChooser(boolean ranges) {
        this.candidates = ranges
                ? List.of(Structure.B_PLUS_TREE, Structure.T_TREE, Structure.NESTED_LOOP)
                : List.of(Structure.HASH, Structure.B_PLUS_TREE, Structure.T_TREE, Structure.NESTED_LOOP);
    }

    /** Never far from the best, whatever the streams turn out to be. */
    Structure first() {
        return candidates.getFirst();
    }

    /** After so many more {@code arrivals}, of which this side lately has {@code ownShare}. */
    Structure choose(Structure current, int records, double ownShare, int arrivals) {
        double currentCost = CostModel.cost(current, records, ownShare, 1 - ownShare);
        Structure best = current;
        double bestCost = currentCost * WORTH_A_MOVE;
        for (Structure candidate : candidates) {
            double cost = CostModel.cost(candidate, records, ownShare, 1 - ownShare);
            if (cost < bestCost) {
                best = candidate;
                bestCost = cost;
            }
        }
        regretNanos = best == current ? 0 : regretNanos + (currentCost - bestCost) * arrivals;
        if (regretNanos
                > CostModel.cost(best, records, records, 0)
                        + CostModel.cost(current, records, records, 0)
                        + LEAST_MOVE_NANOS) {
            regretNanos = 0;
            return best;
        }
        return current;
    }
}
