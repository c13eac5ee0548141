package dev.dynaferry.cli.backend;

import dev.dynaferry.cli.console.Console;
import java.util.function.Supplier;

/** Acts on Ctrl-C, for as long as some work lasts. */
public final class OnInterrupt {
  private OnInterrupt() {}

  /** Tells the user what becomes of the run. */
  public static <T> T advising(Console console, String advice, Supplier<T> work) {
    return doing(
        () -> console.tell("\n" + (console.isAsking() ? "Stopped. Nothing was changed." : advice)),
        work);
  }

  public static <T> T doing(Runnable action, Supplier<T> work) {
    Thread hook = new Thread(action);
    Runtime.getRuntime().addShutdownHook(hook);
    try {
      return work.get();
    } finally {
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException e) {
        // The process is ending, and the action is under way.
      }
    }
  }
}
