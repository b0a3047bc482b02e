/**
 * Which group, key and time a record has, and whether a pair passes Join Condition.
 */
@NullMarked
package io.mwjoin.windowjoin.plan;

import org.jspecify.annotations.NullMarked;
