/**
 * The windows' contents in memory, and their copy in the FlowFiles of the {@code window} loop.
 */
@NullMarked
package io.mwjoin.windowjoin.state;

import org.jspecify.annotations.NullMarked;
