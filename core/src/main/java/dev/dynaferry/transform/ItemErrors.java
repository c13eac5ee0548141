package dev.dynaferry.transform;

import dev.dynaferry.base.Failure;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Counts the items that stop a job, and keeps the first few to show.
 *
 * @param action what cannot be done with them: "update"
 * @param examples each names an item, without any masked key, and says what is wrong with it
 */
public record ItemErrors(String action, long count, List<String> examples) {
  public static final ItemErrors NONE = new ItemErrors("", 0, List.of());

  /** A task reads on past this many more than it may have, so that one pass shows many mistakes. */
  public static final int READ_PAST = 1000;

  public static final int SHOWN = 5;

  /** With one more, which is described only if it is to be shown. */
  public ItemErrors and(String failedAction, Supplier<String> example) {
    return plus(
        new ItemErrors(
            failedAction, 1, examples.size() < SHOWN ? List.of(example.get()) : List.of()));
  }

  public ItemErrors plus(ItemErrors later) {
    return new ItemErrors(
        count > 0 ? action : later.action,
        count + later.count,
        Stream.concat(examples.stream(), later.examples.stream()).limit(SHOWN).toList());
  }

  /**
   * What to tell of at least one error.
   *
   * @param cutShort whether reading stopped early, so that there may be more
   * @param closing a sentence on what follows from it; may be empty
   */
  public Failure refusal(boolean cutShort, String closing) {
    String after = closing.isEmpty() ? "" : ". " + closing;
    return count == 1
        ? Failure.badInput(
            "Cannot %s the %s%s",
            new Failure.Loggable(action), examples.get(0), new Failure.Loggable(after))
        : Failure.badInput(
            "Cannot %s %s%,d items%s%s",
            new Failure.Loggable(action),
            new Failure.Loggable(cutShort ? "at least " : ""),
            count,
            new Failure.Loggable(after),
            listed());
  }

  /** The examples as the end of a sentence, each on a line of its own. */
  public String listed() {
    return (count > examples.size() ? ". The first %s:".formatted(examples.size()) : ":")
        + examples.stream().map(example -> "\n  " + example).collect(Collectors.joining());
  }
}
