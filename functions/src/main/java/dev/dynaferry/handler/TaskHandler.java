package dev.dynaferry.handler;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestHandler;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import dev.dynaferry.aws.WarmUp;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.sink.queue.QueueWriter;
import java.io.PrintStream;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** A dataset's Scanner or a target's Loader: takes one step of a run for each message. */
public final class TaskHandler extends FunctionHandler
    implements RequestHandler<SQSEvent, SQSBatchResponse> {
  private final Engine engine;

  public TaskHandler() {
    this(
        coldStart(WarmUp.S3, WarmUp.TLS, WarmUp.DYNAMODB, WarmUp.ZSTD),
        Clock.systemUTC(),
        System.out);
    parts.telemetry.log(CompilerLevel.addTo(parts.telemetry.line("INFO", "instance started")));
  }

  public TaskHandler(Map<String, String> environment, Clock clock, PrintStream log) {
    this(Deployment.fromEnvironment(environment), new AwsFunctionServices(environment, clock), log);
  }

  public TaskHandler(Deployment deployment, FunctionServices services, PrintStream log) {
    super(deployment, services, log);
    this.engine = parts.engine();
  }

  @Override
  public SQSBatchResponse handleRequest(SQSEvent event, Context context) {
    return invoke(context, deadline -> handle(new SqsBatch(event), deadline));
  }

  private SQSBatchResponse handle(SqsBatch batch, Instant deadline) {
    List<QueueWriter.Delivery> messages = batch.messages();
    for (int i = 0; i < messages.size(); i++) {
      QueueWriter.Delivery message = messages.get(i);
      try {
        if (!engine.handle(message.body(), message.receives(), deadline)) {
          engine.setAside(message.body());
        }
      } catch (RuntimeException e) {
        parts.telemetry.warn("step failed", Engine.runOf(message.body()), e);
        List<QueueWriter.Delivery> left = messages.subList(i, messages.size());
        batch.retrySoon(left, parts.deployment.taskQueueUrl(), parts);
        return SqsBatch.reply(left);
      }
    }
    return SqsBatch.reply(List.of());
  }
}
