/** Names as people type them. */
@NullMarked
package io.mwjoin.text;

import org.jspecify.annotations.NullMarked;
