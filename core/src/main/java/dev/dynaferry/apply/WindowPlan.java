package dev.dynaferry.apply;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.plan.PlanFiles;
import dev.dynaferry.store.FileStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The file of a stored plan that holds one window's lines. */
final class WindowPlan {
  private final FileStore store;
  private final String path;
  private final Predicate<PlanLine> kept;
  private List<PlanLine> stored = List.of();

  /** A file that holds only the lines that are to be {@code kept}, and exists once there is one. */
  WindowPlan(FileStore store, String path, Predicate<PlanLine> kept) {
    this.store = store;
    this.path = path;
    this.kept = kept;
  }

  /** Learns what an earlier try may have sent. */
  void recall(List<PendingChange> changes) {
    stored = PlanFiles.read(store, path);
    Map<Item, List<PlanLine>> byKey = stored.stream().collect(Collectors.groupingBy(PlanLine::key));
    for (PendingChange change : changes) {
      List<PlanLine> lines = byKey.get(change.record.key());
      if (lines != null) {
        change.recall(lines);
      } else {
        change.uncertain = change.line == null || !kept.test(change.line);
      }
    }
  }

  /** Makes the file hold these changes' lines. */
  void store(List<PendingChange> changes) {
    List<PlanLine> lines = new ArrayList<>();
    changes.forEach(change -> change.addLinesTo(lines));
    lines.removeIf(kept.negate());
    if (!lines.equals(stored)) {
      PlanFiles.write(store, path, lines);
      stored = lines;
    }
  }

  boolean hasLines() {
    return !stored.isEmpty();
  }
}
