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
   * A task's state lists its staged files, so it reads no more than these while there are tasks to
   * spare.
   */
  private static final int FILES_PER_TASK = 256;

  /**
   * A stretch of slices, each of which is one part of one staged file. They are numbered part by
   * part.
   *
   * @param first the number of its first data file in each part. The next is {@code tasks} greater.
   * @param fileBytes where data files end. It is fixed here, since every try must cut them alike.
   * @param next the first slice that is still to be written
   */
  public record Task(
      List<SortedFile> staged,
      int first,
      int tasks,
      long fileBytes,
      int next,
      int end,
      List<DataFile> files) {
    private Task at(int slice, List<DataFile> written) {
      return new Task(staged, first, tasks, fileBytes, slice, end, written);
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

  /**
   * Tasks divide the parts among them as far as they can, since a part has a file from each that
   * writes it.
   */
  @Override
  public List<Task> plan(RunView view) {
    List<SortedFile> staged = items.of(view);
    List<Manifest.Part> parts = requireNonNull(schemas.of(view).parts());
    int taskCount = view.tuning().tasksFor(SortedSequence.rawBytes(SortedSequence.each(staged)));
    List<List<SortedFile>> shares =
        Lists.split(staged, Math.min(taskCount, 1 + staged.size() / FILES_PER_TASK));
    List<Task> tasks = new ArrayList<>();
    for (List<SortedFile> share : shares) {
      int stretches = taskCount / shares.size();
      int start = 0;
      for (int stretch = 1; stretch <= stretches; stretch++) {
        int end = sliceAfter(itemsIn(parts) * stretch / stretches, parts, share.size());
        if (start < end) {
          tasks.add(
              new Task(
                  share,
                  tasks.size(),
                  taskCount,
                  view.tuning().fileBytes(),
                  start,
                  end,
                  List.of()));
        }
        start = end;
      }
    }
    return tasks;
  }

  /** The slice that so many of all items precede, if each part is spread evenly over the files. */
  private static int sliceAfter(long items, List<Manifest.Part> parts, int files) {
    long left = items;
    for (int part = 0; part < parts.size(); part++) {
      long own = parts.get(part).itemCount();
      if (left < own) {
        return part * files + (int) (left * files / own);
      }
      left -= own;
    }
    return parts.size() * files;
  }

  private static long itemsIn(List<Manifest.Part> parts) {
    return parts.stream().mapToLong(Manifest.Part::itemCount).sum();
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    List<Manifest.Part> parts = requireNonNull(schemas.of(step.view()).parts());
    Task left = task;
    do {
      Manifest.Part part = parts.get(left.next() / left.staged().size());
      left = writeFile(left, part, (double) part.itemCount() / itemsIn(parts), step);
    } while (left.next() < left.end() && !step.timeIsUp());
    return new Next<>(left, left.next() == left.end());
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
    int perPart = task.staged().size();
    int next = task.next();
    int end = Math.min(task.end(), (next / perPart + 1) * perPart);
    try (DataFileWriter file = folder.data(part.name(), number, format, schema, view.tuning())) {
      long bytes = 0;
      for (; next < end && bytes < task.fileBytes(); next++) {
        Merge entries =
            Merge.ofShare(
                view.store(), view.tuning(), task.staged().get(next % perPart), range, share);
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
    return task.at(next, files);
  }
}
