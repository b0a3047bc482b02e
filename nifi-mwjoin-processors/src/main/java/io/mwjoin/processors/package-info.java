/** The NiFi face: properties, lifecycle, sessions, routing and statistics. */
@NullMarked
package io.mwjoin.processors;

import org.jspecify.annotations.NullMarked;
