/**
 * The format that goes through the user's Record Reader and Record Writer.
 */
@NullMarked
package io.mwjoin.format.records;

import org.jspecify.annotations.NullMarked;
