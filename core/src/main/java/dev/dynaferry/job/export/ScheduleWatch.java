package dev.dynaferry.job.export;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunPaths;
import dev.dynaferry.engine.run.RunRequest;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.store.FileStore;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;

/**
 * Notices that a deployed dataset's schedule has stopped starting runs. CloudWatch looks back a
 * week at most, so an alarm on missing runs could not do that for every schedule.
 */
public record ScheduleWatch(DatasetConfig dataset, FileStore store, Host host) {
  /**
   * @param watchedFrom the schedule's times up to this one have had a run, or came before the watch
   */
  private record State(String schedule, String timezone, Instant watchedFrom) {}

  /** The first time that has no run, though {@code max_lag} has passed. Changes nothing. */
  public Optional<Instant> missedTime() {
    return stored().map(this::advanced).flatMap(this::lateTime);
  }

  /**
   * The same, for a sweep. It begins the watch, and keeps its place, so that most cost one read. A
   * dataset with no schedule is noted too, so that an earlier schedule is new when it comes back.
   */
  public Optional<Instant> sweep() {
    Optional<State> before = stored();
    State state = before.map(this::advanced).orElseGet(() -> from(host.now()));
    if (!before.equals(Optional.of(state))) {
      store.put(path(), Json.bytes(state));
    }
    return lateTime(state);
  }

  /** Any later run makes up for a time that was missed, also one that is started by hand. */
  private State advanced(State state) {
    Runs runs = new Runs(store, dataset.name(), host);
    return lateTime(state).stream()
        .flatMap(due -> runs.since(due).stream())
        .filter(run -> !run.lane().equals(RunRequest.PREVIEW_LANE))
        .map(Run::created)
        .max(Comparator.naturalOrder())
        .map(this::from)
        .orElse(state);
  }

  private Optional<Instant> lateTime(State state) {
    return dataset
        .nextRunAfter(state.watchedFrom())
        .filter(due -> !host.now().isBefore(due.plus(dataset.lagLimit())));
  }

  /** A new schedule owes no runs for the past. */
  private Optional<State> stored() {
    return store
        .readJson(path(), State.class)
        .filter(state -> state.equals(from(state.watchedFrom())));
  }

  private State from(Instant time) {
    return new State(dataset.scheduleInterval(), dataset.timezone(), time);
  }

  private String path() {
    return new RunPaths(dataset.name()).state("schedule.json");
  }
}
