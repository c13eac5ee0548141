package dev.dynaferry.source.past;

import dev.dynaferry.base.Lists;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.engine.CheckStage;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.engine.sort.CompactStage;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.WindowCounts;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import dev.dynaferry.transform.Slips;
import java.util.List;

/**
 * The changes that a table had in a window, for {@code history} and {@code rewind}.
 *
 * @param transform its {@code where} and {@code only_columns} choose among them
 */
public record PastChanges(
    Table table, Stores stores, ChangeWindow window, TransformSettings transform) {

  /** What they are read for. */
  public enum Use {
    /** Removals by time to live are shown too. */
    SHOW,
    /** Those that are not chosen are staged too, since they must not be taken back with others. */
    TAKE_BACK
  }

  /** {@link StagedChange}s, by key and then in the order in which they were made. */
  public record Staged(
      StageResult<List<SortedSequence>> changes, StageResult<ChangeChoice> choice) {}

  /** Throws BAD_INPUT if the choice's slips stop the run, and otherwise gives the warnings. */
  public interface Judge {
    List<String> judge(Slips slips, WindowCounts counts, RunView run);
  }

  /** Adds the stages that read them. */
  public Staged read(StageList stages, StageResult<TableState> state, Use use, Judge judge) {
    StageResult<ChangeChoice> choice =
        run -> new ChangeChoice(transform, state.of(run).definition().key(), run.run().created());
    stages.check("check-choice", choice::of);
    StageResult<ChangeOrigin> origin =
        stages.act("choose-origin", ChangeOrigin.class, step -> choose(state, step));
    NativeExports exporting = new NativeExports(stages, table, stores, window.exportRoot());
    var exports =
        exporting.add(
            state,
            origin.map(
                chosen ->
                    chosen.exports().stream()
                        .map(span -> new NativeExports.Wanted(span.from(), span.to()))
                        .toList()));
    var ofExports =
        stages
            .add("read-increments", new ReadIncrementsStage(stores, exports, choice, use))
            .gather(task -> List.of(task.staged()));
    exporting.addDeletion(exports);
    var ofStream =
        stages
            .add("read-stream", new ReadStreamStage(table, state, origin, choice, use))
            .gather(task -> List.of(task.staged()));
    StageResult<ChangeIntake.Staged> staged =
        run -> ChangeIntake.Staged.together(Lists.join(ofExports.of(run), ofStream.of(run)));
    stages.add(
        "count-changes",
        new CheckStage(
            run -> {
              ChangeIntake.Staged all = staged.of(run);
              return Tally.NONE
                  .with(Report.WINDOW_CHANGES, all.counts())
                  .warning(
                      judge.judge(choice.of(run).search(all.slips()).slips(), all.counts(), run));
            }));
    return new Staged(
        CompactStage.addRounds(stages, "compact-changes", staged.map(ChangeIntake.Staged::files)),
        choice);
  }

  private ChangeOrigin choose(StageResult<TableState> state, Step step) {
    ChangeOrigin origin =
        ChangeOrigin.choose(table, state.of(step.view()), window, step.view().host());
    step.add(origin.reported());
    return origin;
  }
}
