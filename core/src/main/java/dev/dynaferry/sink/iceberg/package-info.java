/** Keeps Iceberg tables in step with a dataset's snapshots. */
@NullMarked
package dev.dynaferry.sink.iceberg;

import org.jspecify.annotations.NullMarked;
