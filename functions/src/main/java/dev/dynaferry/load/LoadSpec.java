package dev.dynaferry.load;

import dev.dynaferry.config.Amount;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.input.InputFile;
import dev.dynaferry.input.InputPlan;
import dev.dynaferry.run.Request;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.write.Semantics;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to load, and how. It has at most one source; with none, it empties its table.
 *
 * @param deleteLimits the {@code max_deletes} that apply; none if someone attends the run
 * @param maxReadUnits the budget of each scan
 * @param restore set if the input is a backup
 * @param upload the path in the inbox that started it
 */
public record LoadSpec(
    TargetConfig target,
    @Nullable InputPlan files,
    @Nullable SourceTable source,
    Mode mode,
    List<Amount> deleteLimits,
    Amount maxReadUnits,
    @Nullable Restore restore,
    @Nullable String upload) {
  public static final String KIND = "load";

  /** Whether a load writes. */
  public enum Mode {
    WRITE,
    /** Counts what would be written. */
    DRY_RUN,
    /** Reports how the input and the table differ. */
    DIFF
  }

  /** A table to copy. */
  public record SourceTable(Connection connection, String name) {}

  /**
   * How to put a backup back.
   *
   * @param settings the backed-up table's, for when it has to be created
   * @param missingOnly whether items that are in the table now stay as they are
   */
  public record Restore(TableSettings settings, boolean missingOnly) {}

  /** An attended load of files. */
  public static LoadSpec ofFiles(TargetConfig target, InputPlan files) {
    return new LoadSpec(target, files, null, Mode.WRITE, List.of(), Amount.HALF, null, null);
  }

  /** An attended copy. */
  public static LoadSpec ofTable(TargetConfig target, SourceTable source) {
    return new LoadSpec(target, null, source, Mode.WRITE, List.of(), Amount.HALF, null, null);
  }

  /** Empties the table of a target that truncates. */
  public static LoadSpec ofNothing(TargetConfig target) {
    return new LoadSpec(target, null, null, Mode.WRITE, List.of(), Amount.HALF, null, null);
  }

  public LoadSpec withMode(Mode other) {
    return new LoadSpec(target, files, source, other, deleteLimits, maxReadUnits, restore, upload);
  }

  public LoadSpec withDeleteLimits(List<Amount> limits) {
    return new LoadSpec(target, files, source, mode, limits, maxReadUnits, restore, upload);
  }

  public LoadSpec withMaxReadUnits(Amount units) {
    return new LoadSpec(target, files, source, mode, deleteLimits, units, restore, upload);
  }

  public LoadSpec withRestore(Restore how) {
    return new LoadSpec(target, files, source, mode, deleteLimits, maxReadUnits, how, upload);
  }

  /** A request for this load, which waits its turn. */
  public Request request(String trigger, Instant time) {
    return new Request(
        mode == Mode.WRITE ? Request.MAIN_LANE : Request.PREVIEW_LANE,
        trigger,
        time,
        KIND,
        false,
        this);
  }

  List<InputFile> inputFiles() {
    return files == null ? List.of() : files.files();
  }

  boolean hasCsv() {
    return inputFiles().stream().anyMatch(file -> file.kind() == InputFile.Kind.CSV);
  }

  /** Whether the table is to hold the input alone; a diff asks what that would change. */
  boolean replaces() {
    return mode == Mode.DIFF || target.tableHandling().replacesItems();
  }

  /** Whether it drops or truncates, or would: unlike a diff, it must then be strict about input. */
  boolean discardsItems() {
    return mode != Mode.DIFF && target.tableHandling().replacesItems();
  }

  boolean hasSource() {
    return files != null || source != null;
  }

  boolean drops() {
    return mode != Mode.DIFF && target.tableHandling() == TableHandling.DROP_AND_CREATE;
  }

  Semantics semantics() {
    return new Semantics(target.versionAttribute(), restore != null && restore.missingOnly());
  }
}
