/** Reads tables in parallel segments, within a capacity budget. */
@NullMarked
package dev.dynaferry.scan;

import org.jspecify.annotations.NullMarked;
