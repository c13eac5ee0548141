package dev.dynaferry.handler;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.config.Deployment;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.write.QueueWriter;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The Writer: applies the messages of a target's record queue. */
public final class WriterHandler extends JsonHandler {
  private final QueueWriter writer;

  public WriterHandler() {
    this(coldStart(), System.out);
  }

  public WriterHandler(Map<String, String> environment, PrintStream log) {
    this(Deployment.fromEnvironment(environment), new AwsSurroundings(environment), log);
  }

  public WriterHandler(Deployment deployment, Surroundings surroundings, PrintStream log) {
    super(deployment, surroundings, log);
    TargetConfig target = wiring.target();
    this.writer =
        new QueueWriter(
            target,
            target.workers().concurrency(),
            surroundings.tables(),
            wiring.bucket,
            wiring.host);
  }

  @Override
  Object handle(JsonNode event, Instant deadline) {
    SqsBatch batch = new SqsBatch(event);
    QueueWriter.Outcome outcome = writer.write(batch.messages(), deadline);
    ObjectNode line =
        wiring
            .telemetry
            .line(outcome.failure() == null ? "INFO" : "WARN", "messages handled")
            .put("messages", batch.messages().size())
            .put("unfinished", outcome.unfinished().size());
    if (outcome.failure() != null) {
      line.put("error", Failure.forLog(outcome.failure()));
      batch.retrySoon(
          outcome.unfinished(), requireNonNull(wiring.deployment.targetQueueUrl()), wiring);
    }
    wiring.telemetry.measure(line, outcome.counts(), List.of());
    return SqsBatch.reply(outcome.unfinished());
  }
}
