package dev.dynaferry.job.prune;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.Lists;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunClaim;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunTraces;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.report.Report;
import dev.dynaferry.report.ReportField;
import dev.dynaferry.store.FileStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a prune is to delete, and what will remain.
 *
 * @param runs the runs to prune
 * @param loose the files to delete that belong to none of those
 * @param areas the folders in which killed writers may have left files that no listing shows
 */
public record PrunePlan(
    List<OldRun> runs,
    List<Pile> loose,
    List<Remnant> remnants,
    Map<FileStore, Set<String>> areas,
    Reach reach) {
  private static final int RUNS_AT_ONCE = 8;

  /**
   * A run to prune.
   *
   * @param attempt its latest, when it was found
   * @param record the folder of its record
   * @param piles those of its files that are to go
   * @param spared the kinds of those that stay
   */
  public record OldRun(Run run, int attempt, Pile record, List<Pile> piles, Set<Pile.Kind> spared) {
    private boolean claim(Host host) {
      return new RunClaim(new Runs(record.store(), run.owner(), host), run).takeToPrune(attempt);
    }
  }

  /** Something that stays, and may hold items. */
  public record Remnant(Pile pile, String reason) {}

  /** All that goes, with the records that are reduced. */
  public List<Pile> doomed() {
    return Stream.concat(
            runs.stream()
                .flatMap(old -> Stream.concat(old.piles().stream(), Stream.of(old.record()))),
            loose.stream())
        .toList();
  }

  /** This plan, without anything that an earlier one has not shown. */
  public PrunePlan within(PrunePlan shown) {
    Set<String> agreed = shown.doomed().stream().map(Pile::location).collect(Collectors.toSet());
    Predicate<Pile> isAgreed = pile -> agreed.contains(pile.location());
    List<OldRun> someRuns =
        runs.stream()
            .filter(old -> isAgreed.test(old.record()) && old.piles().stream().allMatch(isAgreed))
            .toList();
    return only(
        someRuns,
        loose.stream().filter(isAgreed).toList(),
        "it changed while the question was open");
  }

  /** A part of this plan. The rest remains, for a reason. */
  private PrunePlan only(List<OldRun> someRuns, List<Pile> someLoose, String reason) {
    Set<Pile> going =
        Set.copyOf(new PrunePlan(someRuns, someLoose, remnants, areas, reach).doomed());
    List<Remnant> rest =
        doomed().stream()
            .filter(pile -> !going.contains(pile))
            .map(pile -> new Remnant(pile, reason))
            .toList();
    return new PrunePlan(someRuns, someLoose, Lists.join(remnants, rest), areas, reach);
  }

  /**
   * Safe to stop at any point: the next prune finds what is left.
   *
   * @return what was done, which is without the runs that have been resumed since the survey
   */
  public PrunePlan carryOut(Host host) {
    expireCommits(host);
    Set<String> pruned = ConcurrentHashMap.newKeySet();
    host.runAll(
        runs.stream()
            .<Runnable>map(
                old ->
                    () -> {
                      if (old.claim(host)) {
                        prune(old, host.now());
                        pruned.add(old.run().id());
                      }
                    })
            .toList(),
        RUNS_AT_ONCE);
    delete(loose);
    areas.forEach((store, folders) -> folders.forEach(store::removeAbandoned));
    return only(
        runs.stream().filter(old -> pruned.contains(old.run().id())).toList(),
        loose,
        "its run was resumed meanwhile");
  }

  /** First of all, so that no Iceberg table ever lists a deleted file. */
  private void expireCommits(Host host) {
    Collection<List<Pile>> byTree =
        doomed().stream()
            .filter(pile -> pile.kind() == Pile.Kind.SNAPSHOTS)
            .collect(Collectors.groupingBy(pile -> pile.store().locate(pile.area())))
            .values();
    for (List<Pile> snapshots : byTree) {
      reach
          .icebergOf(SnapshotTree.folderOf(snapshots.get(0)))
          .expire(
              snapshots.stream()
                  .flatMap(pile -> Stream.ofNullable(pile.run()))
                  .collect(Collectors.toSet()),
              host);
    }
  }

  /** The mark comes first, so that nobody takes a part of the run's files for all of them. */
  private static void prune(OldRun old, Instant now) {
    FileStore store = old.record().store();
    List<ReportField<String>> locations = new ArrayList<>();
    if (old.spared().contains(Pile.Kind.BACKUPS)) {
      locations.add(Report.BACKUP);
    }
    if (old.spared().contains(Pile.Kind.SNAPSHOTS)) {
      locations.add(Report.MANIFEST);
    }
    new RunTraces(store, old.run()).prune(now, locations);
    delete(old.piles());
    if (old.spared().isEmpty()) {
      store.put(new RunPaths(old.run().owner()).wiped(old.run().id()), new byte[0]);
    }
  }

  private static void delete(List<Pile> piles) {
    Map<FileStore, List<String>> files = new HashMap<>();
    for (Pile pile : piles) {
      if (pile.kind() == Pile.Kind.BACKUPS || pile.kind() == Pile.Kind.SNAPSHOTS) {
        pile.store()
            .delete(
                List.of(
                    pile.path() + Manifest.FILE)); // First, so that it never lists a deleted file.
      }
      if (pile.isFolder()) {
        pile.store().deleteFolder(pile.path());
      } else {
        files.computeIfAbsent(pile.store(), store -> new ArrayList<>()).add(pile.path());
      }
    }
    files.forEach(FileStore::delete);
  }
}
