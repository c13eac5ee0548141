package dev.dynaferry.source.past;

import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Lists;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.item.TypedJson;
import dev.dynaferry.item.Value;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.file.common.DecodedText;
import dev.dynaferry.source.file.common.InputFile;
import dev.dynaferry.source.file.common.JsonValues;
import dev.dynaferry.source.file.common.Span;
import dev.dynaferry.source.file.common.TextWindow;
import dev.dynaferry.store.Stores;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stages a window's changes from incremental exports, if they come from there.
 *
 * @param exports the files of each, in the order of time
 */
record ReadIncrementsStage(
    Stores stores,
    StageResult<List<InputFiles>> exports,
    StageResult<ChangeChoice> choice,
    PastChanges.Use use)
    implements Stage<ReadIncrementsStage.Task> {

  /** A file of the export with some number, which has each key once at most. */
  record Increment(int export, InputFile file) {}

  record Task(List<Increment> left, ChangeIntake.Staged staged) {}

  @Override
  public List<Task> plan(RunView run) {
    List<Increment> files = new ArrayList<>();
    List<InputFiles> all = exports.of(run);
    for (int export = 0; export < all.size(); export++) {
      for (InputFile file : all.get(export).files()) {
        files.add(new Increment(export, file));
      }
    }
    long bytes = files.stream().mapToLong(each -> each.file().file().size()).sum();
    return Lists.split(files, run.tuning().tasksFor(bytes)).stream()
        .map(some -> new Task(some, ChangeIntake.Staged.NONE))
        .toList();
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    ChangeIntake intake = new ChangeIntake(choice.of(step.view()), use, task.staged(), step.view());
    List<Increment> left = task.left();
    do {
      read(left.get(0), intake, step);
      left = left.subList(1, left.size());
    } while (!left.isEmpty() && !step.timeIsUp());
    return new Next<>(new Task(left, intake.finish()), left.isEmpty());
  }

  private void read(Increment increment, ChangeIntake intake, Step step) {
    InputFile file = increment.file();
    try (DecodedText source = new DecodedText(file, stores.open(file.root()), null)) {
      TextWindow text = new TextWindow(file.name(), source);
      long lines = 0;
      for (; text.skipSpace() >= 0; lines++) {
        PastChange change = parse(text.take(text.lineLength()), file.name(), lines + 1);
        if (!Objects.equals(change.before(), change.after())) {
          intake.add(change, true, increment.export());
        }
        text.releaseTaken();
        step.progress(1);
        if (step.isOverdue()) {
          throw Failure.badInput(
              "Cannot read %s: it is too large for one step of a function. Nothing was changed. Give a shorter window, or leave out --stack",
              file.name());
        }
      }
      source.verify(lines);
    }
  }

  private static PastChange parse(Span json, String file, long line) {
    try {
      Map<String, Value> fields = fields(JsonValues.parse(json, PlainJson::read));
      Value micros = fields(fields.get("Metadata")).get("WriteTimestampMicros");
      // DynamoDB's guide shows it both as typed JSON and as plain text.
      String digits =
          PlainJson.display(
              micros instanceof Value.MapOf
                  ? TypedJson.decode(micros)
                  : requireNonNullElse(micros, Value.NULL));
      if (!digits.matches("\\d{1,18}")) {
        throw new InvalidRecord("it has no WriteTimestampMicros");
      }
      return new PastChange(
          Instant.EPOCH.plus(Long.parseLong(digits), ChronoUnit.MICROS),
          item(fields.get(PlanLine.KEYS)),
          fields.containsKey(PlanLine.OLD_IMAGE) ? item(fields.get(PlanLine.OLD_IMAGE)) : null,
          fields.containsKey(PlanLine.NEW_IMAGE) ? item(fields.get(PlanLine.NEW_IMAGE)) : null,
          false);
    } catch (InvalidRecord e) {
      throw Failure.badInput(
          "Cannot read line %s of DynamoDB's export %s: %s. Nothing was changed",
          line, file, e.getMessage());
    }
  }

  private static Item item(@Nullable Value typed) {
    return Item.wrap(TypedJson.decodeAttributes(fields(typed)));
  }

  private static Map<String, Value> fields(@Nullable Value value) {
    if (value instanceof Value.MapOf object) {
      return object.entries();
    }
    throw new InvalidRecord("it is not the change of an item");
  }
}
