package dev.dynaferry.source;

import dev.dynaferry.engine.RunView;
import dev.dynaferry.engine.Stage;
import dev.dynaferry.engine.Step;
import dev.dynaferry.item.Item;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Records that several tasks can read, each a step at a time.
 *
 * @param <C> a task's share and its place in it, which is stored as JSON between steps
 */
public interface Source<C> {

  /** Takes a source's records. */
  interface Reader {
    void add(InputRecord record);

    /** False once reading on would be of no use. */
    default boolean wantsMore() {
      return true;
    }
  }

  /** The items around those that a source reads. */
  interface Neighbours {
    /** Shows a few of them, and counts the read units. */
    void sample(Step step, Consumer<Item> observer);
  }

  /** The first cursor of each task, in the order of the records. None means nothing to read. */
  List<C> split(RunView run);

  /** Gives records to a receiver until the step's time is up, and says where to go on. */
  Stage.Next<C> read(C cursor, Step step, Source.Reader receiver);

  /** Whether reading uses a table's read budget. */
  default boolean scans() {
    return false;
  }

  /** Adds any stages that come straight after the one that reads it. */
  default void addStagesAfterReading() {}

  /** Judges the input from each task's last cursor. It gives warnings, or fails the run. */
  default List<String> review(List<C> ends, RunView run) {
    return List.of();
  }

  /** Empty unless it passes over items like the ones that it reads. */
  default Optional<Neighbours> neighbours(RunView run) {
    return Optional.empty();
  }
}
