/** A real NiFi, assembled from Maven artifacts and driven over REST. */
@NullMarked
package io.mwjoin.testbed.nifi;

import org.jspecify.annotations.NullMarked;
