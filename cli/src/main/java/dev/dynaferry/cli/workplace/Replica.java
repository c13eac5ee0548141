package dev.dynaferry.cli.workplace;

import dev.dynaferry.base.Json;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.dataset.ExportSpec;
import dev.dynaferry.scan.Sources;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.TableState;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The table that a local dataset sends its changes to. Changes are of use only to the very table
 * that got all earlier ones, so which that is gets noted beside the snapshots.
 */
final class Replica {
  private record Identity(Place place, @Nullable String tableId) {}

  private final TargetConfig target;
  private final Reach reach;
  private final FileStore snapshots;
  private final String path;

  Replica(ExportSpec spec, TargetConfig target, Reach reach) {
    this.target = target;
    this.reach = reach;
    this.snapshots = reach.aws().open(spec.root());
    this.path = spec.dataset().name() + "/_private/replica.json";
  }

  /** Whether the table is not the one noted. If so, none is noted until {@link #remember}. */
  boolean forgetIfOther() {
    if (snapshots.readJson(path, Identity.class).equals(Optional.of(identity()))) {
      return false;
    }
    snapshots.delete(List.of(path));
    return true;
  }

  void remember() {
    snapshots.put(path, Json.bytes(identity()));
  }

  private Identity identity() {
    return new Identity(
        reach.placeOf(target.connection(), target.table()),
        Sources.find(reach.aws().open(target.connection(), target.table()))
            .map(TableState::id)
            .orElse(null));
  }
}
