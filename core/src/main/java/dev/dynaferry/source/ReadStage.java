package dev.dynaferry.source;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.engine.DeleteFilesStage;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.transform.NameRule;
import dev.dynaferry.transform.SlipSearch;
import dev.dynaferry.transform.Slips;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves the records of any source into any sink.
 *
 * @param transforms what happens to them on the way; null for nothing
 */
public record ReadStage<C, S>(
    Source<C> source, @Nullable StageResult<RecordTransform> transforms, Sink<S> sink)
    implements Stage<ReadStage.Task> {
  /** The source's cursor, the sink's state, and what the records say of the transform. */
  public record Task(JsonNode cursor, JsonNode state, SlipSearch.Findings found) {}

  public ReadStage(Source<C> source, Sink<S> sink) {
    this(source, null, sink);
  }

  /** What each task left in the sink. */
  public StageResult<List<S>> states() {
    return gather(task -> List.of(sinkState(task)));
  }

  /**
   * Adds this stage, and one that judges what the source has found, and the transform's slips.
   * After a scan, its checkpoints are deleted, since their cursors hold keys that the transform may
   * hide.
   */
  public ReadStage<C, S> addWithNameCheck(StageList stages, String name, NameRule rule) {
    stages.add(name, this);
    source.addStagesAfterReading();
    if (source.scans()) {
      stages.add(
          "forget-cursors",
          DeleteFilesStage.ofCheckpoints(stages, this, run -> findings(run).names().any()));
    }
    stages.add(
        "check-names", slipCheck((slips, run) -> Lists.join(review(run), slips.judge(rule))));
    return this;
  }

  /** A later stage, which judges what the records have shown to be wrong with the transform. */
  public Stage<?> slipCheck(BiFunction<Slips, RunView, List<String>> judge) {
    return new SlipCheckStage(source, requireNonNull(transforms), this::findings, judge);
  }

  private SlipSearch.Findings findings(RunView run) {
    return run.results(this).stream()
        .map(Task::found)
        .reduce(SlipSearch.Findings.NONE, SlipSearch.Findings::plus);
  }

  /** The columns that the source has met, if it knows of any beside its records' attributes. */
  public List<String> columns(RunView run) {
    return source instanceof ColumnSource<C> columnar
        ? ends(run).stream().flatMap(end -> columnar.columns(end).stream()).toList()
        : List.of();
  }

  /** The source's warnings. It may fail the run instead. */
  public List<String> review(RunView run) {
    return source.review(ends(run), run);
  }

  private List<C> ends(RunView run) {
    return run.results(this).stream().map(this::cursor).toList();
  }

  @Override
  public boolean scans() {
    return source.scans();
  }

  @Override
  public List<Task> plan(RunView run) {
    return source.split(run).stream()
        .map(
            cursor ->
                new Task(Json.tree(cursor), Json.tree(sink.empty()), SlipSearch.Findings.NONE))
        .toList();
  }

  @Override
  public Next<Task> step(Task task, Step step) {
    RecordTransform transform = transforms == null ? null : transforms.of(step.view());
    SlipSearch names = transform == null ? null : transform.search(task.found());
    try (Sink.Receiver<S> receiver = sink.open(sinkState(task), step)) {
      BooleanSupplier wantsMore =
          () -> receiver.wantsMore() && (names == null || names.wantsMore());
      Next<C> left;
      try {
        left =
            source.read(
                cursor(task),
                step,
                new Source.Reader() {
                  @Override
                  public void add(InputRecord read) {
                    InputRecord record = transform == null ? read : transform.apply(read, names);
                    if (record == null) {
                      step.count(Counts.ofFiltered(1).plus(Counts.ofRead(1)));
                      receiver.leftOut(read);
                    } else {
                      receiver.add(record);
                    }
                  }

                  @Override
                  public boolean wantsMore() {
                    return wantsMore.getAsBoolean();
                  }
                });
      } catch (Failure e) {
        throw receiver.explain(e);
      }
      if (names != null && source instanceof ColumnSource<C> columnar) {
        names.noteColumns(columnar.columns(left.state()));
      }
      Task next =
          new Task(
              Json.tree(left.state()),
              Json.tree(receiver.finish()),
              names == null ? task.found() : names.findings());
      return new Next<>(next, left.finished() || !wantsMore.getAsBoolean());
    }
  }

  private S sinkState(Task task) {
    return Json.fromTree(task.state(), sink, Sink.class);
  }

  private C cursor(Task task) {
    return Json.fromTree(task.cursor(), source, Source.class);
  }
}
