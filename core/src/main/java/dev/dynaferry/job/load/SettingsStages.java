package dev.dynaferry.job.load;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.apply.PrepareTableStage;
import dev.dynaferry.apply.PreparedTable;
import dev.dynaferry.apply.TimeToLiveSwitch;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TransformSettings;
import dev.dynaferry.engine.CheckStage;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.job.load.input.BackupInput;
import dev.dynaferry.plan.survey.DroppedTable;
import dev.dynaferry.plan.survey.TargetSurvey;
import dev.dynaferry.report.TimeToLiveFate;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.table.AwsCliCommands;
import dev.dynaferry.table.SettingsReading;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import dev.dynaferry.table.Tables;
import dev.dynaferry.transform.Transform;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The stage that compares the settings of a source table with those of a load's table, and gives a
 * new table the source's time to live. A load of a snapshot only says that time to live is off.
 */
record SettingsStages(StageList stages, LoadSpec spec, Tables tables) {
  /** For a diff. */
  void compare(StageResult<TargetSurvey> survey) {
    add(
        survey,
        (found, step) -> {
          TableState state = requireNonNull(found.existing());
          return SettingsReport.comparing(
              allOfSource(found), SettingsReading.read(table(), state, state.definition()));
        });
  }

  /** For a dry run: says what would become of time to live. */
  void preview(StageResult<TargetSurvey> survey) {
    addForSnapshot(
        (expiry, run) -> {
          // A table that replaces another may get that one's time to live.
          TargetSurvey found = survey.of(run);
          return found.existing() == null && found.dropped() == null
              ? expiry.report(false, null)
              : Tally.NONE;
        });
    add(
        survey,
        (found, step) -> {
          DroppedTable dropped = found.dropped();
          SettingsReading own =
              found.existing() == null
                  ? SettingsReading.ofTimeToLive(null)
                  : SettingsReading.readTimeToLive(table());
          if (found.existing() != null
              && spec.target().tableHandling() != TableHandling.DROP_AND_CREATE) {
            return SettingsReport.comparing(timeToLiveOfSource(), own);
          }
          if (own.timeToLive() == null && dropped != null) {
            own = own.withTimeToLive(dropped.settings().timeToLiveAttribute());
          }
          return carry(
              timeToLiveOfSource(),
              own,
              found,
              Optional::of,
              TimeToLiveFate.State.WOULD_BE_TURNED_ON);
        });
  }

  /**
   * For a copy whose items are in. Any sooner, a copy that is resumed or checked would miss those
   * that had expired.
   */
  void finish(StageResult<TargetSurvey> survey, PrepareTableStage prepare) {
    addForSnapshot(
        (expiry, run) ->
            prepare
                .newTable()
                .of(run)
                .filter(settings -> settings.timeToLiveAttribute() == null)
                .map(
                    settings ->
                        expiry.report(
                            survey.of(run).existing() != null, prepare.prepared().of(run).state()))
                .orElse(Tally.NONE));
    add(
        survey,
        (found, step) ->
            prepare
                .newTable()
                .of(step.view())
                .map(
                    settings ->
                        finishNew(settings, prepare.prepared().of(step.view()), found, step))
                .orElseGet(
                    () ->
                        SettingsReport.comparing(
                            timeToLiveOfSource(), SettingsReading.readTimeToLive(table()))));
  }

  /** For a restore into a table that has got time to live since its backup. */
  void warnOfExpiry(
      StageResult<TargetSurvey> survey, StageResult<Optional<TableSettings>> present) {
    if (!(spec.input() instanceof BackupInput restore)) {
      return;
    }
    stages.act(
        "warn-of-expiry",
        Boolean.class,
        step -> {
          String attribute =
              present.of(step.view()).map(TableSettings::timeToLiveAttribute).orElse(null);
          if (attribute == null || attribute.equals(restore.settings().timeToLiveAttribute())) {
            return false;
          }
          TableState state = survey.of(step.view()).table().orElseThrow();
          step.warn(
              List.of(
                  "Time to live has been turned on for "
                      + attribute
                      + " since the backup, so restored items can expire. To turn it off: "
                      + AwsCliCommands.of(table(), state).switchTimeToLive(attribute, false)));
          return true;
        });
  }

  private SettingsReport finishNew(
      TableSettings settings, PreparedTable prepared, TargetSurvey survey, Step step) {
    TimeToLiveSwitch life = new TimeToLiveSwitch(table(), prepared);
    Function<String, String> commandFor =
        attribute -> AwsCliCommands.of(table(), prepared.state()).switchTimeToLive(attribute, true);
    SettingsReading source = allOfSource(survey);
    String off = "Time to live is off, so nothing in " + spec.target().table() + " expires. ";
    List<String> warnings = new ArrayList<>();
    if (!source.knowsTimeToLive() && settings.timeToLiveAttribute() == null) {
      warnings.add(
          off
              + "If the source has it on, put its attribute into: "
              + commandFor.apply("ATTRIBUTE"));
    }
    SettingsReport report =
        carry(
            source,
            SettingsReading.of(settings, prepared.state()),
            survey,
            attribute ->
                life.turnOn(
                    attribute,
                    step,
                    refusal ->
                        warnings.add(
                            off
                                + refusal.getMessage()
                                + ". To turn it on: "
                                + commandFor.apply(attribute))),
            TimeToLiveFate.State.TURNED_ON);
    return report.withWarnings(warnings);
  }

  /**
   * A new table gets the source's time to live, unless it has one from the table that it replaces.
   *
   * @param turnOn gives the attribute by which the table's items expire afterwards
   */
  private SettingsReport carry(
      SettingsReading source,
      SettingsReading table,
      TargetSurvey survey,
      Function<String, Optional<String>> turnOn,
      TimeToLiveFate.State stateIfOn) {
    String attribute = source.timeToLive();
    if (attribute == null || table.timeToLive() != null || !table.knowsTimeToLive()) {
      return SettingsReport.comparing(source, table);
    }
    String now = isRemoved(attribute, survey) ? null : turnOn.apply(attribute).orElse(null);
    return SettingsReport.comparing(source, table.withTimeToLive(now))
        .withTimeToLive(
            attribute, attribute.equals(now) ? stateIfOn : TimeToLiveFate.State.LEFT_OFF);
  }

  /** Whether {@code remove} or {@code only_columns} leaves an attribute out. */
  private boolean isRemoved(String attribute, TargetSurvey survey) {
    TransformSettings all = spec.target().transform();
    return new Transform(
            new TransformSettings(
                Map.of(), null, List.of(), all.remove(), all.onlyColumns(), List.of()),
            spec.target().identifying(survey.definition().key()))
        .alters(attribute);
  }

  private SettingsReading allOfSource(TargetSurvey survey) {
    TableState state = requireNonNull(survey.input().table());
    return renamed(SettingsReading.read(source(), state, transform().applyTo(state.definition())));
  }

  private SettingsReading timeToLiveOfSource() {
    return renamed(SettingsReading.readTimeToLive(source()));
  }

  private SettingsReading renamed(SettingsReading source) {
    String attribute = source.timeToLive();
    return attribute == null ? source : source.withTimeToLive(transform().renamed(attribute));
  }

  private void add(
      StageResult<TargetSurvey> survey, BiFunction<TargetSurvey, Step, SettingsReport> work) {
    if (spec.sourceTable().isPresent()) {
      stages.act(
          "settings",
          SettingsReport.class,
          step -> {
            SettingsReport report = work.apply(survey.of(step.view()), step);
            report.addTo(step);
            return report;
          });
    }
  }

  private void addForSnapshot(BiFunction<SnapshotExpiry, RunView, Tally> report) {
    InputFiles files = spec.input().inputFiles().orElse(null);
    if (files != null) {
      SnapshotExpiry expiry = new SnapshotExpiry(files, spec.target(), table());
      stages.add("settings", new CheckStage(run -> report.apply(expiry, run)));
    }
  }

  private Transform transform() {
    return Transform.of(spec.target().transform());
  }

  private Table source() {
    return spec.sourceTable().orElseThrow().openIn(tables);
  }

  private Table table() {
    return tables.open(spec.target().connection(), spec.target().table());
  }
}
