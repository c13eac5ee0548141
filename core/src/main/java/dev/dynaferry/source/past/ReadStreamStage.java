package dev.dynaferry.source.past;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.TimeSpan;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.source.stream.SpanReader;
import dev.dynaferry.source.stream.StreamGap;
import dev.dynaferry.source.stream.StreamNeeds;
import dev.dynaferry.source.stream.StreamReader;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stages a window's changes from the stream, if they come from there. One task reads all shards,
 * and numbers the records as it gets them, which keeps each item's in order.
 */
record ReadStreamStage(
    Table table,
    StageResult<TableState> state,
    StageResult<ChangeOrigin> origin,
    StageResult<ChangeChoice> choice,
    PastChanges.Use use)
    implements Stage<ReadStreamStage.Task> {

  /**
   * @param position null until the window is over by DynamoDB's clock
   * @param records how many have been read
   */
  record Task(SpanReader.@Nullable Position position, long records, ChangeIntake.Staged staged) {}

  @Override
  public List<Task> plan(RunView run) {
    return origin.of(run).stream() == null
        ? List.of()
        : List.of(new Task(null, 0, ChangeIntake.Staged.NONE));
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    return explained(state.of(step.view()), () -> read(task, step));
  }

  private Next<Task> read(Task task, Step step) {
    RunView view = step.view();
    TimeSpan span = origin.of(view).span();
    String arn = requireNonNull(origin.of(view).stream());
    ChangeStream stream = table.stream(arn);
    SpanReader.Position from =
        task.position() != null ? task.position() : SpanReader.begin(stream, span).orElse(null);
    if (from == null) {
      view.host().sleep(StreamReader.REST);
      return unfinished(task);
    }
    SpanReader reader = new SpanReader(stream, from, view.host());
    ChangeIntake intake = new ChangeIntake(choice.of(view), use, task.staged(), view);
    long records = task.records();
    boolean done;
    do {
      List<ChangeStream.Event> events = reader.next();
      for (ChangeStream.Event event : events) {
        intake.add(PastChange.of(event), span.contains(event.time()), records++);
      }
      step.progress(events.size());
      done = reader.isDone();
    } while (!done && !step.timeIsUp());
    if (!done
        && table.describe().map(TableState::stream).filter(on -> on.arn().equals(arn)).isEmpty()) {
      // Its last shards will never have children.
      throw new StreamGap("it has been turned off");
    }
    return new Next<>(new Task(reader.position(), records, intake.finish()), done);
  }

  /** Does some work on a table's stream, and says what to do if that is denied or finds a gap. */
  static <T> T explained(TableState table, Supplier<T> work) {
    try {
      return StreamNeeds.explainingDenial("Reading changes", table, work);
    } catch (StreamGap gap) {
      throw new Failure(
              Failure.Kind.BAD_INPUT,
              "Cannot read the whole window from the stream: %s. Nothing was changed. Run the command again, which takes exports if it must"
                  .formatted(gap.reason()),
              gap)
          .loggedInFull();
    }
  }
}
