package dev.dynaferry.apply;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Json;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.LineMarks;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.plan.stored.PlanFiles;
import dev.dynaferry.plan.stored.SendProgress;
import dev.dynaferry.store.FileStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The file of a stored plan that holds one window's lines, with the {@link SendProgress} that says
 * which of them are applied while the window is unfinished.
 */
final class WindowPlan {
  private final FileStore store;
  private final String path;
  private final String progressPath;
  private final Predicate<PlanLine> kept;
  private final LineMarks origin;

  /** What the file holds; null if that is not known. */
  private @Nullable List<PlanLine> stored = List.of();

  private String digest = "";
  private SendProgress progress = SendProgress.NONE;

  /** The lines for the file, with a character of {@link SendProgress} for each. */
  private record Content(List<PlanLine> lines, String states, List<Integer> givenUp) {}

  /**
   * A file that holds only the lines that are to be {@code kept}, and exists once there is one.
   *
   * @param origin names the table in each line
   */
  WindowPlan(
      FileStore store,
      String path,
      String progressPath,
      Predicate<PlanLine> kept,
      LineMarks origin) {
    this.store = store;
    this.path = path;
    this.progressPath = progressPath;
    this.kept = kept;
    this.origin = origin;
  }

  LineMarks origin() {
    return origin;
  }

  boolean keepsLineOf(PendingChange change) {
    return change.line != null && kept.test(change.line);
  }

  /** Learns what an earlier try has applied, or may have. */
  void recall(List<PendingChange> changes) {
    byte[] file = store.read(path).map(FileStore.Content::bytes).orElse(null);
    List<PlanLine> lines = List.of();
    if (file != null) {
      stored = null;
      digest = Digests.hex(file);
      progress = SendProgress.read(store, progressPath).of(digest);
      lines = progress.linesOf(file, store.locate(path));
    }
    Map<Item, List<PlanLine>> byKey = lines.stream().collect(Collectors.groupingBy(PlanLine::key));
    for (PendingChange change : changes) {
      List<PlanLine> own = byKey.get(change.record.key());
      if (own != null) {
        change.recall(own);
      } else {
        change.uncertain = !keepsLineOf(change);
      }
    }
  }

  /** Stores the changes' lines, and that some of them may be applied from now on. */
  void beforeSending(List<PendingChange> changes, List<PendingChange> next) {
    Content content = content(changes, Set.copyOf(next));
    if (content.lines().equals(stored)) {
      if (!content.lines().isEmpty()) {
        note(SendProgress.NONE.with(digest, content.states()));
      }
      return;
    }
    byte[] file = bytes(content);
    note(progress.of(digest).with(Digests.hex(file), content.states()));
    put(file, content);
  }

  /**
   * Makes the file right as it stands, once no change has a line that is still to be sent.
   *
   * @return the numbers of its lines that were given up, from 0
   */
  List<Integer> settle(List<PendingChange> changes) {
    Content content = content(changes, Set.of());
    if (!content.lines().equals(stored)) {
      put(bytes(content), content);
    }
    note(SendProgress.NONE);
    return content.givenUp();
  }

  /** What the file holds, once it is settled. */
  List<PlanLine> lines() {
    return withOrigin(requireNonNull(stored));
  }

  boolean hasLines() {
    return stored == null || !stored.isEmpty();
  }

  private Content content(List<PendingChange> changes, Set<PendingChange> next) {
    List<PlanLine> lines = new ArrayList<>();
    StringBuilder states = new StringBuilder();
    List<Integer> givenUp = new ArrayList<>();
    for (PendingChange change : changes) {
      for (PlanLine line : change.earlier) {
        if (kept.test(line)) {
          givenUp.add(lines.size());
          lines.add(line);
          states.append(SendProgress.SETTLED);
        }
      }
      if (keepsLineOf(change)) {
        lines.add(requireNonNull(change.line));
        states.append(
            change.outcome != null
                ? SendProgress.SETTLED
                : change.uncertain || next.contains(change)
                    ? SendProgress.SENDING
                    : SendProgress.WAITING);
      }
    }
    return new Content(lines, states.toString(), givenUp);
  }

  private byte[] bytes(Content content) {
    return PlanFiles.bytes(withOrigin(content.lines()));
  }

  private List<PlanLine> withOrigin(List<PlanLine> lines) {
    return lines.stream().map(line -> line.madeFor(origin)).toList();
  }

  private void put(byte[] file, Content content) {
    stored = null; // A call that fails may have replaced it.
    store.put(path, file);
    stored = content.lines();
    digest = Digests.hex(file);
  }

  private void note(SendProgress next) {
    if (!next.equals(progress)) {
      progress = next; // A call that fails may have stored it, and then it must be cleared.
      store.put(progressPath, Json.bytes(next));
    }
  }
}
