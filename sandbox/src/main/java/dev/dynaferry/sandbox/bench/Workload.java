package dev.dynaferry.sandbox.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.sandbox.server.Folders;
import dev.dynaferry.table.CapacityUnits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Jobs on one number of orders, with a server of their own. The first must be a load, whose table
 * the others use. Each is checked against the file that the table should equal.
 */
final class Workload implements AutoCloseable {
  static final String TABLE = "Orders";
  private static final int DIFFERENCES_FOUND = 3;

  /** DynamoDB charges their scans twice what dynalite reports. */
  private static final Set<Job> SCAN_CONSISTENTLY =
      Set.of(Job.TRUNCATE, Job.DIFF, Job.MASKED_COPY, Job.UPDATE, Job.DELAYED_UPDATE);

  private final Path folder;
  private final Programs programs;
  private final OrdersFile orders;
  private final OrdersFile changed;
  private final MeteredServer server;

  /** The file that the table was last loaded from. */
  private OrdersFile loaded;

  private Fingerprint held;
  private String lastRun = "";

  Workload(Path folder, int count) throws IOException, InterruptedException {
    Folders.delete(folder);
    this.folder = Files.createDirectories(folder);
    programs = new Programs(folder);
    orders = OrdersFile.generate(programs, folder, count);
    changed = orders.changed();
    loaded = orders;
    held = orders.read(Fingerprint::of);
    server = new MeteredServer();
  }

  Measurement run(Job job) throws IOException, InterruptedException {
    server.restart(job.isDelayed() ? MeteredServer.DELAY : Duration.ZERO);
    return switch (job) {
      case LOAD, DELAYED_LOAD ->
          written(
              dynaferry(
                  job,
                  "written",
                  orders.count(),
                  "load",
                  orders.path().toString(),
                  "--table",
                  TABLE,
                  "--partition-key",
                  "pk:S",
                  "--sort-key",
                  "sk:S",
                  "--max-write-units",
                  "unlimited"),
              TABLE);
      case EXPORT_JSON ->
          export(job, "json", "written", orders.count(), "--format", "dynamodb-json");
      case EXPORT_PARQUET ->
          export(job, "parquet", "written", orders.count(), "--format", "parquet");
      case EXPORT_CHANGES ->
          export(
              job, "changes", "changes/added", orders.count(), "--unique-keys", "sk", "--changes");
      case EXPORT_CHANGES_AGAIN ->
          export(
              job,
              "changes",
              "changes/changed",
              orders.changedCount(),
              "--unique-keys",
              "sk",
              "--changes");
      case DIFF ->
          dynaferry(
              job,
              "differences",
              orders.changedCount(),
              "diff",
              changed.path().toString(),
              "--table",
              TABLE,
              "--max-read-units",
              "unlimited");
      case TRUNCATE -> {
        loaded = changed;
        held = changed.read(Fingerprint::of);
        yield written(
            dynaferry(
                job,
                "written",
                orders.changedCount(),
                "load",
                changed.path().toString(),
                "--table",
                TABLE,
                "--table-handling",
                "TRUNCATE_EXISTING",
                "--yes",
                "--max-read-units",
                "unlimited",
                "--max-write-units",
                "unlimited"),
            TABLE);
      }
      case MASKED_COPY -> maskedCopy(job);
      case UPDATE, DELAYED_UPDATE ->
          updated(
              dynaferry(
                  job,
                  "changed",
                  orders.count(),
                  "update",
                  TABLE,
                  "--set",
                  indexKeyWith("#"),
                  "--yes",
                  "--max-read-units",
                  "unlimited",
                  "--max-write-units",
                  "unlimited"));
      case UNDO ->
          written(dynaferry(job, "changed", orders.count(), "undo", lastRun, "--yes"), TABLE);
      case BOTO3_UPDATE, BOTO3_DELAYED_UPDATE -> baselineUpdate(job);
      case BOTO3_LOAD, BOTO3_DELAYED_LOAD -> baselineLoad(job);
      case BOTO3_EXPORT -> baselineExport(job);
    };
  }

  private Measurement written(Measurement measurement, String table) {
    Checks.same(
        "the table after " + measurement.job(), held, Fingerprint.ofTable(server.table(table)));
    return measurement;
  }

  Programs.Finished command(String... arguments) throws IOException, InterruptedException {
    return programs.dynaferry(server.environment(), 0, List.of(arguments));
  }

  /** The assignment that the updates make. */
  static String indexKeyWith(String separator) {
    return "by_status = pk || '" + separator + "' || status";
  }

  /** Measures a command that must make {@link #indexKeyWith that assignment} on every order. */
  double cpuMillisToSet(String separator, List<String> command)
      throws IOException, InterruptedException {
    List<String> flags =
        List.of("--yes", "--max-read-units", "unlimited", "--max-write-units", "unlimited");
    Programs.Finished finished = command(Lists.join(command, flags).toArray(String[]::new));
    checkIndexKeys(command.get(0), separator);
    return 1000 * finished.usage().cpuSeconds();
  }

  /**
   * Measures an export to Parquet, in so many parts or in none, and checks its counts.
   *
   * @param readsBack whether to check every item too
   */
  double cpuMillisToExport(int parts, boolean readsBack) throws IOException, InterruptedException {
    String root = "parts-" + parts;
    List<String> arguments =
        new ArrayList<>(
            List.of("export", TABLE, "--to", root, "--max-read-units", "unlimited", "--json"));
    if (parts > 0) {
      arguments.addAll(List.of("--split-by", "to_string(created % " + parts + ")"));
    }
    Programs.Finished finished = command(arguments.toArray(String[]::new));
    JsonNode report = Json.read(finished.output().getBytes(UTF_8), JsonNode.class, "a report");
    Checks.same("the number of parts", parts, report.path("parts").size());
    Checks.same("the orders exported", orders.count(), report.path("written").asInt());
    if (readsBack) {
      Checks.same(
          "the snapshot in " + root,
          held,
          Fingerprint.ofSnapshot(folder.resolve(root).resolve(TABLE)));
    }
    Folders.delete(folder.resolve(root));
    return 1000 * finished.usage().cpuSeconds();
  }

  double cpuMillisToDescribe() throws IOException, InterruptedException {
    Programs.Finished finished =
        command("describe", TABLE, "--all", "--max-read-units", "unlimited", "--json");
    JsonNode report = Json.read(finished.output().getBytes(UTF_8), JsonNode.class, "a report");
    Checks.same("the orders described", orders.count(), report.path("read").asInt());
    return 1000 * finished.usage().cpuSeconds();
  }

  private Measurement updated(Measurement measurement) throws IOException {
    checkIndexKeys(measurement.job().toString(), "#");
    return measurement;
  }

  private void checkIndexKeys(String job, String separator) throws IOException {
    Checks.same(
        "the table after " + job,
        loaded.read(items -> Fingerprint.of(items.map(order -> withIndexKey(order, separator)))),
        Fingerprint.ofTable(server.table(TABLE)));
  }

  private static Item withIndexKey(Item order, String separator) {
    return order.with(
        Item.of(
            Map.of(
                "by_status",
                new Value.Text(text(order, "pk") + separator + text(order, "status")))));
  }

  private static String text(Item order, String name) {
    return ((Value.Text) requireNonNull(order.get(name))).text();
  }

  private Measurement maskedCopy(Job job) throws IOException, InterruptedException {
    Measurement measurement =
        dynaferry(
            job,
            "written",
            orders.count(),
            "copy",
            TABLE,
            "Masked",
            "--set",
            "note = hash(note)",
            "--max-read-units",
            "unlimited",
            "--max-write-units",
            "unlimited");
    List<String> note = List.of("note");
    Checks.same(
        "the masked table",
        loaded.read(items -> Fingerprint.of(items.map(item -> item.without(note)))),
        Fingerprint.ofTable(
            server.table("Masked"),
            item -> text(item, "note").matches("[0-9a-f]{32}") ? item.without(note) : item));
    return measurement;
  }

  /** It is the last job on its table, which it leaves changed. */
  private Measurement baselineUpdate(Job job) throws IOException, InterruptedException {
    Programs.Finished finished =
        programs.baseline(server.environment(), "update", server.endpoint(), TABLE);
    long bytes = orders.read(items -> items.mapToLong(CapacityUnits::size).sum());
    return updated(measured(job, finished, CapacityUnits.toRead(bytes, false), orders.count()));
  }

  private Measurement export(Job job, String root, String count, long expected, String... flags)
      throws IOException, InterruptedException {
    List<String> arguments =
        Lists.join(
            List.of("export", TABLE, "--to", root, "--max-read-units", "unlimited"),
            List.of(flags));
    Measurement measurement = dynaferry(job, count, expected, arguments.toArray(String[]::new));
    Checks.same(
        "the snapshot of " + job,
        held,
        Fingerprint.ofSnapshot(folder.resolve(root).resolve(TABLE)));
    return measurement;
  }

  /** Runs a command, and checks one count in its report. */
  private Measurement dynaferry(Job job, String count, long expected, String... arguments)
      throws IOException, InterruptedException {
    Programs.Finished finished =
        programs.dynaferry(
            server.environment(),
            job == Job.DIFF ? DIFFERENCES_FOUND : 0,
            Lists.join(List.of(arguments), List.of("--json")));
    JsonNode report =
        Json.read(finished.output().getBytes(UTF_8), JsonNode.class, "the report of " + job);
    lastRun = report.path("run").asText();
    Checks.same(count + " in the report of " + job, expected, report.at("/" + count).asLong());
    return measured(job, finished, readUnits(job, report), report.path("write_units").asDouble());
  }

  /** The scan's units are doubled, and not the read-back's, which is one for each changed order. */
  private static double readUnits(Job job, JsonNode report) {
    double units = report.path("read_units").asDouble();
    long readBack =
        job == Job.DIFF ? 0 : report.path("changed").asLong() + report.path("deleted").asLong();
    return SCAN_CONSISTENTLY.contains(job) ? 2 * units - readBack : units;
  }

  /** The script does not ask for consumed capacity, so its units are worked out from the sizes. */
  private Measurement baselineLoad(Job job) throws IOException, InterruptedException {
    Programs.Finished finished =
        programs.baseline(
            server.environment(), "load", server.endpoint(), "Baseline", orders.path().toString());
    double units =
        orders.read(
            items ->
                items.mapToLong(CapacityUnits::size).mapToDouble(CapacityUnits::toWrite).sum());
    return written(measured(job, finished, 0, units), "Baseline");
  }

  private Measurement baselineExport(Job job) throws IOException, InterruptedException {
    Path file = folder.resolve("baseline.jsonl.gz");
    Programs.Finished finished =
        programs.baseline(
            server.environment(), "export", server.endpoint(), "Baseline", file.toString());
    Checks.same(
        "the baseline's export",
        orders.read(
            items ->
                Fingerprint.of(items.map(item -> Item.wrap(numbersAsText(item.attributes()))))),
        Fingerprint.ofGzip(file, OrdersFile::parse));
    long bytes = orders.read(items -> items.mapToLong(CapacityUnits::size).sum());
    return measured(job, finished, CapacityUnits.toRead(bytes, false), 0);
  }

  private Measurement measured(
      Job job, Programs.Finished finished, double readUnits, double writeUnits) throws IOException {
    return new Measurement(
        job,
        orders.count(),
        finished.usage(),
        server.restart(Duration.ZERO),
        readUnits,
        writeUnits);
  }

  /** The script writes numbers in quotes. */
  private static SortedMap<String, Value> numbersAsText(Map<String, Value> entries) {
    SortedMap<String, Value> written = new TreeMap<>();
    entries.forEach((name, value) -> written.put(name, numbersAsText(value)));
    return written;
  }

  private static Value numbersAsText(Value value) {
    if (value instanceof Value.MapOf map) {
      return new Value.MapOf(numbersAsText(map.entries()));
    } else if (value instanceof Value.ListOf list) {
      return new Value.ListOf(list.elements().stream().map(Workload::numbersAsText).toList());
    }
    return value instanceof Value.Num number ? new Value.Text(number.digits()) : value;
  }

  @Override
  public void close() {
    server.close();
    Folders.delete(folder);
  }
}
