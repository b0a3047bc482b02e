/**
 * How partners meet on a cluster: the partitions and the pieces on the balanced {@code window} loop, and what the nodes
 * tell each other through cluster state.
 *
 * <pre>
 * SideFeed -&gt; InputSender -&gt; Outbox -&gt; window, balanced by partition -&gt; Inbox -&gt; PieceFeed -&gt; WindowJoin
 * </pre>
 *
 * <p>{@code Outbox} cuts a <em>round</em> of input into one <em>piece</em> for each partition, in the commit that removes the input. Records are
 * numbered for each sender and side. {@code Inbox} uses the numbers to restore their order, to drop copies, and to know that a piece is missing,
 * which holds reports back.
 *
 * <p>Each partition has one <em>head</em> FlowFile. It lists the partition's parts, and every commit for the partition takes and rewrites it. So
 * only the node that has the head can go on. A node has one join for all its partitions, and reads them all again when one has moved.
 *
 * <p>{@code Coordinator} keeps the rest in cluster state: which heads count, each node's report, and the flush. The heads are committed before the
 * state names them, so no crash leaves it without them.
 */
@NullMarked
package io.mwjoin.windowjoin.exchange;

import org.jspecify.annotations.NullMarked;
