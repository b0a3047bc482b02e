/** The results' FlowFiles, and the bulletins about late records and wild times. */
@NullMarked
package io.mwjoin.windowjoin.output;

import org.jspecify.annotations.NullMarked;
