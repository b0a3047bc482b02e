/** The queued FlowFiles of both sides: their order, their records, and the FlowFile that asks for a flush. */
@NullMarked
package io.mwjoin.windowjoin.input;

import org.jspecify.annotations.NullMarked;
