/**
 * The direct format for CSV.
 */
@NullMarked
package io.mwjoin.format.csv;

import org.jspecify.annotations.NullMarked;
