package dev.dynaferry.transform;

import dev.dynaferry.base.Suggestions;
import dev.dynaferry.config.Stop;
import dev.dynaferry.expression.AttributePath;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Keeps the original of a masked value out of an export or a copy. No message quotes one. */
public final class LeakRule {
  /** What becomes of an item that leaks. */
  public enum Action {
    /** The run stops. */
    STOP,
    /** It is rejected, as by a follower, which nobody is there to start again. */
    REJECT
  }

  /** Stands for the path of an original that is in the name of an attribute. */
  private static final String NAMES = "(names)";

  private final List<String> accepted;
  private final List<AttributePath> acceptedPaths;
  private final Action action;

  /** A rule that allows the leaks which are {@code accepted}, among the reasons of other stops. */
  public LeakRule(List<String> accepted, Action action) {
    this.accepted = accepted;
    this.action = action;
    this.acceptedPaths = Stop.acceptedLeaks(accepted);
  }

  /**
   * Stops a transform whose settings put a mask beside its original, unless {@code set} names that
   * too.
   */
  public static void checkSettings(Transform transform, List<String> accepted) {
    List<String> replaced = transform.replaced().map(Object::toString).toList();
    Stop.refuse(
        transform
            .masked()
            .distinct()
            .filter(
                path ->
                    transform.mayKeep(path)
                        && transform.replaced().noneMatch(other -> other.covers(path)))
            .filter(
                path ->
                    Stop.acceptedLeaks(accepted).stream().noneMatch(other -> other.covers(path)))
            .map(
                path ->
                    new Stop(
                        Stop.leak(path.toString()),
                        "A mask reads %1$s, and its original would still be in the output. Remove it, or keep it on purpose with the set \"%1$s = %1$s\"%2$s"
                            .formatted(
                                path,
                                Suggestions.nearest(path.toString(), replaced)
                                    .map(nearest -> ". Or did you mean " + nearest + "?")
                                    .orElse("."))))
            .toList(),
        accepted);
  }

  /**
   * Looks through a transformed item for what its masks have read.
   *
   * @param name gives what a message calls the item
   * @return its leaks, if those are to stop the run. It must then not be passed on.
   * @throws InvalidRecord if it is to be rejected
   */
  public Leaks check(Item shaped, Transform transform, MaskTrace trace, Supplier<String> name) {
    if (trace.originals().isEmpty() && transform.scrub.isEmpty()) {
      return Leaks.NONE;
    }
    Search search = new Search(transform, trace);
    search.entries(shaped.attributes());
    if (search.found.isEmpty()) {
      return Leaks.NONE;
    }
    if (action == Action.REJECT) {
      throw new InvalidRecord(
          "the original of a masked value is still in %s. %s",
          String.join(", ", search.found), Leaks.ADVICE);
    }
    return Leaks.of(name.get(), search.found);
  }

  /** One walk through an item. */
  private final class Search {
    private final Transform transform;
    private final MaskTrace trace;
    private final List<Object> steps = new ArrayList<>();
    private final Set<String> found = new LinkedHashSet<>();

    /** How many steps lead to the first name that a message must not quote, if there is one. */
    private int quotable = Integer.MAX_VALUE;

    Search(Transform transform, MaskTrace trace) {
      this.transform = transform;
      this.trace = trace;
    }

    void entries(Map<String, Value> entries) {
      int before = quotable;
      entries.forEach(
          (name, value) -> {
            boolean leaks = trace.originals().areIn(name);
            // An address that is a map's key may be masked in another item.
            quotable = leaks || name.indexOf('@') > 0 ? Math.min(before, steps.size()) : before;
            step(name, value, leaks);
          });
      quotable = before;
    }

    private void step(Object step, Value value, boolean leaks) {
      steps.add(step);
      if (leaks) {
        note();
      } else if (value instanceof Value.MapOf map) {
        entries(map.entries());
      } else if (value instanceof Value.ListOf list) {
        for (int i = 0; i < list.elements().size(); i++) {
          step(i, list.elements().get(i), false);
        }
      } else if (trace.isGivenAwayBy(value, transform.scrub)) {
        note();
      }
      steps.remove(steps.size() - 1);
    }

    private void note() {
      AttributePath place = new AttributePath(steps);
      if (found.size() == Leaks.PATHS_SHOWN
          || transform.setsWithin(place)
          || acceptedPaths.stream().anyMatch(path -> path.covers(place))) {
        return;
      }
      String shown =
          quotable == 0
              ? NAMES
              : place.first(Math.min(quotable, steps.size())).forEachElement().toString();
      if (!accepted.contains(Stop.leak(shown))) {
        found.add(shown);
      }
    }
  }
}
