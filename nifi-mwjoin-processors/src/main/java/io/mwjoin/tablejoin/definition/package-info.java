/** The joins as the user has defined them, and what can be checked of them without a table or a record. */
@NullMarked
package io.mwjoin.tablejoin.definition;

import org.jspecify.annotations.NullMarked;
