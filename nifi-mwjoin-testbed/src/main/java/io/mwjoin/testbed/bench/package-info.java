/** The benchmark behind bin/bench. */
@NullMarked
package io.mwjoin.testbed.bench;

import org.jspecify.annotations.NullMarked;
