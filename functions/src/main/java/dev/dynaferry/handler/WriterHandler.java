package dev.dynaferry.handler;

import static java.util.Objects.requireNonNull;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.aws.WarmUp;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.engine.run.AlarmReading;
import dev.dynaferry.engine.run.Counts;
import dev.dynaferry.sink.queue.QueueWriter;
import dev.dynaferry.sink.queue.WriterError;
import java.io.PrintStream;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The Writer: applies the messages of a target's record queue. */
public final class WriterHandler extends FunctionHandler
    implements RequestHandler<SQSEvent, SQSBatchResponse> {
  private final QueueWriter writer;
  private volatile @Nullable AlarmReading alarms;

  public WriterHandler() {
    this(
        coldStart(WarmUp.TLS, WarmUp.DYNAMODB, WarmUp.DESCRIBE_TABLE),
        Clock.systemUTC(),
        System.out);
  }

  public WriterHandler(Map<String, String> environment, Clock clock, PrintStream log) {
    this(Deployment.fromEnvironment(environment), new AwsFunctionServices(environment, clock), log);
  }

  public WriterHandler(Deployment deployment, FunctionServices services, PrintStream log) {
    super(deployment, services, log);
    TargetConfig target = parts.target();
    this.writer =
        new QueueWriter(
            target,
            target.workers().concurrency(),
            services.tables(),
            parts.bucket,
            parts.host,
            services::maskKey);
  }

  @Override
  public SQSBatchResponse handleRequest(SQSEvent event, Context context) {
    return invoke(context, deadline -> handle(new SqsBatch(event), deadline));
  }

  private SQSBatchResponse handle(SqsBatch batch, Instant deadline) {
    List<QueueWriter.Delivery> all = batch.messages();
    QueueWriter.Handled outcome;
    try {
      outcome =
          hold()
              .map(held -> new QueueWriter.Handled(all, Counts.NONE, held))
              .orElseGet(() -> writer.write(all, deadline));
    } catch (RuntimeException e) {
      report(
          all,
          all,
          Counts.NONE,
          WriterError.of(e, all, all, parts.host.now(), SqsBatch.LONGEST_DELAY));
      throw e;
    }
    List<QueueWriter.Delivery> unfinished = outcome.unfinished();
    WriterError error = null;
    if (outcome.failure() != null) {
      Duration delay =
          batch.retrySoon(unfinished, requireNonNull(parts.deployment.targetQueueUrl()), parts);
      error = WriterError.of(outcome.failure(), all, unfinished, parts.host.now(), delay);
    }
    report(all, unfinished, outcome.counts(), error);
    return SqsBatch.reply(unfinished);
  }

  /** While an alarm holds the target, its messages go back to the queue. */
  private Optional<Failure> hold() {
    AlarmReading reading =
        AlarmReading.renewed(
            alarms,
            parts.host.now(),
            () -> parts.target().alarms().obstacle(parts.services.tables()));
    alarms = reading;
    return Optional.ofNullable(reading.obstacle())
        .map(reason -> new Failure(Failure.Kind.UNREACHED, "Cannot write yet, since " + reason));
  }

  private void report(
      List<QueueWriter.Delivery> all,
      List<QueueWriter.Delivery> unfinished,
      Counts counts,
      @Nullable WriterError error) {
    ObjectNode line =
        parts
            .telemetry
            .line(error == null ? "INFO" : "WARN", "messages handled")
            .put("messages", all.size())
            .put("unfinished", unfinished.size());
    if (error == null) {
      parts.telemetry.measure(line, counts, List.of());
      return;
    }
    parts.telemetry.measure(
        line.put("error", error.error()), counts, error.stuck() ? List.of("Stuck") : List.of());
    try {
      error.store(parts.bucket, parts.deployment.name());
    } catch (Failure e) {
      parts.telemetry.warn("error not stored", null, e);
    }
  }
}
