package dev.dynaferry.sandbox.simulation.scene;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.FakeTable;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.item.Item;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.simulation.cloud.Checker;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.Worker;
import dev.dynaferry.table.Condition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Changes a dataset's source, and checks each snapshot against it at the moment of publishing. */
public final class SnapshotChecker implements Checker {
  private static final Condition ALWAYS = new Condition(Condition.Presence.ANY, null);

  /** The source since a run first reached it: every item that it has held, and the keys changed. */
  private record Window(List<Item> items, Set<String> changedKeys) {}

  private final Cloud cloud;
  private final DatasetConfig dataset;
  private final FakeTable source;
  private final Map<String, Window> windows = new HashMap<>();
  private final Map<String, List<Item>> published = new HashMap<>();
  private List<Item> latest = List.of();
  private long sequence;

  public SnapshotChecker(Cloud cloud, DatasetConfig dataset) {
    this.cloud = cloud;
    this.dataset = dataset;
    this.source = cloud.tables.table(requireNonNull(dataset.table()));
  }

  /** Stores an item in the source, or removes the one with its key. */
  public void change(Item item, boolean removes) {
    if (removes) {
      source.delete(Items.DEFINITION.key(), item, ALWAYS);
    } else {
      source.put(Items.DEFINITION.key(), item, ALWAYS);
      windows.values().forEach(window -> window.items().add(item));
    }
    windows.values().forEach(window -> window.changedKeys().add(Items.idOf(item)));
  }

  public List<Item> latest() {
    return latest;
  }

  public List<Item> rowsOf(String run) {
    return requireNonNull(published.get(run));
  }

  @Override
  public void reaching(String table) {
    Worker.Task task = cloud.scheduler.worker().task();
    if (task != null && table.equals(source.name())) {
      windows.computeIfAbsent(
          task.run(), run -> new Window(new ArrayList<>(source.items()), new HashSet<>()));
    }
  }

  @Override
  public void stored(String path) {
    if (path.equals(dataset.name() + "/latest.json")) {
      checkPublished(Manifest.find(cloud.bucket, path).orElseThrow());
    } else if (path.startsWith("_state/" + dataset.name() + "/") && path.contains("/outcome-")) {
      checkReport(cloud.bucket.readJson(path, RunReport.class).orElseThrow());
    } else if (path.contains("/data/")) {
      deleted(path);
    }
  }

  /** No file of a snapshot comes or goes while its manifest stands. */
  @Override
  public void deleted(String path) {
    String[] parts = path.split("/", -1);
    if (path.startsWith(dataset.name() + "/runs/")
        && (parts[3].equals("data") || parts[3].equals("changes"))) {
      cloud.verdict.require(
          cloud.bucket.stat(folder(parts[2]) + Manifest.FILE).isEmpty(),
          () -> path + " changes after it was published");
    }
  }

  @Override
  public void finish() {
    Manifest manifest = Manifest.find(cloud.bucket, dataset.name() + "/latest.json").orElseThrow();
    cloud.verdict.compare(
        "the latest snapshot",
        latest,
        ManifestFiles.items(cloud, folder(manifest.run()), manifest),
        this::identity);
  }

  private void checkPublished(Manifest manifest) {
    String folder = folder(manifest.run());
    cloud.verdict.require(
        manifest.sequence() == ++sequence && !published.containsKey(manifest.run()),
        () -> "latest.json moves back, to " + manifest.run());
    cloud.verdict.require(
        Manifest.find(cloud.bucket, folder + Manifest.FILE).equals(Optional.of(manifest)),
        () -> "latest.json is not the manifest in " + folder);
    List<Item> rows = ManifestFiles.items(cloud, folder, manifest);
    cloud.verdict.compare(
        "snapshot " + manifest.run(),
        expected(requireNonNull(windows.get(manifest.run())), rows),
        rows,
        this::identity);
    if (dataset.changes()) {
      checkChanges(requireNonNull(manifest.changes()), rows);
    }
    published.put(manifest.run(), rows);
    latest = rows;
  }

  /** A row that nobody touched is certain. Any other may be absent, or in any state that it had. */
  private List<Item> expected(Window window, List<Item> rows) {
    Map<String, List<Item>> candidates =
        window.items().stream().collect(Collectors.groupingBy(this::identity));
    Comparator<Item> recency = Comparator.comparingInt(Model::version).thenComparing(Items::idOf);
    List<Item> expected = new ArrayList<>();
    for (List<Item> items : candidates.values()) {
      if (items.stream().anyMatch(item -> window.changedKeys().contains(Items.idOf(item)))) {
        rows.stream().filter(items::contains).findFirst().ifPresent(expected::add);
      } else {
        expected.add(Collections.max(items, recency));
      }
    }
    return expected;
  }

  private void checkChanges(Manifest.Changes changes, List<Item> rows) {
    Map<String, Item> replayed = new HashMap<>();
    latest.forEach(item -> replayed.put(Items.idOf(item), item));
    for (DataFile file : changes.files()) {
      for (String line :
          ManifestFiles.lines(ManifestFiles.verified(cloud, dataset.name() + "/", file))) {
        Item item = ManifestFiles.itemOf(line);
        replayed.compute(Items.idOf(item), (id, old) -> line.contains("\"DELETE\"") ? null : item);
      }
    }
    cloud.verdict.compare(
        "the last snapshot with the changes applied", rows, replayed.values(), Items::idOf);
    Set<String> before = latest.stream().map(this::identity).collect(Collectors.toSet());
    long added = rows.stream().filter(row -> !before.contains(identity(row))).count();
    long same = rows.stream().filter(latest::contains).count();
    long kept = rows.size() - added;
    cloud.verdict.require(
        changes.added() == added
            && changes.changed() == kept - same
            && changes.removed() == latest.size() - kept,
        () -> "the changes are miscounted: " + changes);
  }

  private void checkReport(RunReport report) {
    if (report.status() == RunStatus.SUCCEEDED) {
      Counts counts = report.counts();
      cloud.verdict.require(
          counts.written() == rowsOf(report.run()).size()
              && counts.read() == counts.written() + counts.duplicates(),
          () -> "the report of " + report.run() + " is miscounted: " + counts);
    }
  }

  private String identity(Item item) {
    return dataset.uniqueKeys().isEmpty()
        ? Items.idOf(item)
        : String.valueOf(item.get(Items.EMAIL));
  }

  private String folder(String run) {
    return dataset.name() + "/runs/" + run + "/";
  }
}
