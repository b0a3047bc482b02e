/** What the parts of one trigger share. */
@NullMarked
package io.mwjoin.windowjoin.trigger;

import org.jspecify.annotations.NullMarked;
