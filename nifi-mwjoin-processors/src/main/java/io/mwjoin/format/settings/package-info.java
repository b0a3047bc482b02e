/**
 * The properties that choose a content format, and the choice itself.
 */
@NullMarked
package io.mwjoin.format.settings;

import org.jspecify.annotations.NullMarked;
