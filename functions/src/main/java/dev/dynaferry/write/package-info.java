/**
 * Applies records to a table: checks, batches, conditional writes, rejects and the record queue.
 */
@NullMarked
package dev.dynaferry.write;

import org.jspecify.annotations.NullMarked;
