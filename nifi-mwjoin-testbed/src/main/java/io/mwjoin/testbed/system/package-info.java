/** The machine: folders, ports, programs and child processes. */
@NullMarked
package io.mwjoin.testbed.system;

import org.jspecify.annotations.NullMarked;
