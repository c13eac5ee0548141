package dev.dynaferry.cli.backend.stack;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.aws.client.CloudWatch;
import dev.dynaferry.aws.client.JsonService;
import dev.dynaferry.base.Failure;
import dev.dynaferry.sink.queue.QueueHealth;
import dev.dynaferry.sink.queue.WriterError;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * Looks at a deployed target's record queue. It never receives a message, which would use up one of
 * the message's deliveries and hold up its group.
 */
public record DeployedQueue(
    String target, String url, String deadLettersUrl, FileStore bucket, Aws aws) {
  /** SQS reports each minute, a few minutes late. An older figure says nothing about now. */
  private static final Duration METRIC_WINDOW = Duration.ofMinutes(10);

  public QueueHealth health(Instant now) {
    long messages = aws.queue(url).backlog();
    long deadLetters = aws.queue(deadLettersUrl).backlog();
    WriterError lastError = WriterError.read(bucket, target).orElse(null);

    try {
      Duration age = messages == 0 ? null : measuredAge(now).orElse(null);
      return new QueueHealth(now, messages, deadLetters, age, null, lastError);
    } catch (Failure e) {
      return new QueueHealth(now, messages, deadLetters, null, e.getMessage(), lastError);
    }
  }

  private Optional<Duration> measuredAge(Instant now) {
    String queueName = url.substring(url.lastIndexOf('/') + 1);
    CloudWatch.Metric age =
        new CloudWatch.Metric(
            "AWS/SQS", "ApproximateAgeOfOldestMessage", Map.of("QueueName", queueName), "Maximum");
    return Optional.ofNullable(
            new CloudWatch(aws.client(JsonService.CLOUDWATCH))
                .byMinute(age, now.minus(METRIC_WINDOW), now)
                .lastEntry())
        .map(latest -> Duration.ofSeconds(latest.getValue().longValue()));
  }
}
