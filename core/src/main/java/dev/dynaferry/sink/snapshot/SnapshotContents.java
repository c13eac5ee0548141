package dev.dynaferry.sink.snapshot;

import dev.dynaferry.config.Format;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot holds beside its data.
 *
 * @param latestBy the attribute that picks among the items of one row
 * @param changes whether it keeps an index, and publishes what differs from the one before
 * @param iceberg whether it is also a commit to Iceberg tables
 */
public record SnapshotContents(
    Format format, @Nullable String latestBy, boolean changes, boolean iceberg) {}
