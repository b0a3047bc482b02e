/**
 * The direct format for JSON.
 */
@NullMarked
package io.mwjoin.format.json;

import org.jspecify.annotations.NullMarked;
