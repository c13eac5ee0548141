package dev.dynaferry.config.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.DatasetConfig;
import dev.dynaferry.config.TargetConfig;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a deployed function, which the stack puts in its environment variables.
 *
 * @param dataset the function's dataset, unless it belongs to a target
 * @param target the function's target, or the one that its dataset sends to
 * @param taskQueueUrl the task queue of the function's own dataset or target
 * @param targetQueueUrl the record queue of {@code target}; or, for a dataset that sends to a
 *     target without one, that target's task queue
 * @param targetPlace the account and Region of the table of {@code target}. Loads of tables with
 *     the same place and name run one at a time.
 */
public record Deployment(
    String stack,
    String bucket,
    @Nullable DatasetConfig dataset,
    @Nullable TargetConfig target,
    String taskQueueUrl,
    @Nullable String targetQueueUrl,
    @Nullable String glueDatabase,
    @Nullable String targetPlace) {
  /**
   * The version of these settings, and of all that an unfinished run stores. The two share a number
   * because a command hands its runs to a stack's functions, so it can tell from the settings
   * whether they would take one.
   */
  public static final int FORMAT_VERSION = 5;

  /**
   * One endpoint for all services; empty when deployed. SAM can set only variables that the
   * template declares, and the SDK's own cannot be declared empty.
   */
  public static final String ENDPOINT_URL = "DYNAFERRY_ENDPOINT_URL";

  /** Set to {@code true} to let a function under SAM reach real AWS. */
  public static final String ALLOW_REAL_AWS = "DYNAFERRY_ALLOW_REAL_AWS";

  /** The ARN of the secret that holds the stack's mask key. */
  public static final String MASK_SECRET = "DYNAFERRY_MASK_SECRET";

  /**
   * Starts the description of each output that names a Planner, and so tells it from an output of
   * the app that includes the construct.
   */
  public static final String PLANNER_OUTPUT = "The function that starts the runs of ";

  private static final String JVM_OPTIONS = "JAVA_TOOL_OPTIONS";

  /** Lambda's Java stops at the quick compiler. With less inlining, the other one pays sooner. */
  private static final String OPTIMISING_COMPILER =
      "-XX:+TieredCompilation -XX:TieredStopAtLevel=4 -XX:FreqInlineSize=50 -XX:MaxInlineLevel=6";

  private static final String STACK = "DYNAFERRY_STACK";
  private static final String BUCKET = "DYNAFERRY_BUCKET";
  private static final String SETTINGS = "DYNAFERRY_SETTINGS";
  private static final String DATASET_TABLE = "DYNAFERRY_DATASET_TABLE";
  private static final String TARGET_TABLE = "DYNAFERRY_TARGET_TABLE";
  private static final String TASK_QUEUE_URL = "DYNAFERRY_TASK_QUEUE_URL";
  private static final String TARGET_QUEUE_URL = "DYNAFERRY_TARGET_QUEUE_URL";
  private static final String TARGET_PLACE = "DYNAFERRY_TARGET_PLACE";
  private static final String GLUE_DATABASE = "DYNAFERRY_GLUE_DATABASE";

  /** The name of the function's own dataset or target. */
  public String name() {
    return dataset != null ? dataset.name() : requireNonNull(target).name();
  }

  /** The account and Region of the target's table. */
  public String place() {
    return requireNonNull(targetPlace);
  }

  /**
   * The function's variables. Each value that CloudFormation may fill in at deployment, such as a
   * table's name, has a variable of its own. BAD_INPUT if they cannot fit in Lambda's environment.
   */
  public Map<String, String> toEnvironment() {
    Map<String, String> variables = new TreeMap<>();
    variables.put(STACK, stack);
    variables.put(BUCKET, bucket);
    variables.put(TASK_QUEUE_URL, taskQueueUrl);
    variables.put(ENDPOINT_URL, "");
    variables.put(ALLOW_REAL_AWS, "false");
    putIfSet(variables, TARGET_QUEUE_URL, targetQueueUrl);
    putIfSet(variables, GLUE_DATABASE, glueDatabase);
    putIfSet(variables, TARGET_PLACE, targetPlace);
    putIfSet(variables, DATASET_TABLE, dataset == null ? null : dataset.table());
    putIfSet(variables, TARGET_TABLE, target == null ? null : target.table());
    String options =
        (dataset != null ? dataset.workers() : requireNonNull(target).workers()).javaToolOptions();
    putIfSet(variables, JVM_OPTIONS, options);
    variables.put(
        SETTINGS,
        new PackedSettings(FORMAT_VERSION, withoutTable(dataset), withoutTable(target))
            .pack(name(), taskOptions(options).getBytes(UTF_8).length));
    return variables;
  }

  /**
   * The variables of a Scanner or Loader, given those of the other functions. It starts later with
   * the optimising compiler, but then takes much less time over a large table.
   */
  public static Map<String, String> forTasks(Map<String, String> shared) {
    Map<String, String> variables = new TreeMap<>(shared);
    variables.put(JVM_OPTIONS, taskOptions(shared.get(JVM_OPTIONS)));
    return variables;
  }

  /** The user's options come last, and so win. */
  private static String taskOptions(@Nullable String users) {
    return users == null ? OPTIMISING_COMPILER : OPTIMISING_COMPILER + " " + users;
  }

  /** Reads a function's variables. Under SAM, refuses to reach real AWS unless told to. */
  public static Deployment fromEnvironment(Map<String, String> variables) {
    if (find(variables, "AWS_SAM_LOCAL").isPresent()
        && endpoint(variables).isEmpty()
        && !Boolean.parseBoolean(variables.get(ALLOW_REAL_AWS))) {
      throw Failure.failed(
          "Cannot run under SAM: it passes in your own credentials, so calls would reach "
              + "real AWS. Start `dynaferry sandbox` and pass --env-vars "
              + ".dynaferry/sandbox-env.json, or set %s to true",
          ALLOW_REAL_AWS);
    }
    String packed = require(variables, SETTINGS);
    // Release 0.1.0 wrote plain JSON.
    PackedSettings settings =
        packed.startsWith("{") ? null : PackedSettings.unpack(packed, SETTINGS);
    if (settings == null || settings.format() != FORMAT_VERSION) {
      throw otherRelease(
          require(variables, STACK), settings != null && settings.format() > FORMAT_VERSION);
    }
    return new Deployment(
        require(variables, STACK),
        require(variables, BUCKET),
        withTable(settings.dataset(), variables.get(DATASET_TABLE), DatasetConfig.class),
        withTable(settings.target(), variables.get(TARGET_TABLE), TargetConfig.class),
        require(variables, TASK_QUEUE_URL),
        find(variables, TARGET_QUEUE_URL).orElse(null),
        find(variables, GLUE_DATABASE).orElse(null),
        find(variables, TARGET_PLACE).orElse(null));
  }

  /** The endpoint that every client of the function must use, if one is set. */
  public static Optional<String> endpoint(Map<String, String> variables) {
    return find(variables, ENDPOINT_URL);
  }

  private static Failure otherRelease(String stack, boolean later) {
    return later
        ? Failure.badInput(
            "Cannot use the stack %s: a later release of Dynaferry deployed it. Upgrade this command line",
            stack)
        : Failure.badInput(
            "Cannot use the stack %s: an earlier release of Dynaferry deployed it. Follow the upgrade steps in CHANGELOG.md and deploy it again with `npx cdk deploy`, or use that release's command line",
            stack);
  }

  private static @Nullable JsonNode withoutTable(@Nullable Object config) {
    return config == null ? null : ((ObjectNode) Json.tree(config)).without("table");
  }

  private static <T> @Nullable T withTable(
      @Nullable JsonNode config, @Nullable String table, Class<T> type) {
    return config instanceof ObjectNode object
        ? Json.fromTree(object.put("table", table), type)
        : null;
  }

  private static void putIfSet(Map<String, String> variables, String name, @Nullable String value) {
    if (value != null) {
      variables.put(name, value);
    }
  }

  private static Optional<String> find(Map<String, String> variables, String name) {
    return Optional.ofNullable(variables.get(name)).filter(value -> !value.isBlank());
  }

  private static String require(Map<String, String> variables, String name) {
    return find(variables, name)
        .orElseThrow(() -> Failure.failed("Cannot start: the variable " + name + " is not set"));
  }
}
