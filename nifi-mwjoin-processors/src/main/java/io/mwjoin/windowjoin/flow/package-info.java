/**
 * The window join's triggers. An {@code Intake} brings the two sides' records to the join, merged by time: from this node's
 * queues, through the exchange of a cluster, or as a batch.
 */
@NullMarked
package io.mwjoin.windowjoin.flow;

import org.jspecify.annotations.NullMarked;
