package dev.dynaferry.engine;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.engine.run.Tally;
import dev.dynaferry.table.Alarms;
import dev.dynaferry.table.Tables;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The stages of a job, in the order in which they are added. Their names are stored, and shown. */
public final class StageList {
  private final Map<String, Stage<?>> stages = new LinkedHashMap<>();
  private final IdentityHashMap<Stage<?>, String> names = new IdentityHashMap<>();
  private String suffix = "";
  private Consumer<RunView> resumeCheck = run -> {};
  private Consumer<Runs> tidying = runs -> {};
  private @Nullable Supplier<Optional<String>> alarms;
  private BiPredicate<String, RunView> isStale = (name, run) -> false;

  /** Adds a stage under a name that no other has. */
  public <S extends Stage<?>> S add(String name, S stage) {
    if (stages.putIfAbsent(name + suffix, stage) != null) {
      throw new IllegalArgumentException("The job has two stages named " + name + suffix);
    }
    names.put(stage, name + suffix);
    return stage;
  }

  /** Gives a suffix to the names of the stages that some work adds, as for a job's second input. */
  public <T> T suffixed(String with, Supplier<T> adding) {
    suffix = with;
    T added = adding.get();
    suffix = "";
    return added;
  }

  /** Adds a stage of one short action, which must be safe to repeat. The next run waits for it. */
  public <T> StageResult<T> act(String name, Class<T> type, Function<Step, T> action) {
    return add(name, new ActionStage(action)).result().map(stored -> Json.fromTree(stored, type));
  }

  /** Adds a stage that throws a {@code Failure} to stop the run, and otherwise does nothing. */
  public void check(String name, Consumer<RunView> check) {
    add(
        name,
        new CheckStage(
            run -> {
              check.accept(run);
              return Tally.NONE;
            }));
  }

  /**
   * Says when what a stage has found is too old for a resumed run to act on. That run then does the
   * stage, and all after it, again. A job has at most one such rule.
   */
  public void repeatOnResume(Stage<?> stage, Predicate<RunView> when) {
    isStale = (name, run) -> name.equals(nameOf(stage)) && when.test(run);
  }

  /**
   * Adds a check that throws a {@code Failure} if a run must not be resumed. A job has at most one.
   */
  public void checkOnResume(Consumer<RunView> check) {
    resumeCheck = check;
  }

  /**
   * Has a worker that sees an attempt end tidy up after the owner's runs. That must be safe at any
   * time.
   */
  public StageList tidiedBy(Consumer<Runs> work) {
    tidying = work;
    return this;
  }

  void tidy(Runs runs) {
    tidying.accept(runs);
  }

  /** Has the run take no step while one of these alarms is in ALARM, or cannot be read. */
  public StageList heldBy(List<Alarms> all, Tables tables) {
    if (all.stream().anyMatch(some -> !some.names().isEmpty())) {
      alarms = () -> all.stream().flatMap(some -> some.obstacle(tables).stream()).findFirst();
    }
    return this;
  }

  @Nullable Supplier<Optional<String>> alarms() {
    return alarms;
  }

  void checkResumable(RunView run) {
    resumeCheck.accept(run);
  }

  boolean isStale(String name, RunView run) {
    return isStale.test(name, run);
  }

  /** Whether a stage up to this one is stale. */
  boolean isStaleAt(String name, RunView run) {
    return names().subList(0, names().indexOf(name) + 1).stream()
        .anyMatch(earlier -> isStale(earlier, run));
  }

  public List<String> names() {
    return List.copyOf(stages.keySet());
  }

  /** The names from this one on; none if it is not in the list. */
  List<String> from(String name) {
    return stages.keySet().stream().dropWhile(earlier -> !earlier.equals(name)).toList();
  }

  Stage<?> named(String name) {
    Stage<?> stage = stages.get(name);
    if (stage == null) {
      throw Failure.failed("Cannot go on with the run: this release has no stage " + name);
    }
    return stage;
  }

  String nameOf(Stage<?> stage) {
    return requireNonNull(names.get(stage));
  }
}
