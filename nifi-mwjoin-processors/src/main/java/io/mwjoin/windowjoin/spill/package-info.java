/**
 * The part of a window that is on disk. Records are written in runs, which never change: each is a segment in order of position,
 * with an index by key. Only a record's flags stay in the heap, in one byte. It knows nothing of NiFi.
 */
@NullMarked
package io.mwjoin.windowjoin.spill;

import org.jspecify.annotations.NullMarked;
