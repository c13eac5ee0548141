package dev.dynaferry.sandbox.bench;

import static dev.dynaferry.sandbox.bench.Workload.TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.server.Folders;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** Dynaferry's jobs on a workload. Each is checked by a count in its report, and by its result. */
final class OwnJobs {
  /** What a command used, and what it reported. */
  record Ran(Measurement.Usage usage, JsonNode report) {
    Ran counting(String count, long expected) {
      Checks.same(count + " in " + report, expected, report.at("/" + count).asLong());
      return this;
    }

    double cpuMillis() {
      return 1000 * usage.cpuSeconds();
    }
  }

  private static final int DIFFERENCES_FOUND = 3;
  private static final List<String> READING = List.of("--max-read-units", "unlimited");
  private static final List<String> WRITING = List.of("--max-write-units", "unlimited");
  private static final List<String> CHANGING =
      Lists.join(List.of("--yes"), Lists.join(READING, WRITING));

  /** DynamoDB charges their scans twice what dynalite reports. */
  private static final Set<Work> SCAN_CONSISTENTLY =
      Set.of(Work.TRUNCATE, Work.DIFF, Work.MASKED_COPY, Work.UPDATE, Work.MOVE);

  private final Workload workload;
  private final OrdersFile orders;
  private String lastRun = "";

  OwnJobs(Workload workload) {
    this.workload = workload;
    this.orders = workload.orders;
  }

  Measurement run(Job job) throws IOException, InterruptedException {
    Ran ran =
        switch (job.work()) {
          case LOAD, LOAD_BEHIND_GATEWAY -> load();
          case EXPORT_JSON -> export("json", "--format", "dynamodb-json");
          case EXPORT_PARQUET -> exportInParts(0, true);
          case EXPORT_PARTS -> exportInParts(5, true);
          case EXPORT_CHANGES -> exportChanges().counting("changes/added", orders.count());
          case EXPORT_CHANGES_AGAIN ->
              exportChanges().counting("changes/changed", orders.count() / 100);
          case DIFF -> diff();
          case TRUNCATE -> truncate();
          case MASKED_COPY -> maskedCopy();
          case UPDATE -> update("#");
          case UNDO ->
              checked(command(List.of("--yes"), "undo", lastRun))
                  .counting("changed", orders.count());
          case REWIND -> rewind();
          case MOVE -> move();
        };
    return workload.measured(
        job,
        ran.usage,
        readUnits(job.work(), ran.report),
        ran.report.path("write_units").asDouble());
  }

  private Ran load() throws IOException, InterruptedException {
    String file = orders.path().toString();
    return checked(
            command(
                WRITING,
                "load",
                file,
                "--table",
                TABLE,
                "--partition-key",
                "pk:S",
                "--sort-key",
                "sk:S"))
        .counting("written", orders.count());
  }

  private Ran export(String root, String... flags) throws IOException, InterruptedException {
    Ran ran = exportUnread(root, flags);
    workload.checkSnapshot(root);
    return ran;
  }

  private Ran exportUnread(String root, String... flags) throws IOException, InterruptedException {
    return command(Lists.join(READING, List.of(flags)), "export", TABLE, "--to", root)
        .counting("written", orders.count());
  }

  private Ran exportChanges() throws IOException, InterruptedException {
    return export("changes", "--unique-keys", "sk", "--changes");
  }

  /**
   * Exports to Parquet, in so many parts or in none.
   *
   * @param readsBack whether to check every item, and not only the counts
   */
  Ran exportInParts(int parts, boolean readsBack) throws IOException, InterruptedException {
    String root = "parts-" + parts;
    Ran ran =
        parts == 0
            ? exportUnread(root)
            : exportUnread(root, "--split-by", "to_string(created % " + parts + ")");
    Checks.same("the number of parts", parts, ran.report.path("parts").size());
    if (readsBack) {
      workload.checkSnapshot(root);
    }
    Folders.delete(workload.folder.resolve(root));
    return ran;
  }

  Ran describe() throws IOException, InterruptedException {
    return command(READING, "describe", TABLE, "--all").counting("read", orders.count());
  }

  private Ran diff() throws IOException, InterruptedException {
    String file = orders.withOneChangedIn(100).path().toString();
    return command(DIFFERENCES_FOUND, READING, "diff", file, "--table", TABLE)
        .counting("differences", orders.count() / 100);
  }

  private Ran truncate() throws IOException, InterruptedException {
    OrdersFile changed = orders.withOneChangedIn(100);
    workload.expect(changed);
    String file = changed.path().toString();
    return checked(
            command(
                CHANGING, "load", file, "--table", TABLE, "--table-handling", "TRUNCATE_EXISTING"))
        .counting("written", orders.count() / 100);
  }

  private Ran maskedCopy() throws IOException, InterruptedException {
    Ran ran =
        command(
            Lists.join(READING, WRITING), "copy", TABLE, "Masked", "--set", "note = hash(note)");
    List<String> note = List.of("note");
    Checks.same(
        "the masked table",
        workload.expected(order -> order.without(note)),
        Fingerprint.ofTable(
            workload.server().table("Masked"),
            item ->
                OrdersFile.text(item, "note").matches("[0-9a-f]{32}") ? item.without(note) : item));
    return ran.counting("written", orders.count());
  }

  Ran update(String separator) throws IOException, InterruptedException {
    return setIndexKeys(separator, "update", TABLE, "--set", indexKeyWith(separator))
        .counting("changed", orders.count());
  }

  /** The assignment that the updates make. */
  static String indexKeyWith(String separator) {
    return "by_status = pk || '" + separator + "' || status";
  }

  /** Runs a command that must make {@link #indexKeyWith that assignment} on every order. */
  Ran setIndexKeys(String separator, String... arguments) throws IOException, InterruptedException {
    Ran ran = command(CHANGING, arguments);
    workload.checkTable(order -> OrdersFile.withIndexKey(order, separator));
    return ran;
  }

  private Ran rewind() throws IOException, InterruptedException {
    workload.server().turnStreamOn(TABLE);
    Thread.sleep(2000); // A stream's times are in whole seconds.
    String from = Instant.now().toString();
    Thread.sleep(2000);
    String bad = orders.changesToOneIn(10).toString();
    command(CHANGING, "load", bad, "--table", TABLE, "--operation", "PUT")
        .counting("written", orders.count() / 10);
    Thread.sleep(2000);
    return checked(command(CHANGING, "rewind", TABLE, "--from", from))
        .counting("changed", orders.count() / 10);
  }

  /** It is the last job on its table, which it leaves changed. */
  private Ran move() throws IOException, InterruptedException {
    Ran ran =
        command(CHANGING, "move", TABLE, "--where", "created % 10 = 0", "--set", "sk = sk || '#'");
    workload.checkTable(OwnJobs::moved);
    return ran;
  }

  private static Item moved(Item order) {
    return OrdersFile.created(order) % 10 == 0
        ? OrdersFile.with(order, "sk", OrdersFile.text(order, "sk") + "#")
        : order;
  }

  private Ran checked(Ran ran) {
    workload.checkTable();
    return ran;
  }

  Ran command(List<String> flags, String... arguments) throws IOException, InterruptedException {
    return command(0, flags, arguments);
  }

  private Ran command(int exitCode, List<String> flags, String... arguments)
      throws IOException, InterruptedException {
    List<String> all = Lists.join(List.of(arguments), Lists.join(flags, List.of("--json")));
    Programs.Finished finished =
        workload.programs.dynaferry(workload.server().environment(), exitCode, all);
    workload.stopMeter();
    JsonNode report =
        Json.read(finished.output().getBytes(UTF_8), JsonNode.class, "the report of " + all);
    lastRun = report.path("run").asText();
    return new Ran(finished.usage(), report);
  }

  /** The scan's units are doubled, and not the read-back's, which is one for each changed order. */
  private static double readUnits(Work work, JsonNode report) {
    double units = report.path("read_units").asDouble();
    long readBack =
        work == Work.DIFF ? 0 : report.path("changed").asLong() + report.path("deleted").asLong();
    return SCAN_CONSISTENTLY.contains(work) ? 2 * units - readBack : units;
  }
}
