package dev.dynaferry.sandbox.stack;

import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * How the sandbox runs a stack.
 *
 * @param name the stack's name, for {@code --stack}
 * @param quickRetries whether a failed message or event comes back after a hundredth of the time
 *     that AWS would take, and after two seconds at most
 * @param byTheClock whether schedules and sweeps fire by themselves
 * @param timeout replaces every function's timeout
 * @param environment more variables for every function
 * @param log hears each line that a function logs, after the function's short name
 * @param clock tells the functions the time. The servers keep the real one.
 */
public record StackOptions(
    String name,
    boolean quickRetries,
    boolean byTheClock,
    @Nullable Duration timeout,
    Map<String, String> environment,
    BiConsumer<String, String> log,
    Clock clock) {

  /** For tests and the demo: quick retries, and nothing fires until it is told to. */
  public static final StackOptions ON_DEMAND =
      new StackOptions(
          "Dynaferry", true, false, null, Map.of(), (function, line) -> {}, Clock.systemUTC());

  /** For people: schedules and retries keep AWS's time. */
  public static final StackOptions REAL_TIME =
      new StackOptions(
          "Dynaferry", false, true, null, Map.of(), (function, line) -> {}, Clock.systemUTC());

  public StackOptions named(String stackName) {
    return new StackOptions(stackName, quickRetries, byTheClock, timeout, environment, log, clock);
  }

  public StackOptions withTimeout(Duration duration) {
    return new StackOptions(name, quickRetries, byTheClock, duration, environment, log, clock);
  }

  public StackOptions withVariable(String variable, String value) {
    Map<String, String> more = new HashMap<>(environment);
    more.put(variable, value);
    return new StackOptions(name, quickRetries, byTheClock, timeout, Map.copyOf(more), log, clock);
  }

  /** Makes each step of a task one page or window long, so that small tables take many steps. */
  public StackOptions withShortestSteps() {
    return withVariable("DYNAFERRY_STEP_SECONDS", "0");
  }

  public StackOptions withLog(BiConsumer<String, String> listener) {
    return new StackOptions(name, quickRetries, byTheClock, timeout, environment, listener, clock);
  }

  public StackOptions withClock(Clock other) {
    return new StackOptions(name, quickRetries, byTheClock, timeout, environment, log, other);
  }

  /** How long the sandbox waits where AWS would wait for {@code onAws}. */
  Duration retryAfter(Duration onAws) {
    return quickRetries ? Duration.ofMillis(Math.min(onAws.toMillis() / 100, 2000)) : onAws;
  }
}
