/**
 * The names that flows store for the window join: properties, relationships and attributes. The properties are parsed
 * here, once.
 */
@NullMarked
package io.mwjoin.windowjoin.config;

import org.jspecify.annotations.NullMarked;
