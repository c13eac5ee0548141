package dev.dynaferry.sink.snapshot;

import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.transform.SplitBy;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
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
  public Optional<Manifest> latest() {
    return file == null ? Manifest.find(store, latestPath()) : Optional.empty();
  }

  /** A run's manifest, which {@code latest.json} holds too while it is the newest. */
  Optional<Manifest> manifestOf(String run) {
    return latest().filter(latest -> latest.run().equals(run)).or(() -> ownManifestOf(run));
  }

  /** The manifest in a run's folder, unless that has been deleted. */
  public Optional<Manifest> ownManifestOf(String run) {
    return Manifest.find(store, of(run).path(Manifest.FILE));
  }

  /** The runs of those snapshots whose manifests are among some paths. */
  public Set<String> runsOfManifests(List<String> paths) {
    Pattern manifest =
        Pattern.compile(Pattern.quote(name) + "/runs/([^/]+)/" + Pattern.quote(Manifest.FILE));
    return paths.stream()
        .map(manifest::matcher)
        .filter(Matcher::matches)
        .map(found -> found.group(1))
        .collect(Collectors.toSet());
  }
}
