package dev.dynaferry.sink.snapshot;

import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.transform.SplitBy;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where one dataset's snapshots are.
 *
 * @param name their folder in the store
 * @param file if set, the one file that an export writes in place of a snapshot
 */
public record SnapshotFolder(FileStore store, String name, @Nullable String file) {
  public OutputFolder of(String run) {
    return file == null
        ? OutputFolder.ofSnapshot(store, name, run)
        : new OutputFolder(store, name, "", file);
  }

  public OutputFolder of(RunView run) {
    return of(run.run().id());
  }

  /** Null unless its snapshots are in parts, which a single file never is. */
  public @Nullable SplitBy splitOf(DatasetConfig dataset) {
    return file != null || dataset.splitBy() == null ? null : new SplitBy(dataset.splitBy());
  }

  String latestPath() {
    return name + "/" + Manifest.LATEST;
  }

  /** The newest snapshot. A single file has none before it. */
  Optional<Manifest> latest() {
    return file == null ? Manifest.find(store, latestPath()) : Optional.empty();
  }

  /** A run's manifest, which {@code latest.json} holds too while it is the newest. */
  Optional<Manifest> manifestOf(String run) {
    return latest()
        .filter(latest -> latest.run().equals(run))
        .or(() -> Manifest.find(store, of(run).path(Manifest.FILE)));
  }
}
