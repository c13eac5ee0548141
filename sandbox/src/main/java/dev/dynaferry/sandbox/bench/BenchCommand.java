package dev.dynaferry.sandbox.bench;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.sandbox.server.Checkout;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs parts of the benchmark, and reports on all figures that its folder holds. */
@Command(
    name = "bench",
    description = {
      "Measure the installed package beside a Node script and a boto3 script, on local servers, and check every result.",
      "It needs python3 with boto3, the AWS CLI, and no AWS account. In full it takes over two hours and 8 GB of memory."
    })
public final class BenchCommand implements Callable<Integer> {
  private static final List<String> PARTS =
      List.of(
          "start",
          "speed",
          "update",
          "delay",
          "boto3",
          "truncate",
          "migration",
          "analytics",
          "iceberg",
          "functions",
          "growth",
          "more-growth",
          "scale");
  private static final int FEWEST_ORDERS = 500;

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--orders",
      paramLabel = "N",
      description =
          "Orders in the main comparison; the other parts scale with it. Default: ${DEFAULT-VALUE}.")
  int orders = 500_000;

  @Option(
      names = "--only",
      paramLabel = "PART",
      split = ",",
      description =
          "Run only these of start, speed, update, delay, boto3, truncate, migration, analytics, iceberg, functions, growth, more-growth and scale; or none, to report again.")
  List<String> only = PARTS;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description =
          "How often the parts speed and update run each job. Its median is kept. Default: ${DEFAULT-VALUE}.")
  int runs = 3;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description =
          "Keeps results.json, report.md and performance.svg. Default: sandbox/target/bench/N.")
  @Nullable Path out;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (orders < FEWEST_ORDERS) {
      throw Failure.badInput(
          "Cannot run the benchmark: --orders must be at least " + FEWEST_ORDERS);
    }
    if (runs < 1) {
      throw Failure.badInput("Cannot run the benchmark: --runs must be at least 1");
    }
    for (String part : only) {
      if (!PARTS.contains(part) && !part.equals("none")) {
        throw Failure.badInput(
            "Cannot run the part "
                + InvalidRecord.quote(part)
                + ": --only takes "
                + String.join(", ", PARTS)
                + " or none");
      }
    }
    String machine =
        "%d cores (%s), %s, %s, Java %s"
            .formatted(
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.arch"),
                System.getProperty("os.name"),
                Scripts.versions(),
                Installation.get().javaVersion());
    Path folder =
        Files.createDirectories(
            out != null ? out.toAbsolutePath() : Checkout.buildFolder("bench/" + orders));
    Results results = new Results(folder.resolve("results.json"));
    Sizes sizes = new Sizes(orders);
    for (String part : PARTS) {
      if (only.contains(part)) {
        run(
            part,
            sizes,
            results,
            Checkout.buildFolder("bench").resolve("work-" + ProcessHandle.current().pid()));
      }
    }
    String report =
        "Measured against an emulator, under a 256 MB heap: "
            + machine
            + ".\n"
            + Markdown.of(results, sizes);
    Files.writeString(folder.resolve("report.md"), report);
    Files.writeString(folder.resolve("performance.svg"), Chart.of(results, sizes));
    requireNonNull(spec).commandLine().getOut().println(report);
    tell("The report, its chart and the figures are in " + folder);
    return 0;
  }

  private void run(String part, Sizes sizes, Results results, Path work)
      throws IOException, InterruptedException {
    switch (part) {
      case "speed" -> measure(results, work, sizes.orders(), runs, Sequences.bulk(false));
      case "update" -> measure(results, work, sizes.small(), runs, Sequences.updates(false));
      case "delay" -> {
        measure(results, work, sizes.orders(), 1, Sequences.bulk(true));
        measure(results, work, sizes.small(), 1, Sequences.updates(true));
      }
      case "boto3" -> {
        measure(results, work, sizes.orders(), 1, Sequences.BOTO3_BULK);
        measure(results, work, sizes.small(), 1, Sequences.BOTO3_UPDATE);
      }
      case "truncate" -> measure(results, work, sizes.tiny(), 1, Sequences.TRUNCATE);
      case "start" -> {
        tell("Listing tables");
        results.add(StartTime.NAME, StartTime.measure(work));
      }
      case "migration" -> {
        tell("A migration, in turns with its command");
        results.add(MigrationCost.NAME, MigrationCost.measure(work, sizes.tiny()));
      }
      case "analytics" -> {
        tell("Exports in parts and describe, in turns with a plain export");
        for (Map.Entry<String, Timing> cost :
            AnalyticsCost.measure(work, sizes.small()).entrySet()) {
          results.add(cost.getKey(), cost.getValue());
        }
      }
      case "iceberg" -> {
        tell("Starts with Iceberg's jars and without");
        results.add(IcebergWeight.COMMAND, IcebergWeight.ofCommand(work));
        if (canRunFunctions()) {
          try (Deployed deployed = new Deployed(work)) {
            results.add(IcebergWeight.FUNCTION, IcebergWeight.ofFunction(deployed));
          }
        }
      }
      case "growth", "more-growth" -> {
        for (int count : List.of(sizes.small(), sizes.large())) {
          measure(
              results,
              work,
              count,
              1,
              part.equals("growth") ? Sequences.GROWTH : Sequences.MORE_GROWTH);
        }
      }
      case "functions" -> measureFunctions(results, work);
      default -> {
        tell("Modelling large runs");
        results.setScale(ScaleTable.model(results, orders, work));
      }
    }
  }

  /** Runs a sequence so many times, and keeps each job's median. */
  private void measure(Results results, Path work, int count, int times, List<Sequences.Step> steps)
      throws IOException, InterruptedException {
    Map<Job, List<Measurement>> all = new HashMap<>();
    try (Workload workload = new Workload(work, count)) {
      for (int round = 0; round < times; round++) {
        for (Sequences.Step step : steps) {
          Measurement measured = workload.run(step.job());
          tell(
              String.format(
                  Locale.ROOT,
                  "%s, %,d orders: %.1f s of CPU in %.1f s",
                  step.job().label(),
                  count,
                  measured.usage().cpuSeconds(),
                  measured.usage().wallSeconds()));
          if (step.isKept()) {
            List<Measurement> sofar = all.computeIfAbsent(step.job(), job -> new ArrayList<>());
            sofar.add(measured);
            sofar.sort(Comparator.comparing(Measurement::comparedSeconds));
            results.add(sofar.get(sofar.size() / 2));
          }
        }
      }
    }
  }

  private void measureFunctions(Results results, Path work)
      throws IOException, InterruptedException {
    if (!canRunFunctions()) {
      return;
    }
    try (Deployed deployed = new Deployed(work)) {
      tell("Cold starts");
      for (Map.Entry<String, Timing> start : ColdStarts.measure(deployed).entrySet()) {
        results.add(start.getKey(), start.getValue());
      }
      tell("The Writer's round trips");
      results.add(WriterLatency.NAME, WriterLatency.measure(deployed));
    }
  }

  private boolean canRunFunctions() {
    boolean onLinux = System.getProperty("os.name").equals("Linux");
    if (!onLinux) {
      tell("Skipping the packaged functions: Lambda's runtime client runs on Linux only");
    }
    return onLinux;
  }

  private void tell(String line) {
    PrintWriter err = requireNonNull(spec).commandLine().getErr();
    err.println(line);
    err.flush();
  }
}
