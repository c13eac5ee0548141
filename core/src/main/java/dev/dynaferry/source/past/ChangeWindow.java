package dev.dynaferry.source.past;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.TimeSpan;
import dev.dynaferry.table.Recovery;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The times whose changes are wanted, and what may be done to get them.
 *
 * @param span in whole seconds
 * @param wider what to take in its place if it is too short for an export; null for nothing
 * @param exportRoot the {@code s3://} prefix under which DynamoDB may write exports; null for none
 */
public record ChangeWindow(TimeSpan span, @Nullable TimeSpan wider, @Nullable String exportRoot) {

  /** BAD_INPUT unless the span is over, or ends with this second. */
  public static ChangeWindow of(Instant from, Instant to, Instant now) {
    Instant future = from.isAfter(now) ? from : to;
    if (future.isAfter(endOfSecond(now))) {
      throw NativeExports.isInFuture(future, now);
    }
    TimeSpan span =
        new TimeSpan(from.truncatedTo(ChronoUnit.SECONDS), to.truncatedTo(ChronoUnit.SECONDS));
    if (!span.from().isBefore(span.to())) {
      throw Failure.badSetup("Cannot use the window %s: --from must be before --to", span);
    }
    return new ChangeWindow(span, null, null);
  }

  /** The end of a span that is to include a time. A stream's times are rounded down. */
  public static Instant endOfSecond(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
  }

  /** The same, which may be widened to what an export would cover if it were asked for now. */
  public ChangeWindow widening(Instant now) {
    return new ChangeWindow(span, widened(now), exportRoot);
  }

  /** It starts earlier only if it must, since its old values are then older ones. */
  TimeSpan widened(Instant now) {
    Instant to =
        Collections.min(List.of(span.from().plus(Recovery.SHORTEST_INCREMENT), endOfSecond(now)));
    return new TimeSpan(to.minus(Recovery.SHORTEST_INCREMENT), to);
  }

  public ChangeWindow exportingTo(@Nullable String root) {
    return new ChangeWindow(span, wider, root);
  }
}
