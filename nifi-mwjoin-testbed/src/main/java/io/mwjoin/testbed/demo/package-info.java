/** The demonstration behind bin/demo. */
@NullMarked
package io.mwjoin.testbed.demo;

import org.jspecify.annotations.NullMarked;
