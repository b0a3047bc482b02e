/** The paper's data: tables of 120-byte rows, and a stream of sales with Zipf keys. */
@NullMarked
package io.mwjoin.testbed.workload;

import org.jspecify.annotations.NullMarked;
