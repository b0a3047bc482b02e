/** Throwaway database servers on loopback. */
@NullMarked
package io.mwjoin.testbed.database;

import org.jspecify.annotations.NullMarked;
