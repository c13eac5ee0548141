package dev.dynaferry.source.file.common;

import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.Provenance;
import org.jspecify.annotations.Nullable;

/**
 * What the manifest of a snapshot or backup tells of its table. Each null is something that it does
 * not tell.
 *
 * @param mayRepeatKeys whether it is from a release that let {@code set} give two items one key
 */
public record SnapshotOrigin(
    @Nullable Provenance provenance,
    Provenance.@Nullable TimeToLive timeToLive,
    boolean mayRepeatKeys) {

  public static SnapshotOrigin of(Manifest manifest) {
    boolean isBackup = manifest.settings() != null;
    return new SnapshotOrigin(
        manifest.provenance(), manifest.timeToLive(), manifest.provenance() == null && !isBackup);
  }

  /** That of only some of its items. */
  public SnapshotOrigin asFiltered() {
    return new SnapshotOrigin(
        provenance == null ? null : provenance.asFiltered(), timeToLive, mayRepeatKeys);
  }
}
