/**
 * The part of a window that is on disk. Records are written in runs, which never change: each is a segment in order of position,
 * with an index by key. Only a record's flags stay in the heap, in one byte. Each run is also one {@code window} FlowFile, which is what is committed: the file is only a copy. It knows nothing of NiFi.
 */
@NullMarked
package io.mwjoin.windowjoin.spill;

import org.jspecify.annotations.NullMarked;
