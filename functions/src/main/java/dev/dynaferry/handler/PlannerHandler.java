package dev.dynaferry.handler;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.amazonaws.services.lambda.runtime.Context;
import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.amazonaws.services.lambda.runtime.events.SQSBatchResponse;
import com.amazonaws.services.lambda.runtime.events.SQSEvent;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.aws.WarmUp;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.job.export.DatasetSchedule;
import dev.dynaferry.sink.replica.FollowState;
import dev.dynaferry.sink.replica.Follower;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.StackClaim;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URLDecoder;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Starts runs for schedules and uploads, follows a stream, sweeps, and fails the runs of dead
 * letters.
 *
 * <p>Lambda gives a typed handler one type of event, so this one takes JSON and tells the kinds
 * apart. Only dead letters have a type in Lambda's library. A schedule's input is our own JSON, and
 * an upload comes through EventBridge, in another format than that of {@code S3Event}.
 */
public final class PlannerHandler extends FunctionHandler implements RequestStreamHandler {
  private final Engine engine;
  private final @Nullable DatasetSchedule schedule;

  /** An instance looks at its first event and at each sweep, which spares a follower the read. */
  private volatile boolean holdsClaim;

  public PlannerHandler() {
    this(coldStart(WarmUp.S3, WarmUp.TLS, WarmUp.SQS), Clock.systemUTC(), System.out);
  }

  public PlannerHandler(Map<String, String> environment, Clock clock, PrintStream log) {
    this(Deployment.fromEnvironment(environment), new AwsFunctionServices(environment, clock), log);
  }

  public PlannerHandler(Deployment deployment, FunctionServices services, PrintStream log) {
    super(deployment, services, log);
    DatasetConfig dataset = deployment.dataset();
    this.engine = parts.engine();
    this.schedule =
        dataset == null
            ? null
            : new DatasetSchedule(
                dataset, deployment.target(), parts.engineServices(), engine, services.tables());
  }

  @Override
  public void handleRequest(InputStream input, OutputStream output, Context context)
      throws IOException {
    byte[] event = input.readAllBytes();
    Object reply =
        invoke(
            context, deadline -> handle(Json.read(event, JsonNode.class, "the event"), deadline));
    output.write(Json.bytes(reply));
  }

  private Object handle(JsonNode event, Instant deadline) {
    if (event.has("Records")) {
      return EventJson.of(failRunsOf(EventJson.sqsEvent(event)));
    }
    if (!holdsClaim || event.has("sweep")) {
      holdsClaim = false;
      new StackClaim(parts.bucket, parts.deployment.stack(), parts.deployment.name()).require();
      holdsClaim = true;
    }
    List<Run> runs = List.of();
    if (event.has("sweep")) {
      if (schedule != null) {
        schedule.sweep();
      } else {
        parts.inbox().sweep(engine, parts.host.now());
      }
      new Lookout(parts).sweep(event);
    } else if (event.has("follow") && schedule != null) {
      runs = follow(schedule, deadline);
    } else if (event.has("scheduled_time") && schedule != null) {
      runs = schedule.fire(Instant.parse(event.get("scheduled_time").asText()));
    } else if (event.path("detail").has("object") && schedule == null) {
      runs =
          receive(event.path("detail").path("object"), Instant.parse(event.path("time").asText()))
              .stream()
              .toList();
    } else {
      throw Failure.failed(
          "Cannot handle the event: it is not one that this Planner takes. See events/ for examples");
    }
    runs.forEach(
        run ->
            parts.telemetry.log(
                parts.telemetry.line("INFO", "run requested").put("run", run.id())));
    return Map.of("runs", runs.stream().map(Run::id).toList());
  }

  private SQSBatchResponse failRunsOf(SQSEvent deadLetters) {
    new SqsBatch(deadLetters).messages().forEach(message -> engine.deadLetter(message.body()));
    return SqsBatch.reply(List.of());
  }

  /** An event can still come after {@code follow} was turned off. */
  private List<Run> follow(DatasetSchedule dataset, Instant deadline) {
    if (!dataset.dataset().follow()) {
      return List.of();
    }
    Follower follower = parts.follower(dataset.dataset());
    Follower.Round round = follower.follow(deadline);
    FollowState state = round.state();
    ObjectNode line =
        parts.telemetry.line(
            state.problem() == null ? "INFO" : "WARN",
            state.handOver() == null ? "waiting for a scan" : "stream followed");
    parts.telemetry.measure(
        state.problem() == null ? line : line.put("error", state.problem()),
        round.counts(),
        List.of());
    parts.telemetry.measureLag(state.lag(parts.host.now()));
    return state.needsScan() ? dataset.scanFor(follower.lease()) : List.of();
  }

  private Optional<Run> receive(JsonNode object, Instant time) {
    FileInfo upload =
        new FileInfo(
            URLDecoder.decode(
                object.path("key").asText(), UTF_8), // S3 encodes the keys in its events.
            object.path("size").asLong(),
            object.path("etag").asText(),
            object.path("version-id").textValue());
    return parts.inbox().receive(upload, object.path("sequencer").asText(), time, engine);
  }
}
