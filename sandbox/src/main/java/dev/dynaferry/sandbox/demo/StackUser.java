package dev.dynaferry.sandbox.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.aws.Aws;
import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.Cli;
import dev.dynaferry.cli.console.Shell;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.engine.run.Runs;
import dev.dynaferry.format.DataFile;
import dev.dynaferry.format.Manifest;
import dev.dynaferry.format.parquet.ParquetItems;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Operation;
import dev.dynaferry.queue.Message;
import dev.dynaferry.sandbox.stack.DeployedStack;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.ScanOptions;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableDefinition;
import dev.dynaferry.table.TableSettings;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Someone with full access to a deployed stack, who sends, uploads, and looks at what came of it.
 */
public final class StackUser {
  private final DeployedStack stack;
  private final Aws aws;
  private final FileStore bucket;

  public StackUser(DeployedStack stack) {
    this.stack = stack;
    this.aws = Aws.fromEnvironment(stack.aws().environment());
    this.bucket = aws.open("s3://" + stack.bucket());
  }

  public FileStore bucket() {
    return bucket;
  }

  public Table table(String name) {
    return aws.open(Connection.OWN, name);
  }

  /** Creates an on-demand table with these items. */
  public void createTable(String name, KeySchema key, List<Item> items) {
    Table table = table(name);
    table.create(new TableDefinition(key, List.of(), null), TableSettings.NONE);
    stack.await(name + " is active", () -> table.describe().orElseThrow().status().isUsable());
    put(name, items);
  }

  /** Writes straight to a table. */
  public void put(String table, List<Item> items) {
    batches(items).forEach(batch -> table(table).writeBatch(batch, List.of()));
  }

  /** All of a table's items. */
  public List<Item> items(String table) {
    List<Item> items = new ArrayList<>();
    Item next = null;
    do {
      Table.Page page = table(table).scan(ScanOptions.CONSISTENT, 0, 1, next, 10_000);
      items.addAll(page.items());
      next = page.next();
    } while (next != null);
    return items;
  }

  /** A record in DynamoDB JSON. */
  public static String record(Operation operation, Item item) {
    return "{\"fme_db_operation\":\"" + operation + "\",\"Item\":" + item + "}";
  }

  /** Sends records in order, 25 to a message, and gives the number of messages. */
  public int send(String target, String group, List<String> records) {
    List<String> bodies =
        batches(records).stream().map(batch -> "[" + String.join(",", batch) + "]").toList();
    sendBodies(target, group, bodies);
    return bodies.size();
  }

  public void sendBodies(String target, String group, List<String> bodies) {
    aws.queue(stack.queueUrl(target))
        .send(
            bodies.stream()
                .map(body -> new Message(group, UUID.randomUUID().toString(), body))
                .toList());
  }

  public void upload(String target, String name, String content) {
    bucket.put("inbox/" + target + "/" + name, content.getBytes(UTF_8));
  }

  /** Runs a command on the stack, which must succeed, and gives what it has printed on stdout. */
  public String type(String command, String... moreWords) {
    return typeHere(command + " --stack " + stack.name(), moreWords);
  }

  /** The same, for a command that runs in this process. */
  public String typeHere(String command, String... moreWords) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Shell shell = Shell.unattended(stack.aws().environment(), Path.of(""), out, err);
    if (Cli.run(Lists.join(List.of(command.split(" ")), List.of(moreWords)), shell) != 0) {
      throw Failure.failed(
          "Cannot go on: `%s` printed %s%s", command, out.toString(UTF_8), err.toString(UTF_8));
    }
    return out.toString(UTF_8);
  }

  /** The newest manifest in a dataset's folder. */
  public Manifest latest(String folder) {
    return Manifest.find(bucket, folder + "/" + Manifest.LATEST)
        .orElseThrow(
            () -> Failure.failed("Cannot find a snapshot of " + folder + ": none was published"));
  }

  /** The rows of the newest Parquet snapshot in a dataset's folder. */
  public List<Item> snapshot(String folder) {
    List<Item> items = new ArrayList<>();
    for (DataFile file : latest(folder).files()) {
      ParquetItems rows =
          ParquetItems.open(
              bucket, bucket.stat(folder + "/" + file.path()).orElseThrow(), 0, Long.MAX_VALUE);
      for (ParquetItems.Row row = rows.next(); row != null; row = rows.next()) {
        items.add(row.item());
      }
    }
    return items;
  }

  /** The reports of a dataset's or target's runs, oldest first. */
  public List<RunReport> reports(String name) {
    Runs runs = new Runs(bucket, name, SystemHost.INSTANCE);
    return runs.ids().stream()
        .sorted()
        .map(id -> runs.report(runs.find(id).orElseThrow()))
        .toList();
  }

  /** A target's stored rejects. */
  public List<JsonNode> rejects(String target) {
    return texts(target + "/rejects/").flatMap(String::lines).map(StackUser::parse).toList();
  }

  /** The result files of a target's uploads, in order of name. */
  public List<JsonNode> results(String target) {
    return texts(target + "/results/").map(StackUser::parse).toList();
  }

  private Stream<String> texts(String prefix) {
    return bucket.list(prefix).stream()
        .map(file -> new String(bucket.read(file.path()).orElseThrow().bytes(), UTF_8));
  }

  private static JsonNode parse(String json) {
    return Json.read(json.getBytes(UTF_8), JsonNode.class, "a file of the bucket");
  }

  private static <T> List<List<T>> batches(List<T> all) {
    List<List<T>> batches = new ArrayList<>();
    for (int from = 0; from < all.size(); from += Table.MAX_BATCH_ITEMS) {
      batches.add(all.subList(from, Math.min(all.size(), from + Table.MAX_BATCH_ITEMS)));
    }
    return batches;
  }
}
