package dev.dynaferry.job.load.input;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.dynaferry.base.Amount;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.job.SourceTable;
import dev.dynaferry.plan.LineRules;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** What a load reads. Each case is stored with its run, under its {@code JsonTypeName}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
public sealed interface LoadInput
    permits InputInFiles, TableInput, UndoInput, RewindInput, OwnItems, EmptyTheTable, NewIndexes {
  /**
   * What an input needs in order to be read.
   *
   * @param compares whether the load is a {@code diff}
   * @param maxReadUnits the budget of each scan
   */
  record Reading(
      TargetConfig target, boolean compares, Amount maxReadUnits, Tables tables, Stores stores) {}

  Content content();

  /** The command that writes a table from it. */
  Action command();

  Connector connector(Reading reading);

  /** The files that it reads, if it reads any that a user or a manifest has named. */
  default Optional<InputFiles> inputFiles() {
    return Optional.empty();
  }

  /** See {@link JobSpec#withFilesMoved}. */
  default LoadInput withFilesMoved(UnaryOperator<InputFiles> move) {
    return this;
  }

  default Optional<SourceTable> sourceTable() {
    return Optional.empty();
  }

  /** The run that it takes back. */
  default Optional<String> undoneRun() {
    return Optional.empty();
  }

  /** See {@link JobSpec#nativeExportRoot}. */
  default Optional<String> nativeExportRoot() {
    return Optional.empty();
  }

  /** Whether any number of its records may be invalid, whatever the target tolerates. */
  default boolean goesOnPastInvalidRecords() {
    return false;
  }

  /** Whether it is a search, so that there is nothing to ask if it finds nothing. */
  default boolean mayFindNothing() {
    return false;
  }

  /** How those of its records apply that are lines of a plan. */
  default LineRules lineRules() {
    return LineRules.STRICT;
  }
}
