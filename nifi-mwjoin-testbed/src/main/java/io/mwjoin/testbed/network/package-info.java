/** A network that can be slow, silent or broken, between two programs on loopback. */
@NullMarked
package io.mwjoin.testbed.network;

import org.jspecify.annotations.NullMarked;
