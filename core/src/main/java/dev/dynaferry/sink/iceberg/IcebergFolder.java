package dev.dynaferry.sink.iceberg;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.Format;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.Provenance;
import dev.dynaferry.format.schema.Schema;
import dev.dynaferry.sink.snapshot.Catalog;
import dev.dynaferry.sink.snapshot.IcebergMark;
import dev.dynaferry.sink.snapshot.SnapshotFolder;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The Iceberg tables of one dataset's snapshots: one for each part, and one named "" for snapshots
 * that are not in parts. Every method is safe to repeat.
 *
 * @param catalog asked for only if there is a table
 */
public record IcebergFolder(
    SnapshotFolder snapshots, IcebergLibrary library, Supplier<Catalog> catalog) {
  /** The folder that a table has for its own files. No part has this name. */
  private static final String METADATA = "metadata";

  /** Whether a snapshot can be committed, which takes field ids. */
  static boolean takes(Manifest manifest) {
    return manifest.format() == Format.PARQUET
        && manifest.tables().stream().allMatch(table -> schemaOf(table).exactId() > 0);
  }

  String location() {
    return snapshots.store().locate(path(""));
  }

  /** The names of the tables that have files, whether or not the dataset still commits to them. */
  SortedSet<String> tables() {
    SortedSet<String> names = new TreeSet<>();
    snapshots
        .store()
        .folders(path(""))
        .forEach(folder -> names.add(folder.equals(METADATA) ? "" : folder));
    return names;
  }

  /** Commits snapshots, in order, to every table. One that a snapshot lacks is emptied. */
  void commit(List<Manifest> manifests, Host host) {
    SortedSet<String> names = tables();
    manifests.forEach(manifest -> manifest.tables().forEach(table -> names.add(table.name())));
    Map<String, Instant> times = new HashMap<>();
    Instant time = IcebergMark.read(snapshots).time();
    for (Manifest manifest : manifests) {
      time = timeOf(manifest, time);
      times.put(manifest.run(), time);
    }
    Manifest newest = manifests.get(manifests.size() - 1);
    IcebergMark.reserve(snapshots, newest);
    for (String name : names) {
      open(name, host)
          .commit(
              manifests.stream()
                  .map(
                      manifest ->
                          commitOf(manifest, name, requireNonNull(times.get(manifest.run()))))
                  .toList());
    }
    IcebergMark.confirm(snapshots, newest, time);
  }

  /**
   * The time whose items a snapshot holds. One that goes back behind the commit before it has its
   * run's, or it would hide that commit from every query by time.
   */
  private static Instant timeOf(Manifest manifest, Instant before) {
    return Optional.ofNullable(manifest.provenance())
        .map(Provenance::asOf)
        .filter(asOf -> !asOf.isBefore(before))
        .orElse(manifest.time());
  }

  /** Points readers at the tables, once the latest snapshot is committed. */
  void show(Manifest latest, Host host) {
    SortedSet<String> names = tables();
    for (String name : names) {
      String location = snapshots.store().locate(path(name));
      Manifest.Part current = tableOf(latest, name).orElse(null);
      announce(
          open(name, host),
          Set.of(),
          metadata -> {
            if (current == null) {
              catalog.get().empty(nameInCatalog(name), location, metadata, latest.time());
            } else {
              catalog
                  .get()
                  .point(
                      nameInCatalog(name), Catalog.Content.of(latest, current, location, metadata));
            }
          });
    }
    catalog.get().emptyFormerTables(latest, snapshots.of(latest.run()), names);
  }

  /** Must come before any file of these runs' snapshots is deleted. */
  public void expire(Set<String> runs, Host host) {
    SortedSet<String> names = tables();
    if (names.isEmpty()) {
      return;
    }
    Catalog pointing = catalog.get(); // First, so that nothing changes if it is out of reach.
    for (String name : names) {
      IcebergTable table = open(name, host);
      table.expire(runs);
      announce(table, runs, metadata -> pointing.follow(nameInCatalog(name), metadata));
    }
  }

  /**
   * A prune and a run may do this at once. Whoever finds the table changed does it again, so the
   * newest stands.
   */
  private static void announce(
      IcebergTable table, Set<String> expired, Consumer<String> toCatalog) {
    Optional<String> newest = table.announce();
    Optional<String> told = Optional.empty();
    while (!newest.equals(told)) {
      newest.ifPresent(toCatalog);
      told = newest;
      newest = table.announce();
    }
    table.deleteMetadata(expired);
  }

  private IcebergTable.Commit commitOf(Manifest manifest, String name, Instant time) {
    Optional<Manifest.Part> table = tableOf(manifest, name);
    return new IcebergTable.Commit(
        manifest.run(),
        manifest.sequence(),
        time,
        table.map(IcebergFolder::schemaOf).orElse(null),
        manifest.lastFieldId(),
        table.stream()
            .flatMap(part -> part.files().stream())
            .filter(file -> file.items() > 0)
            .map(
                file ->
                    new IcebergTable.File(
                        snapshots.name() + "/" + file.path(), file.items(), file.bytes()))
            .toList());
  }

  private static Optional<Manifest.Part> tableOf(Manifest manifest, String name) {
    return manifest.tables().stream().filter(table -> table.name().equals(name)).findAny();
  }

  private static Schema schemaOf(Manifest.Part table) {
    return Json.fromTree(table.schema(), Schema.class);
  }

  private Catalog.Name nameInCatalog(String name) {
    return Catalog.Name.of(snapshots.store(), snapshots.name(), name);
  }

  private IcebergTable open(String name, Host host) {
    return library.open(snapshots.store(), path(name), host);
  }

  private String path(String name) {
    return snapshots.name() + "/" + IcebergMark.FOLDER + (name.isEmpty() ? "" : "/" + name);
  }
}
