package dev.dynaferry.engine.sort;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Lists;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One round of merging many sequences into fewer, so that no task ever reads more than {@link
 * Tuning#fanIn} at once. It merges no more of them than that takes, so it costs one pass over the
 * data at most.
 */
public record CompactStage(StageResult<List<SortedSequence>> source)
    implements Stage<CompactStage.Task> {
  /** Enough, at a fan-in of 32, for 33 million sequences. */
  private static final int ROUNDS = 4;

  /** A range of the sequences that become one. {@code group} is the place of the first of them. */
  public record GroupRange(int group, List<SortedSequence> sequences, HashRange range) {}

  /** A file of the sequence that a {@link GroupRange} is part of. */
  public record GroupFile(int group, SortedFile file) {}

  /** The parts left, the first of them to be resumed {@code after} a place. */
  public record Task(List<GroupRange> parts, @Nullable SortEntry after, List<GroupFile> outputs) {}

  /** Adds the rounds that turn some sorted files into few enough sequences to merge at once. */
  public static StageResult<List<SortedSequence>> addRounds(
      StageList stages, String name, StageResult<List<SortedFile>> files) {
    StageResult<List<SortedSequence>> merged = files.map(SortedSequence::each);
    for (int round = 1; round <= ROUNDS; round++) {
      merged = stages.add(name + "-" + round, new CompactStage(merged))::sequences;
    }
    return merged;
  }

  /** The sequences after this round. */
  private List<SortedSequence> sequences(RunView view) {
    List<SortedSequence> before = source.of(view);
    if (before.size() <= view.tuning().fanIn()) {
      return before;
    }
    SortedMap<Integer, List<SortedFile>> groups = new TreeMap<>();
    for (GroupFile output : gather(Task::outputs).of(view)) {
      groups.computeIfAbsent(output.group(), group -> new ArrayList<>()).add(output.file());
    }
    // No results means that a worker with a larger fan-in planned this round, and skipped it.
    return Lists.join(
        before.subList(0, groups.isEmpty() ? before.size() : groups.firstKey()),
        groups.values().stream().map(SortedSequence::new).toList());
  }

  @Override
  public List<Task> plan(RunView view) {
    List<SortedSequence> sequences = source.of(view);
    int fanIn = view.tuning().fanIn();
    int surplus = sequences.size() - fanIn;
    if (surplus <= 0) {
      return List.of();
    }
    int groupsNeeded = (surplus + fanIn - 2) / (fanIn - 1); // Each leaves one in place of fanIn.
    int first = Math.max(0, fanIn - groupsNeeded);
    List<SortedSequence> toMerge = sequences.subList(first, sequences.size());
    int tasks = view.tuning().tasksFor(SortedSequence.rawBytes(toMerge));
    List<List<SortedSequence>> groups = Lists.split(toMerge, (toMerge.size() + fanIn - 1) / fanIn);
    int ranges = (tasks + groups.size() - 1) / groups.size();
    List<GroupRange> parts = new ArrayList<>();
    for (List<SortedSequence> group : groups) {
      for (int i = 0; i < ranges; i++) {
        HashRange range = HashRange.parts(i, i + 1, ranges);
        parts.add(new GroupRange(first, SortedSequence.within(group, range), range));
      }
      first += group.size();
    }
    return Lists.split(parts, tasks).stream()
        .map(share -> new Task(share, null, List.of()))
        .toList();
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    RunView view = step.view();
    GroupRange part = task.parts().get(0);
    Merge merge =
        new Merge(view.store(), view.tuning(), part.sequences(), part.range(), task.after());
    List<GroupFile> outputs = new ArrayList<>(task.outputs());
    SortEntry last = null;
    do {
      try (SortedWriter writer = new SortedWriter(view.store(), view.newStagedPath())) {
        while (writer.rawBytes() < view.tuning().fileBytes() && merge.peek() != null) {
          last = requireNonNull(merge.next());
          writer.add(last);
        }
        SortedFile file = writer.finish().orElse(null);
        if (file != null) {
          outputs.add(new GroupFile(part.group(), file));
          step.progress(file.entries());
        }
      }
      // Entries may tie, so a step can stop only where the next one is greater.
    } while (merge.peek() != null
        && (!step.timeIsUp() || requireNonNull(merge.peek()).compareTo(requireNonNull(last)) == 0));
    if (merge.peek() != null) {
      return unfinished(new Task(task.parts(), requireNonNull(last).place(), outputs));
    }
    List<GroupRange> left = task.parts().subList(1, task.parts().size());
    return new Next<>(new Task(left, null, outputs), left.isEmpty());
  }
}
