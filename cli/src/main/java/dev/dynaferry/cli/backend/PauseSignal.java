package dev.dynaferry.cli.backend;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.PausableHost;
import dev.dynaferry.cli.console.Console;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the first Ctrl-C or SIGTERM during a local run into a pause. Any other, but for an echo of
 * the first, ends the process at once, as it would without this class.
 */
public final class PauseSignal {
  private static final Map<String, Integer> EXIT_CODES = Map.of("INT", 130, "TERM", 143);

  /** A program that started this one, such as npx, passes on a signal that both have been sent. */
  private static final Duration ECHO = Duration.ofMillis(500);

  private static @Nullable Long firstNanos;
  private static final AtomicInteger exitCode = new AtomicInteger();
  private static volatile @Nullable Console working;

  private PauseSignal() {}

  /**
   * Takes the signals over. A shutdown hook would not do, since a second signal cannot cut it
   * short. The JDK's only class for this is one that the compiler warns of, hence the reflection.
   */
  public static void takeOver() {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      for (Map.Entry<String, Integer> each : EXIT_CODES.entrySet()) {
        Object action =
            Proxy.newProxyInstance(
                PauseSignal.class.getClassLoader(),
                new Class<?>[] {handler},
                (self, method, arguments) -> received(each.getValue()));
        signal
            .getMethod("handle", signal, handler)
            .invoke(null, signal.getConstructor(String.class).newInstance(each.getKey()), action);
      }
    } catch (ReflectiveOperationException e) {
      // As under -Xrs. A signal then ends the process at once, which a run survives as any crash.
    }
  }

  /** Notes a signal, by the time at which it came. */
  static synchronized boolean isEcho(long nanos) {
    if (firstNanos == null) {
      firstNanos = nanos;
      return false;
    }
    return nanos - firstNanos < ECHO.toNanos();
  }

  private static boolean received(int code) {
    if (isEcho(System.nanoTime())) {
      return true;
    }
    Console console = working;
    if (console == null || console.isAsking() || !exitCode.compareAndSet(0, code)) {
      System.exit(code);
    } else {
      console.tell("\nPausing: the calls in flight are finishing. Ctrl-C again stops at once.");
    }
    return true;
  }

  /** Does work that stops by itself once {@link #isRaised}. */
  public static <T> T during(Console console, Supplier<T> work) {

    working = console;
    try {
      return work.get();
    } finally {
      working = null;
    }
  }

  public static boolean isRaised() {
    return exitCode.get() != 0;
  }

  /** The process's exit code: the signal's, if that has kept a command from finishing. */
  public static int exitCodeAfter(int commands) {
    return isRaised() && commands == 1 ? exitCode.get() : commands;
  }

  /** A host whose work pauses on the signal. */
  public static Host heededBy(Host host) {
    return new PausableHost(host, PauseSignal::isRaised);
  }
}
