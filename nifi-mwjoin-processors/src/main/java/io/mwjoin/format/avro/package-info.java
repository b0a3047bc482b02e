/**
 * The direct format for Avro container files. Avro's library handles schemas and values. The blocks around them are read and
 * written here, because Avro's reader allocates whatever size a damaged file claims, and its writer refuses schemas that real files have.
 */
@NullMarked
package io.mwjoin.format.avro;

import org.jspecify.annotations.NullMarked;
