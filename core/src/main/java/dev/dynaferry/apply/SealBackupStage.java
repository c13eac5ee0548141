package dev.dynaferry.apply;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.config.Format;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.sort.SortedFile;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.format.schema.Shape;
import dev.dynaferry.plan.survey.DroppedTable;
import dev.dynaferry.plan.survey.TargetSurvey;
import dev.dynaferry.report.Report;
import dev.dynaferry.sink.snapshot.ConvertStage;
import dev.dynaferry.sink.snapshot.OutputFolder;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableSettings;
import java.util.List;
import java.util.Optional;

/** Completes a backup by storing its manifest, with the table's definition and settings. */
public record SealBackupStage(
    Table table, StageResult<TargetSurvey> surveyed, StageResult<List<DataFile>> dataFiles)
    implements Stage<TableSettings> {

  /** Adds the stages that back up a table, if there is one, and gives its settings. */
  public static StageResult<Optional<TableSettings>> backUp(
      StageList stages,
      Table table,
      StageResult<TargetSurvey> survey,
      StageResult<List<SortedFile>> items) {
    // This format needs no columns.
    StageResult<Schema> schema =
        survey.map(found -> Schema.of(found.definition().key(), new Shape(), null));
    StageResult<Optional<List<SortedFile>>> wanted =
        view -> survey.of(view).table().map(existing -> items.of(view));
    ConvertStage data =
        stages.add(
            "back-up",
            new ConvertStage(wanted, SealBackupStage::dataFolder, Format.DYNAMODB_JSON, schema));
    return stages
        .add("seal-backup", new SealBackupStage(table, survey, data.files()))
        .gather(List::of)
        .map(settings -> settings.stream().findFirst());
  }

  private static OutputFolder folder(RunView view) {
    return OutputFolder.ofBackup(view.store(), view.run().owner(), view.run().id());
  }

  /** A backup that is taken again has files of its own, so the last one is whole until then. */
  private static OutputFolder dataFolder(RunView view) {
    OutputFolder backup = folder(view);
    return view.round() == 0
        ? backup
        : new OutputFolder(
            backup.store(), backup.name(), backup.folder() + "/retaken-" + view.round(), null);
  }

  @Override
  public boolean writes() {
    return true;
  }

  @Override
  public List<TableSettings> plan(RunView view) {
    return surveyed.of(view).existing() == null ? List.of() : List.of(TableSettings.NONE);
  }

  @Override
  public Next<TableSettings> step(TableSettings unknown, Step step) {
    RunView view = step.view();
    TargetSurvey survey = surveyed.of(view);
    if (view.round() > 0 && !survey.isStillThere(table)) {
      // A scan of a vanishing table must not replace a backup.
      throw PreparedTable.changedMeanwhile(table);
    }
    DroppedTable dropped = survey.dropped();
    TableSettings settings =
        dropped == null ? table.settings() : dropped.completing(table.settings());
    Manifest manifest =
        Manifest.ofBackup(
            view.run().id(),
            view.run().created(),
            dataFiles.of(view),
            table.name(),
            requireNonNull(survey.existing()).definition(),
            settings);
    String path = folder(view).path(Manifest.FILE);
    view.store().put(path, manifest.bytes());
    step.report(Report.BACKUP, view.store().locate(path));
    return finished(settings);
  }
}
