package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.Format;
import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.StageResult;
import dev.dynaferry.engine.Step;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.sort.SortedSequence;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.report.ChangeCounts;
import dev.dynaferry.report.Report;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.SharedFile;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores the manifest, and makes it the latest if the snapshot it follows still is. */
public record PublishStage(
    String table,
    SnapshotFolder snapshots,
    StageResult<ExportSurvey> inspected,
    StageResult<Written> files,
    Catalog catalog)
    implements Stage<String> {
  /**
   * What has been written for a snapshot.
   *
   * @param ranges none if its items needed no merge
   * @param since the snapshot that it was compared with, if any
   * @param rejectedNone false if it lacks items that could not be transformed
   */
  public record Written(
      List<DataFile> data,
      List<RangeFiles.Result> ranges,
      RangeFiles.Layout layout,
      SchemaChoice schemas,
      @Nullable String since,
      boolean rejectedNone) {}

  @Override
  public boolean writes() {
    return true;
  }

  @Override
  public List<String> plan(RunView view) {

    return List.of(view.run().id());
  }

  @Override
  public Next<String> step(String run, Step step) {
    RunView view = step.view();
    Written written = files.of(view);
    OutputFolder output = written.layout().output();
    Manifest.Changes changes = written.layout().contents().changes() ? changes(written) : null;
    Manifest manifest = manifest(view, written, changes);
    if (step.isRepeat()) {
      requireFiles(output, manifest);
    }
    step.beforeChange();
    step.count(Counts.ofWritten(manifest.itemCount()));
    if (output.file() != null) {
      step.report(Report.FILE, output.store().locate(output.file()));
      return finished(run);
    }
    makeLatest(
        manifest,
        view,
        () -> {
          if (changes != null) {
            index(written).store(output);
          }
          output.publish(manifest);
        });
    step.report(Report.MANIFEST, output.store().locate(output.path(Manifest.FILE)));
    if (changes != null) {
      step.report(
          Report.CHANGES, new ChangeCounts(changes.added(), changes.changed(), changes.removed()));
    }
    if (manifest.parts() != null) {
      Map<String, Long> counts = new TreeMap<>();
      manifest.parts().forEach(part -> counts.put(part.name(), part.itemCount()));
      step.report(Report.PARTS, counts);
    }
    if (manifest.format() == Format.PARQUET && !manifest.iceberg()) {
      catalog.show(manifest, output);
    }
    return finished(run);
  }

  /** A run can be resumed on another machine than the one whose disk got its first files. */
  private static void requireFiles(OutputFolder output, Manifest manifest) {
    String prefix = output.file() != null ? output.file() : output.path("data/");
    if (output.store().list(prefix).size() < manifest.files().size()) {
      throw Failure.failed(
          "Cannot publish the export: a file of %s is gone. Run it again",
          output.store().locate(prefix));
    }
  }

  private void makeLatest(Manifest manifest, RunView view, Runnable publish) {
    FileStore store = snapshots.store();
    String path = snapshots.latestPath();
    SharedFile<Manifest> file =
        new SharedFile<>(
            store, path, bytes -> Manifest.read(bytes, store.locate(path)), Manifest::bytes);
    SharedFile.Seen<Manifest> seen;
    do {
      seen = file.read();
      String latest = seen.value().map(Manifest::run).orElse(null);
      if (manifest.run().equals(latest)) {
        return;
      }
      if (!Objects.equals(latest, inspected.of(view).previousRun())) {
        throw Failure.failed(
            "Cannot publish %s: %s changed during the run. Run it again",
            view.run().name(), store.locate(path));
      }
      publish.run();
    } while (!file.swap(seen, manifest));
  }

  private Manifest manifest(RunView view, Written written, Manifest.@Nullable Changes changes) {
    ExportSurvey found = inspected.of(view);
    List<DataFile> data =
        Lists.join(
            written.data(),
            written.ranges().stream().flatMap(range -> Stream.ofNullable(range.data())).toList());
    SchemaChoice schemas = written.schemas();
    List<Manifest.Part> parts =
        schemas.parts() == null
            ? null
            : withFiles(schemas.parts(), data, written.layout().output());
    Map<String, String> formerParts = new TreeMap<>(schemas.takenNames());
    if (parts != null) {
      parts.forEach(part -> formerParts.remove(part.name()));
      data = parts.stream().flatMap(part -> part.files().stream()).toList();
    }
    return new Manifest(
        parts == null ? Manifest.FORMAT_VERSION : Manifest.VERSION_WITH_PARTS,
        view.run().id(),
        found.previousSequence() + 1,
        view.run().created(),
        written.layout().contents().format(),
        DataFile.items(data),
        data,
        table,
        found.definition(),
        null,
        schemas.schema() == null ? null : Json.tree(schemas.schema()),
        schemas.drift(),
        changes,
        written.rejectedNone() ? found.provenance() : found.provenance().asFiltered(),
        found.previousRun(),
        parts,
        formerParts,
        schemas.lastFieldId(),
        written.layout().contents().iceberg());
  }

  /** A part has no files, and is left out, if all of its items were duplicates of others. */
  private static List<Manifest.Part> withFiles(
      List<Manifest.Part> parts, List<DataFile> data, OutputFolder output) {
    return parts.stream()
        .map(
            part -> {
              List<DataFile> own = output.filesOf(part.name(), data);
              return new Manifest.Part(
                  part.name(), part.value(), DataFile.items(own), part.schema(), part.drift(), own);
            })
        .filter(part -> !part.files().isEmpty())
        .toList();
  }

  private static Manifest.Changes changes(Written written) {
    List<RangeFiles.Result> ranges = written.ranges();
    return new Manifest.Changes(
        written.since(),
        ranges.stream().mapToLong(RangeFiles.Result::added).sum(),
        ranges.stream().mapToLong(RangeFiles.Result::changed).sum(),
        ranges.stream().mapToLong(RangeFiles.Result::removed).sum(),
        ranges.stream()
            .flatMap(range -> range.changes().stream())
            .sorted(DataFile.BY_NUMBER)
            .toList());
  }

  private static ChangeIndex index(Written written) {
    return new ChangeIndex(
        ChangeIndex.FORMAT_VERSION,
        written.layout().identity(),
        SortedSequence.of(written.ranges(), RangeFiles.Result::index),
        null);
  }
}
