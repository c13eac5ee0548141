package dev.dynaferry.handler;

import com.amazonaws.services.lambda.runtime.Context;
import dev.dynaferry.aws.WarmUp;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.deploy.Deployment;
import java.io.PrintStream;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;

/**
 * What all handlers share. Each declares {@code handleRequest} itself, because Lambda takes the
 * event's type from that method, and would see one inherited from here only as a bridge method.
 */
abstract class FunctionHandler {
  final FunctionParts parts;

  FunctionHandler(Deployment deployment, FunctionServices services, PrintStream log) {
    this.parts = new FunctionParts(deployment, services, log);
  }

  /** Starts what can go on while a new instance reads its settings, and gives its variables. */
  static Map<String, String> coldStart(WarmUp... needed) {
    WarmUp.start(needed);
    return System.getenv();
  }

  /**
   * Does an invocation's work, given its deadline. An error has no item contents, and names the
   * dataset or target, since a missed event keeps nothing else of its cause.
   */
  @SuppressWarnings("UnusedException") // Lambda logs a cause's message, which may quote an item.
  final <R> R invoke(Context context, Function<Instant, R> work) {
    Instant deadline = parts.host.now().plusMillis(context.getRemainingTimeInMillis());
    try {
      return work.apply(deadline);
    } catch (RuntimeException e) {
      throw new IllegalStateException(parts.deployment.name() + ": " + Failure.forLog(e));
    }
  }
}
