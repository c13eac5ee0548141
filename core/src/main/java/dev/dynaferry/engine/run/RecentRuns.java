package dev.dynaferry.engine.run;

import dev.dynaferry.base.Lists;
import dev.dynaferry.report.RunStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;

/** How the newest runs of a dataset or target have ended. Previews are left out. */
public final class RecentRuns {
  private static final int MOST_RUNS = 1000;
  private static final int READS_AT_ONCE = 16;

  /** A run, with the outcome of its last attempt that has one. */
  private record Entry(Run run, Optional<RunReport> outcome) {}

  private final List<Entry> newestFirst = new ArrayList<>();
  private final Instant since;
  private final boolean byTable;

  private RecentRuns(Instant since, boolean byTable) {
    this.since = since;
    this.byTable = byTable;
  }

  /**
   * Reads back to a time, and further if {@link #results} needs that.
   *
   * @param byTable whether the owner is a dataset with {@code tables}
   */
  public static RecentRuns read(Runs runs, Instant since, boolean byTable) {
    RecentRuns recent = new RecentRuns(since, byTable);
    for (List<String> ids :
        Lists.inGroups(runs.ids().stream().limit(MOST_RUNS).toList(), READS_AT_ONCE)) {
      recent.newestFirst.addAll(read(runs, ids));
      if (recent.reachesFarEnough()) {
        break;
      }
    }
    return recent;
  }

  private static List<Entry> read(Runs runs, List<String> ids) {
    Map<String, Entry> entries = new ConcurrentSkipListMap<>(Comparator.reverseOrder());
    List<Runnable> reads = new ArrayList<>();
    for (String id : ids) {
      reads.add(
          () ->
              runs.find(id)
                  .filter(run -> !run.lane().equals(RunRequest.PREVIEW_LANE))
                  .ifPresent(
                      run ->
                          entries.put(
                              id,
                              new Entry(
                                  run,
                                  runs.journal().outcomes(id).stream()
                                      .reduce((earlier, later) -> later)))));
    }
    runs.journal().host().runAll(reads, READS_AT_ONCE);
    return List.copyOf(entries.values());
  }

  /** The outcomes since the time that was given, newest run first. */
  public List<RunReport> outcomes() {
    return newestFirst.stream()
        .flatMap(entry -> entry.outcome().stream())
        .filter(outcome -> outcome.finished() != null && outcome.finished().isAfter(since))
        .toList();
  }

  /**
   * The last run that has succeeded or failed, however old: one for each table that the schedule
   * still reads. A later run that is under way, or was skipped or cancelled, has mended nothing.
   */
  public List<RunReport> results() {
    Set<String> current = currentTables();
    Map<String, RunReport> byName = new LinkedHashMap<>();
    for (Entry entry : newestFirst) {
      // A run of no table found none to read, which any later result has put right.
      boolean isOutdated =
          byTable && entry.run().lane().equals(RunRequest.MAIN_LANE) && !byName.isEmpty();
      entry
          .outcome()
          .filter(outcome -> !isOutdated && current.contains(outcome.name()))
          .filter(
              outcome -> Set.of(RunStatus.SUCCEEDED, RunStatus.FAILED).contains(outcome.status()))
          .ifPresent(outcome -> byName.putIfAbsent(outcome.name(), outcome));
    }
    return List.copyOf(byName.values());
  }

  /** The names of the runs since the schedule last fired. It gives all of its runs one time. */
  private Set<String> currentTables() {
    Instant fired = lastFired().orElse(Instant.MIN);
    return newestFirst.stream()
        .map(Entry::run)
        .filter(run -> !run.created().isBefore(fired))
        .map(Run::name)
        .collect(Collectors.toSet());
  }

  private Optional<Instant> lastFired() {
    return newestFirst.stream()
        .map(Entry::run)
        .filter(
            run ->
                run.invocation() == null || run.invocation().caller().equals(Invocation.SCHEDULE))
        .map(Run::created)
        .findFirst();
  }

  private boolean reachesFarEnough() {
    if (newestFirst.isEmpty()) {
      return false;
    }
    Instant oldest = newestFirst.get(newestFirst.size() - 1).run().created();
    return oldest.isBefore(since)
        && (!byTable || lastFired().filter(oldest::isBefore).isPresent())
        && results().size() == currentTables().size();
  }
}
