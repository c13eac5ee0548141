package dev.dynaferry.sink.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.Format;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.sort.HashRange;
import dev.dynaferry.engine.sort.Merge;
import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.item.Item;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes the data files of a snapshot in parts. Within a staged file, the items of a part lie
 * together, so a task writes one part after another and has one data file open, however many parts
 * there are.
 *
 * @param items files of {@linkplain #entry entries}
 */
public record SplitStage(
    StageResult<List<SortedFile>> items,
    StageResult<OutputFolder> output,
    Format format,
    StageResult<SchemaChoice> schemas)
    implements Stage<SplitStage.Task> {

  /**
   * A share of the staged files.
   *
   * @param first the number of its first data file in each part. The next is {@code tasks} greater.
   * @param fileBytes where data files end. It is fixed here, since every try must cut them alike.
   * @param part the part that it has reached
   * @param from the first staged file whose items of that part are still to be written
   */
  public record Task(
      List<SortedFile> staged,
      int first,
      int tasks,
      long fileBytes,
      int part,
      int from,
      List<DataFile> files) {
    private Task at(int nextPart, int nextFile, List<DataFile> written) {
      return new Task(staged, first, tasks, fileBytes, nextPart, nextFile, written);
    }
  }

  /** An item, to be sorted by the value that {@code split_by} gives it. */
  static SortEntry entry(String value, Item item) {
    return entry(value, item.json());
  }

  private static SortEntry entry(String value, byte[] content) {
    return new SortEntry(
        Integer.toUnsignedLong(value.hashCode()), value.getBytes(UTF_8), 0, content);
  }

  public StageResult<List<DataFile>> files() {
    return gather(Task::files);
  }

  @Override
  public List<Task> plan(RunView view) {
    List<SortedFile> staged = items.of(view);
    List<List<SortedFile>> shares =
        Lists.split(
            staged, view.tuning().tasksFor(SortedSequence.rawBytes(SortedSequence.each(staged))));
    List<Task> tasks = new ArrayList<>();
    for (List<SortedFile> share : shares) {
      tasks.add(
          new Task(share, tasks.size(), shares.size(), view.tuning().fileBytes(), 0, 0, List.of()));
    }
    return tasks;
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    List<Manifest.Part> parts = requireNonNull(schemas.of(step.view()).parts());
    double items = parts.stream().mapToLong(Manifest.Part::itemCount).sum();
    Task left = task;
    do {
      Manifest.Part part = parts.get(left.part());
      left = writeFile(left, part, part.itemCount() / items, step);
    } while (left.part() < parts.size() && !step.timeIsUp());
    return new Next<>(left, left.part() == parts.size());
  }

  /**
   * Writes a part's next data file, if it has items left. They are about a {@code share} of all.
   */
  private Task writeFile(Task task, Manifest.Part part, double share, Step step) {
    RunView view = step.view();
    OutputFolder folder = output.of(view);
    SortEntry place = entry(part.value(), new byte[0]);
    HashRange range = new HashRange(place.hash(), place.hash() + 1);
    int number = task.first() + task.tasks() * folder.filesOf(part.name(), task.files()).size();
    Schema schema = Json.fromTree(part.schema(), Schema.class);
    List<DataFile> files = new ArrayList<>(task.files());
    int next = task.from();
    try (DataFileWriter file = folder.data(part.name(), number, format, schema, view.tuning())) {
      long bytes = 0;
      for (; next < task.staged().size() && bytes < task.fileBytes(); next++) {
        Merge entries =
            Merge.ofShare(view.store(), view.tuning(), task.staged().get(next), range, share);
        long written = 0;
        for (SortEntry entry; (entry = entries.next()) != null; ) {
          if (entry.hasKeyOf(place)) {
            file.write(entry.item());
            bytes += entry.value().length;
            written++;
          }
        }
        step.progress(written);
      }
      if (bytes > 0) {
        files.add(file.finish());
      }
    }
    return next < task.staged().size()
        ? task.at(task.part(), next, files)
        : task.at(task.part() + 1, 0, files);
  }
}
