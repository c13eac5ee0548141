package dev.dynaferry.cli.backend.stack;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.backend.StoredRejects;
import dev.dynaferry.sink.queue.QueueHealth;
import dev.dynaferry.sink.queue.WriterError;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.cloudwatch.model.Datapoint;
import software.amazon.awssdk.services.cloudwatch.model.Dimension;
import software.amazon.awssdk.services.cloudwatch.model.GetMetricStatisticsRequest;
import software.amazon.awssdk.services.cloudwatch.model.Statistic;

/**
 * Looks at a deployed target's record queue. It never receives a message, which would use up one of
 * the message's deliveries and hold up its group.
 */
public record DeployedQueue(
    String target, String url, String deadLettersUrl, FileStore bucket, Aws aws) {
  /** SQS reports each minute, a few minutes late. An older figure says nothing about now. */
  private static final Duration METRIC_WINDOW = Duration.ofMinutes(10);

  private static final int METRIC_PERIOD_SECONDS = 60;

  public QueueHealth health() {
    long messages = aws.queue(url).backlog();
    long deadLetters = aws.queue(deadLettersUrl).backlog();
    WriterError lastError = WriterError.read(bucket, target).orElse(null);
    Instant now = SystemHost.INSTANCE.now();
    try {
      Duration age = messages == 0 ? null : measuredAge(now).orElse(null);
      return new QueueHealth(now, messages, deadLetters, age, null, lastError);
    } catch (Failure e) {
      return new QueueHealth(now, messages, deadLetters, null, e.getMessage(), lastError);
    }
  }

  /** The target's rejects, from its queue and from its loads. */
  public StoredRejects.Summary rejectsSince(Instant since) {
    return new StoredRejects(bucket, new StorageLayout(target).rejects(), since).summarize();
  }

  private Optional<Duration> measuredAge(Instant now) {
    String queueName = url.substring(url.lastIndexOf('/') + 1);
    GetMetricStatisticsRequest request =
        GetMetricStatisticsRequest.builder()
            .namespace("AWS/SQS")
            .metricName("ApproximateAgeOfOldestMessage")
            .dimensions(Dimension.builder().name("QueueName").value(queueName).build())
            .startTime(now.minus(METRIC_WINDOW))
            .endTime(now)
            .period(METRIC_PERIOD_SECONDS)
            .statistics(Statistic.MAXIMUM)
            .build();
    try (CloudWatchClient client = aws.configure(CloudWatchClient.builder()).build()) {
      return AwsErrors.call(
              "read the age of the oldest message",
              "cloudwatch:GetMetricStatistics",
              () -> client.getMetricStatistics(request))
          .datapoints()
          .stream()
          .max(Comparator.comparing(Datapoint::timestamp))
          .map(latest -> Duration.ofSeconds(latest.maximum().longValue()));
    }
  }
}
