/** Exports: a table is scanned, merged, published as a snapshot, and its changes sent on. */
@NullMarked
package dev.dynaferry.dataset;

import org.jspecify.annotations.NullMarked;
