package dev.dynaferry.job.load;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.ShellWords;
import dev.dynaferry.base.Suggestions;
import dev.dynaferry.config.ReadSettings;
import dev.dynaferry.engine.DeleteFilesStage;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.StageList;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.expression.Lookups;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.job.load.input.LoadInput;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.file.FileConnector;
import dev.dynaferry.source.file.InputFiles;
import dev.dynaferry.source.lookup.Lookup;
import dev.dynaferry.source.lookup.LookupCache;
import dev.dynaferry.source.lookup.LookupStages;
import dev.dynaferry.source.table.TableConnector;
import dev.dynaferry.source.table.TableScan;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;
import dev.dynaferry.transform.Transform;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Where the rows of a lookup come from.
 *
 * @param name what {@code lookup()} calls it
 * @param from a {@link FileInput} or a {@link TableInput}
 * @param by the column that holds each row's key
 * @param read how its files are read
 */
public record LookupSource(String name, LoadInput from, String by, ReadSettings read) {
  /** Refuses settings that would have no effect. */
  public LookupSource {
    if (from.sourceTable().isPresent() && !read.equals(ReadSettings.NONE)) {
      throw Failure.badInput(
          "Cannot use the lookup %s: it is a table, and so takes no settings for reading files",
          InvalidRecord.quote(name));
    }
  }

  public LookupSource(String name, LoadInput from, String by) {
    this(name, from, by, ReadSettings.NONE);
  }

  /** Refuses a load that reads a lookup which it does not have, or that can have none. */
  public static void check(LoadSpec spec) {
    List<String> defined = spec.lookups().stream().map(LookupSource::name).toList();
    for (String name : Transform.of(spec.transform()).lookupNames()) {
      String problem = null;
      if (spec.follows()) {
        problem = "--follow would go on for ever with rows that were read once";
      } else if (defined.isEmpty()) {
        problem =
            "there is no such lookup. Add --lookup " + ShellWords.quoted(name + "=FILE by COLUMN");
      } else if (!defined.contains(name)) {
        problem = "there is no such lookup; " + Suggestions.advice(name, defined);
      } else if (Collections.frequency(defined, name) > 1) {
        problem = "two lookups have that name";
      }
      if (problem != null) {
        throw Failure.badInput("Cannot use the lookup %s: %s", InvalidRecord.quote(name), problem);
      }
    }
  }

  /** Adds the stages that read the lookups which a load's transform uses; none if it uses none. */
  static StageResult<Lookups> addStages(
      StageList stages, LoadSpec spec, Tables tables, Stores stores, LookupCache cache) {
    Transform transform = Transform.of(spec.transform());
    if (transform.lookupNames().isEmpty()) {
      return run -> Lookups.NONE;
    }
    stages.check("check-lookups", run -> check(spec));
    List<LookupSource> used = usedBy(spec);
    StageResult<Lookups> rows =
        new LookupStages(stages, !transform.masks() && !spec.leavesNoTrace())
            .read(used.stream().map(source -> source.open(spec, tables, stores)).toList(), cache);
    stages.add(
        "forget-lookup-uploads", new DeleteFilesStage(RunView::store, run -> uploads(spec, run)));
    return rows;
  }

  /** Those of a load that its transform reads. The others are left alone. */
  public static List<LookupSource> usedBy(LoadSpec spec) {
    Set<String> names = Transform.of(spec.transform()).lookupNames();
    return spec.lookups().stream().filter(source -> names.contains(source.name)).toList();
  }

  /**
   * The copies of the lookups' files that were made for this run alone, which now has their rows.
   */
  private static List<String> uploads(LoadSpec spec, RunView run) {
    String folder = new RunPaths(spec.owner()).uploads();
    return spec.lookupFiles().stream()
        .flatMap(input -> input.files().stream())
        .filter(file -> file.root().equals(run.store().locate("")))
        .map(file -> file.file().path())
        .filter(path -> path.startsWith(folder))
        .toList();
  }

  /** What a load reads of it. A table is read whole, whatever the load's {@code where} says. */
  public Lookup open(LoadSpec spec, Tables tables, Stores stores) {
    Connector input =
        scan(spec, tables)
            .<Connector>map(scan -> new TableConnector(scan, true))
            .orElseGet(() -> new FileConnector(from.inputFiles().orElseThrow(), stores, false));
    return new Lookup(
        name,
        by,
        Transform.of(spec.transform()).lookupColumns(name),
        input,
        read,
        spec.target().accept());
  }

  /** Empty unless it comes from a table. */
  public Optional<TableScan> scan(LoadSpec spec, Tables tables) {
    return from.sourceTable()
        .map(table -> TableScan.consistent(table.openIn(tables), spec.maxReadUnits()));
  }

  LookupSource withFilesMoved(UnaryOperator<InputFiles> move) {
    return new LookupSource(name, from.withFilesMoved(move), by, read);
  }
}
