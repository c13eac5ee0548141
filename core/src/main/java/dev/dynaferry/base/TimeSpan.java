package dev.dynaferry.base;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;

/** The times from one, which is included, up to another, which is not. */
public record TimeSpan(Instant from, Instant to) {

  public Duration length() {
    return Duration.between(from, to);
  }

  public boolean contains(Instant time) {
    return !time.isBefore(from) && time.isBefore(to);
  }

  /** The fewest spans of at most some length that make up this one, equal to within a second. */
  public List<TimeSpan> split(Duration longest) {
    long seconds = length().toSeconds();
    long count = (seconds + longest.toSeconds() - 1) / longest.toSeconds();
    return LongStream.range(0, count)
        .mapToObj(
            part ->
                new TimeSpan(
                    from.plusSeconds(seconds * part / count),
                    from.plusSeconds(seconds * (part + 1) / count)))
        .toList();
  }

  @Override
  public String toString() {
    return from + " to " + to;
  }
}
