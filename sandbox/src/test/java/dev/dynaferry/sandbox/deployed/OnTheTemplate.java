package dev.dynaferry.sandbox.deployed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Json;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.demo.StackUser;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Faults;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.LocalAws;
import dev.dynaferry.sandbox.stack.DeployedStack;
import dev.dynaferry.sandbox.stack.StackOptions;
import dev.dynaferry.sandbox.stack.Synthesis;
import dev.dynaferry.sandbox.stack.Template;
import dev.dynaferry.table.Connection;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a fresh stack, and holds it to the template's policies. */
abstract class OnTheTemplate {
  static final String SOURCE = "WiredOrders";
  static final String COPY = "WiredCopy";
  static final KeySchema KEY = new KeySchema(new KeyAttribute("id", Type.S), null);

  private static final Map<String, Template> TEMPLATES = new HashMap<>();

  DeployedStack stack;
  StackUser user;
  List<String> expectedDenials = List.of();
  private List<String> othersTables;
  private Instant scheduled = Instant.now();

  static Template template() {
    return template("sandbox/src/test/resources/deployed.yaml");
  }

  static Template template(String config) {
    return TEMPLATES.computeIfAbsent(
        config, path -> Synthesis.start(Checkout.root().resolve(path)).template());
  }

  void deploy() {
    deploy(template(), StackOptions.ON_DEMAND);
  }

  void deploy(Template template, StackOptions options) {
    stack = DeployedStack.deploy(LocalAws.shared(), template, options);
    user = new StackUser(stack);
    othersTables = tables();
  }

  @AfterEach
  void removeTheStack() {
    if (stack == null) {
      return;
    }
    stack.close();
    faults().clear();
    tables().stream()
        .filter(table -> !othersTables.contains(table))
        .forEach(table -> user.table(table).drop());
    stack.await("its tables are gone", () -> othersTables.containsAll(tables()));
    assertThat(stack.denials().stream().map(denial -> denial.permission().action()).distinct())
        .as("%s", stack.denials())
        .containsExactlyElementsOf(expectedDenials);
  }

  private List<String> tables() {
    return Aws.fromEnvironment(stack.aws().environment()).list(Connection.OWN);
  }

  Faults faults() {
    return stack.aws().gateway().faults();
  }

  /** Fires a dataset's schedule for a new time, and waits for all that follows. */
  void fire(String dataset) {
    scheduled = scheduled.plusSeconds(1);
    stack.fire(dataset, scheduled);
    stack.awaitIdle();
  }

  /** The calls of an action, and of all that follows from it. */
  CallLog callsOf(Runnable action) {
    try (CallLog calls = stack.aws().gateway().record()) {
      action.run();
      stack.awaitIdle();
      return calls;
    }
  }

  void assertRuns(String name, RunStatus... statuses) {
    List<RunReport> reports = user.reports(name);
    assertThat(reports).as("%s", reports).extracting(RunReport::status).containsExactly(statuses);
  }

  RunReport lastRun(String name) {
    List<RunReport> reports = user.reports(name);
    return reports.get(reports.size() - 1);
  }

  void assertHolds(String table, List<Item> expected) {
    assertThat(user.items(table)).containsExactlyInAnyOrderElementsOf(expected);
  }

  /** The logged lines of one kind, such as "run finished". */
  List<JsonNode> logged(String event) {
    return stack.logs().stream()
        .filter(line -> line.startsWith("{"))
        .map(OnTheTemplate::json)
        .filter(line -> line.path("event").asText().equals(event))
        .toList();
  }

  /** What CloudWatch would sum: only lines that declare the metric count. */
  double metric(String name, String metric) {
    return Stream.concat(logged("run finished").stream(), logged("messages handled").stream())
        .filter(line -> line.path("Name").asText().equals(name))
        .filter(line -> line.at("/_aws/CloudWatchMetrics/0/Namespace").asText().equals("Dynaferry"))
        .filter(
            line ->
                line.at("/_aws/CloudWatchMetrics/0/Metrics")
                    .findValuesAsText("Name")
                    .contains(metric))
        .mapToDouble(line -> line.path(metric).asDouble())
        .sum();
  }

  static JsonNode json(String text) {
    return Json.read(text.getBytes(UTF_8), JsonNode.class, "a test's JSON");
  }

  static Item item(int id, int version) {
    return Item.of(Map.of("id", new Value.Text("k" + id), "version", Value.Num.of(version)));
  }

  static List<Item> items(int from, int to, int version) {
    return IntStream.range(from, to).mapToObj(id -> item(id, version)).toList();
  }

  static List<String> records(Operation operation, List<Item> items) {
    return items.stream().map(item -> StackUser.record(operation, item)).toList();
  }

  /** A JSON Lines file. */
  static String file(Operation operation, List<Item> items) {
    return String.join("\n", records(operation, items));
  }

  static <T> List<T> both(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
