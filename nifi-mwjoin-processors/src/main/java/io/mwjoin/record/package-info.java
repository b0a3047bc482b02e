/** NiFi records to keys, rows to records, and the schema of the output. */
@NullMarked
package io.mwjoin.record;

import org.jspecify.annotations.NullMarked;
