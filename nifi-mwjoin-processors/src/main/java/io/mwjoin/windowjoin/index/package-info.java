/**
 * The four structures that hold a window, and the choice among them. It knows nothing of NiFi.
 *
 * <p>A probe asks for a key and a range of time, and costs its matches plus a logarithm. The trees sort by key and then by time, and the hash table
 * gives a key with many records a tree of its own. A list is scanned whole.
 */
@NullMarked
package io.mwjoin.windowjoin.index;

import org.jspecify.annotations.NullMarked;
