package dev.dynaferry.sandbox.simulation.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.amazonaws.services.lambda.runtime.RequestStreamHandler;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.config.deploy.Deployment;
import dev.dynaferry.handler.FunctionServices;
import dev.dynaferry.handler.PlannerHandler;
import dev.dynaferry.handler.TaskHandler;
import dev.dynaferry.handler.WriterHandler;
import dev.dynaferry.job.load.LoadSpec;
import dev.dynaferry.sandbox.runtime.EventSerialization;
import dev.dynaferry.store.FileInfo;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Deploys the production handlers, with queues, timeouts and sweeps like the real stack's. */
public final class SimulatedStack {
  private static final Duration PLANNER_TIME = Duration.ofMinutes(5);
  private static final Duration TASK_TIME = Duration.ofMinutes(15);
  private static final Duration WRITER_TIME = Duration.ofMinutes(2);
  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(5);

  public final Cloud cloud;
  public final FunctionServices intact;

  /** The services as functions and commands reach them, with any tampering. */
  public final FunctionServices outside;

  private final Tampering tampering;
  private final Map<String, SimulatedFunction> planners = new LinkedHashMap<>();
  private long triggers;

  public SimulatedStack(Cloud cloud, Tampering tampering) {
    this.cloud = cloud;
    this.tampering = tampering;
    this.intact = new SimulatedServices(cloud);
    this.outside = tampering.outside(intact, cloud);
  }

  public static String tasks(String owner) {
    return owner + "-tasks";
  }

  public static String records(String target) {
    return target + "-records";
  }

  public static String deadLetters(String queue) {
    return queue + "-dead";
  }

  /** The datasets and targets. */
  public Set<String> owners() {
    return planners.keySet();
  }

  public void deploy(DatasetConfig dataset, @Nullable TargetConfig target) {
    String queue =
        target == null ? null : target.hasQueue() ? records(target.name()) : tasks(target.name());
    deployEngine(
        new Deployment(
            "Simulated",
            Cloud.BUCKET,
            dataset,
            target,
            tasks(dataset.name()),
            queue,
            "simulated",
            LoadSpec.HERE));
  }

  /**
   * Deploys a target.
   *
   * @param maxReceives how often a message of its record queue is tried
   */
  public void deploy(TargetConfig target, int maxReceives) {
    String queue = target.hasQueue() ? records(target.name()) : null;
    Deployment deployment =
        new Deployment(
            "Simulated",
            Cloud.BUCKET,
            null,
            target,
            tasks(target.name()),
            queue,
            null,
            LoadSpec.HERE);
    deployEngine(deployment);
    if (queue != null) {
      RequestStreamHandler writer =
          tampering.writer(
              EventSerialization.around(new WriterHandler(deployment, outside, cloud.log)));
      addQueue(queue, WRITER_TIME.multipliedBy(6), maxReceives)
          .deliverTo(
              new SimulatedQueue.Mapping(
                  new SimulatedFunction(cloud, writer, WRITER_TIME), 10, concurrency(), null));
    }
  }

  private void deployEngine(Deployment deployment) {
    String owner = deployment.name();
    SimulatedFunction planner =
        new SimulatedFunction(
            cloud, new PlannerHandler(deployment, outside, cloud.log), PLANNER_TIME);
    SimulatedFunction worker =
        new SimulatedFunction(
            cloud,
            tampering.worker(
                EventSerialization.around(new TaskHandler(deployment, outside, cloud.log))),
            TASK_TIME);
    planners.put(owner, planner);
    addQueue(
            tasks(owner),
            TASK_TIME.plusSeconds(60),
            cloud.faults.allows(Fault.DEAD_LETTER) ? 2 : 20)
        .deliverTo(new SimulatedQueue.Mapping(worker, 1, concurrency(), owner));
    cloud
        .queue(deadLetters(tasks(owner)))
        .deliverTo(new SimulatedQueue.Mapping(planner, 10, 2, null));
    sweepAfter(Duration.ofMillis(1L << cloud.random.nextInt(18)), planner);
  }

  private SimulatedQueue addQueue(String url, Duration visibility, int maxReceives) {
    SimulatedQueue dead =
        cloud.addQueue(
            deadLetters(url),
            new SimulatedQueue(cloud, PLANNER_TIME.plusSeconds(60), Integer.MAX_VALUE, null));
    return cloud.addQueue(url, new SimulatedQueue(cloud, visibility, maxReceives, dead));
  }

  private void sweepAfter(Duration delay, SimulatedFunction planner) {
    cloud.scheduler.after(
        delay,
        () -> {
          planner.invoke(Json.object().put("sweep", true), null, reply -> {});
          sweepAfter(SWEEP_INTERVAL, planner);
        });
  }

  public int concurrency() {
    return cloud.conditions.tuning().concurrency();
  }

  /** Fires a dataset's schedule, for a time of its own. */
  public void fire(String dataset) {
    planner(dataset)
        .trigger(
            Json.object()
                .put("scheduled_time", cloud.scheduler.now().plusMillis(++triggers).toString()));
  }

  /** Fires a dataset's schedule for following. */
  public void follow(String dataset) {
    planner(dataset).trigger(Json.object().put("follow", true));
  }

  /** Stores a file in a target's inbox, and announces it as S3 does. */
  public void upload(String target, String name, String content) {
    String path = "inbox/" + target + "/" + name;
    cloud.bucket.put(path, content.getBytes(UTF_8));
    FileInfo file = cloud.bucket.statVersion(path).orElseThrow();
    ObjectNode event = Json.object().put("time", cloud.scheduler.now().toString());
    event
        .putObject("detail")
        .putObject("object")
        .put("key", path)
        .put("size", file.size())
        .put("etag", file.version())
        .put("version-id", file.versionId())
        .put("sequencer", Long.toHexString(++triggers));
    if (!cloud.faults.strikes(Fault.LOST_EVENT)) {
      planner(target).trigger(event);
    }
  }

  private SimulatedFunction planner(String owner) {
    return requireNonNull(planners.get(owner));
  }
}
