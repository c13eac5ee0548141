package dev.dynaferry.staging;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.run.RunView;
import dev.dynaferry.run.Shares;
import dev.dynaferry.run.Stage;
import dev.dynaferry.run.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One round of merging many piles into fewer, so that no task ever reads more than {@link
 * Tuning#fanIn} at once. A round costs one pass over the data, and is skipped if they are few
 * enough.
 */
public final class Compaction extends Stage<Compaction.Task> {
  /** Enough, at a fan-in of 32, for 33 million piles. */
  private static final int ROUNDS = 4;

  /** A range of the piles that become pile number {@code group}. */
  public record Part(int group, List<Pile> piles, HashRange range) {}

  /** A file of pile number {@code group}. */
  public record Output(int group, SortedFile file) {}

  /** The parts left, the first of them to be resumed {@code after} a place. */
  public record Task(List<Part> parts, @Nullable Entry after, List<Output> outputs) {}

  private final Function<RunView, List<Pile>> source;
  private final @Nullable Compaction previous;

  private Compaction(
      String name, Function<RunView, List<Pile>> source, @Nullable Compaction previous) {
    super(name, Task.class);
    this.source = source;
    this.previous = previous;
  }

  /** The last of the rounds that compact a source's piles. */
  public static Compaction of(String name, Function<RunView, List<Pile>> source) {
    Compaction round = new Compaction(name + "-1", source, null);
    for (int number = 2; number <= ROUNDS; number++) {
      round = new Compaction(name + "-" + number, round::piles, round);
    }
    return round;
  }

  /** The rounds up to this one, as stages of a run. */
  public List<Stage<?>> rounds() {
    List<Stage<?>> rounds = previous == null ? new ArrayList<>() : previous.rounds();
    rounds.add(this);
    return rounds;
  }

  /** The piles after this round. */
  public List<Pile> piles(RunView view) {
    List<Pile> before = source.apply(view);
    if (before.size() <= view.tuning().fanIn()) {
      return before;
    }
    Map<Integer, List<SortedFile>> groups = new TreeMap<>();
    for (Task task : view.results(this)) {
      task.outputs()
          .forEach(
              output ->
                  groups
                      .computeIfAbsent(output.group(), group -> new ArrayList<>())
                      .add(output.file()));
    }
    // No results means that a worker with a larger fan-in planned this round, and skipped it.
    return groups.isEmpty() ? before : groups.values().stream().map(Pile::new).toList();
  }

  @Override
  protected List<Task> plan(RunView view) {
    List<Pile> piles = source.apply(view);
    int fanIn = view.tuning().fanIn();
    if (piles.size() <= fanIn) {
      return List.of();
    }
    int tasks = view.tuning().tasksFor(Pile.rawBytes(piles));
    List<List<Pile>> groups = Shares.of(piles, (piles.size() + fanIn - 1) / fanIn);
    int ranges = (tasks + groups.size() - 1) / groups.size();
    List<Part> parts = new ArrayList<>();
    for (int group = 0; group < groups.size(); group++) {
      for (int i = 0; i < ranges; i++) {
        HashRange range = HashRange.parts(i, i + 1, ranges);
        parts.add(new Part(group, Pile.within(groups.get(group), range), range));
      }
    }
    return Shares.of(parts, tasks).stream().map(share -> new Task(share, null, List.of())).toList();
  }

  @Override
  protected Next<Task> step(Task task, Step step) {
    RunView view = step.view();
    Part part = task.parts().get(0);
    Merge merge = new Merge(view.store(), view.tuning(), part.piles(), part.range(), task.after());
    List<Output> outputs = new ArrayList<>(task.outputs());
    Entry last = null;
    do {
      try (SortedWriter writer = new SortedWriter(view.store(), view.newStagedPath())) {
        while (writer.rawBytes() < view.tuning().fileBytes() && merge.peek() != null) {
          last = requireNonNull(merge.next());
          writer.add(last);
        }
        writer
            .finish()
            .ifPresent(
                file -> {
                  outputs.add(new Output(part.group(), file));
                  step.progress(file.entries());
                });
      }
      // Entries may tie, so a step can stop only where the next one is greater.
    } while (merge.peek() != null
        && (!step.timeIsUp() || requireNonNull(merge.peek()).compareTo(requireNonNull(last)) == 0));
    if (merge.peek() != null) {
      return unfinished(new Task(task.parts(), requireNonNull(last).place(), outputs));
    }
    List<Part> left = task.parts().subList(1, task.parts().size());
    return new Next<>(new Task(left, null, outputs), left.isEmpty());
  }
}
