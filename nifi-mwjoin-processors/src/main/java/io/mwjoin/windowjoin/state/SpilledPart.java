package io.mwjoin.windowjoin.state;

import io.mwjoin.stored.StoredStatePart;
import io.mwjoin.windowjoin.spill.Run;
import io.mwjoin.windowjoin.spill.RunFlags;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.flowfile.FlowFile;
import org.jspecify.annotations.Nullable;

/**
 * A run as a {@link StateLog} has it: one FlowFile with its records, which is written once. Their flags go into the log's other
 * parts, a block at a time.
 */
final class SpilledPart {
    private static final long UNNUMBERED = -1;

    final String id;
    final Run<HeldRecord> run;
    final RunCodec codec;

    /** Its number in its log, once it is on the loop. */
    long number = UNNUMBERED;

    /** Until then, the FlowFile that an earlier log has written for it, if there is one. */
    @Nullable
    FlowFile inherited;

    /** For each block of flags, the part that has it as it is now. */
    private final StateLog.@Nullable Part[] owners;

    SpilledPart(String id, Run<HeldRecord> run, RunCodec codec, @Nullable FlowFile inherited) {
        this.id = id;
        this.run = run;
        this.codec = codec;
        this.inherited = inherited;
        this.owners = new StateLog.Part[Math.ceilDiv(run.end(), RunFlags.BLOCK)];
    }

    boolean isOnLoop() {
        return number != UNNUMBERED;
    }

    boolean hasNewFlags() {
        return !run.flags().changedBlocks().isEmpty();
    }

    /** Tells the parts which of their blocks are outdated. */
    void leaveOwners() {
        (run.size() == 0 ? IntStream.range(0, owners.length) : run.flags().changedBlocks().stream()).forEach(block -> {
            if (owners[block] != null) {
                owners[block].blocks--;
                owners[block] = null;
            }
        });
    }

    /** Has the blocks stored again that a replaced part had. */
    void leaveReplacedOwners() {
        for (int block = 0; block < owners.length; block++) {
            if (owners[block] != null && owners[block].replaced) {
                run.flags().changedBlocks().set(block);
            }
        }
    }

    /** Gives the blocks that have to be stored to this part. */
    void moveFlagsTo(StateLog.Part owner) {
        run.flags().changedBlocks().stream().forEach(block -> {
            owners[block] = owner;
            owner.blocks++;
        });
    }

    /** Those blocks, which count as stored from here on. */
    Stream<StoredStatePart.FlagBlock> takeNewFlags() {
        int[] blocks = run.flags().changedBlocks().stream().toArray();
        run.flags().changedBlocks().clear();
        return IntStream.of(blocks)
                .mapToObj(block ->
                        new StoredStatePart.FlagBlock(number, block, run.flags().block(block)));
    }
}
