package dev.dynaferry.job.prune;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.base.Lists;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.job.export.ExportSpec;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.source.table.TableLookup;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Tables;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds all that runs have stored, and decides for each pile whether it goes. It changes nothing.
 */
public final class PruneSurvey {
  private static final String TOO_NEW = "it is newer";
  private static final String NOT_ON_RECORD = "its run is not on record here";

  /** Of the files in no run's folder, the rejects of queues and of {@code send}. */
  private static final Pattern OWN_REJECTS =
      Pattern.compile(
          "queue/\\d{4}-\\d\\d-\\d\\d/\\d{9}-.+-\\d{8}-\\p{XDigit}{16}\\.jsonl|send/\\d{8}T\\d{9}Z-\\p{XDigit}{8}\\.jsonl");

  /** Of those files, the staged ones. A bucket may have other people's beside them. */
  private static final Pattern OWN_STAGED =
      Pattern.compile(
          "uploads/\\p{XDigit}{16}/\\d{8}|large/\\p{XDigit}{64}\\.json|bookmarks/[^/]+\\.json");

  private final Instant now;
  private final Instant before;
  private final Reach reach;
  private final Stores stores;
  private final RunHistory history;

  private final Map<String, List<Pile>> pilesByRun = new HashMap<>();
  private final Map<String, String> sparedSnapshots = new HashMap<>();
  private final Map<String, String> sparedExports = new HashMap<>();
  private final Map<String, Optional<String>> sparedBackups = new HashMap<>();

  private final List<PrunePlan.OldRun> runs = new ArrayList<>();
  private final List<Pile> loose = new ArrayList<>();
  private final List<PrunePlan.Remnant> remnants = new ArrayList<>();
  private final Map<FileStore, Set<String>> areas = new HashMap<>();

  private PruneSurvey(Instant now, Instant before, Reach reach, Stores stores, RunHistory history) {
    this.now = now;
    this.before = before;
    this.reach = reach;
    this.stores = stores;
    this.history = history;
  }

  /**
   * Plans to prune the runs that had ended by some time, and the other files that were stored by
   * then.
   *
   * @param roots the stores that hold runs
   * @param wanted picks datasets and targets by name
   */
  public static PrunePlan plan(
      List<FileStore> roots,
      Predicate<String> wanted,
      Instant before,
      Reach reach,
      Stores stores,
      Host host) {
    PruneSurvey survey =
        new PruneSurvey(host.now(), before, reach, stores, new RunHistory(roots, stores, host));
    for (FileStore root : roots) {
      owners(root).stream()
          .filter(wanted)
          .forEach(owner -> survey.listFiles(root, new StorageLayout(owner)));
    }
    List<RunHistory.Entry> entries =
        survey.history.entries().stream()
            .filter(entry -> wanted.test(entry.run().owner()))
            .toList();
    survey.listOutputs(entries);
    entries.forEach(survey::listNativeExports);
    entries.forEach(survey::decide);
    return new PrunePlan(survey.runs, survey.loose, survey.remnants, survey.areas, reach);
  }

  /**
   * The datasets and targets that may have files in a store. In a stack, a target that only has a
   * queue has no state.
   */
  public static SortedSet<String> owners(FileStore root) {
    SortedSet<String> owners = new TreeSet<>(Runs.owners(root));
    if (Stores.isUrl(root.locate(""))) {
      owners.addAll(root.folders(StorageLayout.STAGING));
      owners.addAll(root.folders("inbox"));
      root.folders("").stream()
          .filter(
              name ->
                  !owners.contains(name)
                      && !root.list(new StorageLayout(name).rejects(), "", 1).isEmpty())
          .toList()
          .forEach(owners::add);
    }
    owners.removeIf(name -> name.startsWith("_"));
    return owners;
  }

  private void listFiles(FileStore root, StorageLayout layout) {
    List<Map.Entry<String, Pile.Kind>> kinds =
        List.of(
            Map.entry(layout.plans(), Pile.Kind.PLANS),
            Map.entry(layout.overwritten(), Pile.Kind.OVERWRITTEN),
            Map.entry(layout.backups(), Pile.Kind.BACKUPS),
            Map.entry(layout.rejects(), Pile.Kind.REJECTS),
            Map.entry(layout.previewedRejects(), Pile.Kind.REJECTS),
            Map.entry(layout.results(), Pile.Kind.RESULTS),
            Map.entry(layout.staging(), Pile.Kind.STAGED));
    for (Map.Entry<String, Pile.Kind> area : kinds) {
      for (Pile pile : Pile.in(root, area.getKey(), area.getValue())) {
        if (pile.run() != null) {
          if (history.isOf(layout.name(), pile.run())) {
            giveToItsRun(pile, pile.run());
          } else {
            keep(pile, NOT_ON_RECORD);
          }
        } else if (!SnapshotTree.hasPath(pile.path().substring(pile.area().length()))) {
          decideLoose(pile, layout);
        }
      }
      noteArea(root, area.getKey());
    }
    noteArea(root, layout.state());
    Pile.in(root, layout.inbox(), Pile.Kind.UPLOADS)
        .forEach(pile -> keep(pile, "the inbox is yours to empty"));
    Pile.in(root, layout.keyLogs(), Pile.Kind.REPLICA_KEYS)
        .forEach(pile -> keep(pile, "the dataset's next run deletes them"));
  }

  private void noteArea(FileStore store, String folder) {
    areas.computeIfAbsent(store, any -> new TreeSet<>()).add(folder);
  }

  /** The run is on record. What has turned up since it was wiped goes like a loose file. */
  private void giveToItsRun(Pile pile, String run) {
    if (history.has(run)) {
      pilesByRun.computeIfAbsent(run, any -> new ArrayList<>()).add(pile);
    } else if (sparedSnapshots.containsKey(run)) {
      keep(pile, sparedSnapshots.get(run));
    } else {
      dropUnlessNeeded(pile);
    }
  }

  private void dropUnlessNeeded(Pile pile) {
    history.whoNeeds(pile).ifPresentOrElse(run -> keep(pile, neededBy(run)), () -> loose.add(pile));
  }

  private void decideLoose(Pile file, StorageLayout layout) {
    boolean isForMessage =
        Stream.of(layout.largeRecords(), layout.bookmarks()).anyMatch(file.path()::startsWith);
    if (!isNamed(file, layout.staging(), OWN_STAGED)
        && !isNamed(file, layout.rejects(), OWN_REJECTS)) {
      keep(file, "no run has stored it");
    } else if (isForMessage && (mayBeQueued(file) || history.isAnyUnderWay())) {
      keep(file, "a message that is on its way may need it");
    } else if (file.stored().isAfter(before)) {
      keep(file, TOO_NEW);
    } else {
      dropUnlessNeeded(file);
    }
  }

  private static boolean isNamed(Pile file, String folder, Pattern name) {
    return file.path().startsWith(folder)
        && name.matcher(file.path().substring(folder.length())).matches();
  }

  /** Any bucket may be a stack's, whose messages outlive their senders, also as dead letters. */
  private boolean mayBeQueued(Pile file) {
    return Stores.isUrl(file.location())
        && file.stored().plus(Duration.ofDays(StorageLayout.STAGING_DAYS)).isAfter(now);
  }

  /** Finds what DynamoDB has exported for a run that stopped, outside the run's own store. */
  private void listNativeExports(RunHistory.Entry entry) {
    Run run = entry.run();
    String root = Jobs.specOf(run).nativeExportRoot().orElse(null);
    if (root == null || entry.report().status() == RunStatus.SUCCEEDED) {
      return;
    }
    FileStore own = entry.record().store();
    String area = new StorageLayout(run.owner()).nativeExports();
    try {
      FileStore store = reach.storesOf(own, run).open(root);
      if (!store.locate(area).equals(own.locate(area))) {
        Pile.in(store, area, Pile.Kind.STAGED).stream()
            .filter(pile -> run.id().equals(pile.run()))
            .forEach(pile -> giveToItsRun(pile, run.id()));
      }
    } catch (Failure e) {
      sparedExports.put(run.id(), "its export is out of reach. " + e.getMessage());
    }
  }

  /** Finds what exports have written, wherever that was. */
  private void listOutputs(List<RunHistory.Entry> entries) {
    Map<List<String>, List<RunHistory.Entry>> byPlace = new LinkedHashMap<>();
    for (RunHistory.Entry entry : entries) {
      if (Jobs.specOf(entry.run()) instanceof ExportSpec export) {
        byPlace
            .computeIfAbsent(
                List.of(export.root(), requireNonNullElse(export.file(), entry.run().name())),
                any -> new ArrayList<>())
            .add(entry);
      }
    }
    byPlace.values().forEach(this::listOutput);
  }

  private void listOutput(List<RunHistory.Entry> exports) {
    RunHistory.Entry last = exports.get(exports.size() - 1);
    ExportSpec spec = last.run().specAs(ExportSpec.class);
    Pile.Kind kind = spec.file() == null ? Pile.Kind.SNAPSHOTS : Pile.Kind.EXPORTED_FILE;
    String area = requireNonNullElse(spec.file(), last.run().name() + "/runs/");
    try {
      FileStore store =
          (Stores.isUrl(spec.root()) ? reach.storesOf(last.record().store(), last.run()) : stores)
              .open(spec.root());
      if (spec.file() == null) {
        listSnapshots(store, last.run().name());
        noteArea(store, area);
      } else {
        store
            .stat(area)
            .ifPresent(
                file ->
                    giveToItsRun(
                        new Pile(
                            kind,
                            store,
                            area,
                            area,
                            last.run().id(),
                            1,
                            file.size(),
                            last.run().created()),
                        last.run().id()));
      }
    } catch (Failure e) {
      for (RunHistory.Entry export : exports) {
        String run = export.run().id();
        sparedSnapshots.put(run, "it is out of reach. " + e.getMessage());
        giveToItsRun(
            new Pile(kind, stores.open(spec.root()), area, area, run, 0, 0, export.run().created()),
            run);
      }
    }
  }

  private void listSnapshots(FileStore store, String name) {
    // A disk that is not mounted lists as empty, and a prune always leaves the latest snapshot.
    if (!Stores.isUrl(store.locate("")) && store.list("", "", 1).isEmpty()) {
      throw Failure.failed("%s is missing or empty", store.locate(""));
    }
    SnapshotTree tree = SnapshotTree.read(store, name);
    for (Pile pile : tree.piles()) {
      String run = pile.run();
      if (pile.kind() == Pile.Kind.REPLICA_KEYS) {
        keep(pile, "the dataset's next run needs them, and replaces them");
      } else if (run == null) {
        keep(pile, "no run has stored it");
      } else {
        Run writer = history.find(run).orElse(null);
        if (writer != null && wasExportedTo(writer, pile)) {
          Optional.ofNullable(tree.spared().get(run))
              .ifPresent(why -> sparedSnapshots.put(run, why));
          giveToItsRun(pile, run);
        } else {
          keep(pile, writer == null ? NOT_ON_RECORD : "it is a copy, which no run has put there");
        }
      }
    }
  }

  private boolean wasExportedTo(Run run, Pile snapshot) {
    return Jobs.specOf(run) instanceof ExportSpec export
        && stores
            .open(export.root())
            .locate(run.name() + "/runs/")
            .equals(snapshot.store().locate(snapshot.area()));
  }

  private void decide(RunHistory.Entry entry) {
    List<Pile> piles = pilesByRun.getOrDefault(entry.run().id(), List.of());
    List<Pile> all = Lists.join(piles, List.of(entry.record()));
    Optional<String> whyAllStays = whyAllStays(entry, all);
    if (whyAllStays.isPresent()) {
      all.forEach(pile -> keep(pile, whyAllStays.get()));
      return;
    }
    List<Pile> going = new ArrayList<>();
    Set<Pile.Kind> spared = EnumSet.noneOf(Pile.Kind.class);
    for (Pile pile : piles) {
      Optional<String> reason = whySpared(pile, entry);
      if (reason.isPresent()) {
        keep(pile, reason.get());
        spared.add(pile.kind());
      } else {
        going.add(pile);
      }
    }
    boolean isAsItWillBe =
        going.isEmpty()
            && !spared.isEmpty()
            && entry.report().get(Report.PRUNED).isPresent()
            && entry.run().stripped();
    if (!isAsItWillBe) {
      runs.add(
          new PrunePlan.OldRun(
              entry.run(), entry.report().attempt(), entry.record(), going, spared));
    }
  }

  private Optional<String> whyAllStays(RunHistory.Entry entry, List<Pile> piles) {
    if (entry.isUnfinished()) {
      return Optional.of(
          "run " + entry.run().id() + " is unfinished. Let it end, or resume or cancel it");
    }
    if (requireNonNull(entry.report().finished()).isAfter(before)) {
      return Optional.of(TOO_NEW);
    }
    return piles.stream()
        .flatMap(pile -> history.whoNeeds(pile).stream())
        .findFirst()
        .map(PruneSurvey::neededBy)
        .or(() -> Optional.ofNullable(sparedExports.get(entry.run().id())));
  }

  private static String neededBy(String run) {
    return "the unfinished run " + run + " needs it";
  }

  private Optional<String> whySpared(Pile pile, RunHistory.Entry entry) {
    return switch (pile.kind()) {
      case SNAPSHOTS -> Optional.ofNullable(sparedSnapshots.get(entry.run().id()));
      case EXPORTED_FILE -> Optional.of("a single file is yours to delete");
      case BACKUPS ->
          pile.store().stat(pile.path() + Manifest.FILE).flatMap(whole -> whyBackupStays(entry));
      default -> Optional.empty();
    };
  }

  /** The backup of a table that is gone may be all that is left of it. */
  private Optional<String> whyBackupStays(RunHistory.Entry entry) {
    TargetConfig target = LoadSpec.of(entry.run()).target();
    return sparedBackups.computeIfAbsent(
        entry.run().lane() + " " + target.table(),
        table -> {
          try {
            Tables tables = reach.tablesOf(entry.record().store(), entry.run());
            return TableLookup.find(tables.open(target.connection(), target.table())).isPresent()
                ? Optional.empty()
                : Optional.of("table " + target.table() + " is gone");
          } catch (Failure e) {
            return Optional.of("table " + target.table() + " may be gone. " + e.getMessage());
          }
        });
  }

  private void keep(Pile pile, String reason) {
    remnants.add(new PrunePlan.Remnant(pile, reason));
  }
}
