package dev.dynaferry.sandbox.bench;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.sandbox.runtime.Asset;
import dev.dynaferry.sandbox.runtime.RuntimeProcess;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.sandbox.server.Folders;
import dev.dynaferry.sandbox.stack.DeployedStack;
import dev.dynaferry.sandbox.stack.StackOptions;
import dev.dynaferry.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The benchmark's stack in the sandbox, with its Lambda asset unpacked. Its queues deliver nothing.
 */
final class Deployed implements AutoCloseable {
  static final String TABLE = "Orders";
  static final String WRITER = "OrdersInWriter";
  static final String SCANNER = "OrdersScanner";
  static final String PLANNER = "OrdersPlanner";
  static final String ALL_DONE = "{\"batchItemFailures\":[]}";
  static final KeySchema KEY =
      new KeySchema(new KeyAttribute("pk", Type.S), new KeyAttribute("sk", Type.S));

  /** As many messages as a Writer gets at once. */
  static final int MESSAGES = 10;

  final DeployedStack stack;
  final Path code;

  /** Enough to fill one invocation of the Writer. */
  final List<Item> orders;

  private final Path folder;

  Deployed(Path folder) throws IOException, InterruptedException {
    Folders.delete(folder);
    this.folder = Files.createDirectories(folder);
    orders =
        OrdersFile.generate(new Programs(folder), folder, MESSAGES * Table.MAX_BATCH_ITEMS)
            .read(Stream::toList);
    stack =
        DeployedStack.deploy(Checkout.root().resolve("sandbox/bench.yaml"), StackOptions.ON_DEMAND);
    stack.pause(SCANNER);
    code = Asset.unpack(stack.template().asset(WRITER), folder.resolve("code"));
  }

  /** Starts a function's own handler in a new JVM. */
  RuntimeProcess start(String function, Map<String, String> environment) {
    return start(code, function, environment);
  }

  /** The same, from another copy of the asset. */
  RuntimeProcess start(Path asset, String function, Map<String, String> environment) {
    String handler =
        stack.functions().stream()
            .filter(each -> each.shortName().equals(function))
            .findFirst()
            .orElseThrow()
            .handler();
    return startHandler(asset, handler, environment);
  }

  RuntimeProcess startHandler(Path asset, String handler, Map<String, String> environment) {
    return RuntimeProcess.start(
        asset, handler, environment, Duration.ofMinutes(2), folder.resolve("function.log"));
  }

  /** The event that brings these items to the Writer, 25 to a message. */
  static String writerEvent(List<Item> items) {
    return sqsEvent(
        Lists.split(items, MESSAGES).stream()
            .map(
                batch ->
                    batch.stream().map(Item::toString).collect(Collectors.joining(",", "[", "]")))
            .toList());
  }

  static String sqsEvent(List<String> bodies) {
    ObjectNode event = Json.object();
    ArrayNode records = event.putArray("Records");
    for (String body : bodies) {
      records
          .addObject()
          .put("messageId", UUID.randomUUID().toString())
          .put("body", body)
          .putObject("attributes")
          .put("MessageGroupId", "orders");
    }
    return event.toString();
  }

  @Override
  public void close() {
    stack.close();
    Folders.delete(folder);
  }
}
