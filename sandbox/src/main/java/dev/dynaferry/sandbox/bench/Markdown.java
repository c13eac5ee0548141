package dev.dynaferry.sandbox.bench;

import com.google.errorprone.annotations.FormatMethod;
import dev.dynaferry.cli.cost.Prices;
import dev.dynaferry.sandbox.bench.Job.Program;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** The results, as the tables of docs/performance.md. */
final class Markdown {
  private final Results results;
  private final Sizes sizes;
  private final StringBuilder text = new StringBuilder();

  private Markdown(Results results, Sizes sizes) {
    this.results = results;
    this.sizes = sizes;
  }

  static String of(Results results, Sizes sizes) {
    Markdown report = new Markdown(results, sizes);
    report.comparisons();
    report.targets();
    report.growth();
    report.jobs();
    if (!results.scale().isEmpty()) {
      report.scale();
    }
    return report.text.toString();
  }

  private void comparisons() {
    heading(
        "Beside the scripts",
        "Job | Orders | Time | Dynaferry | Node | boto3 | Node takes | Target | Met");
    for (Comparison comparison : Comparison.ALL) {
      Map<Program, Double> seconds = comparison.seconds(results, sizes);
      String cells =
          Stream.of(Program.values())
              .map(seconds::get)
              .map(each -> each == null ? "" : String.format(Locale.ROOT, "%.1f s", each))
              .collect(Collectors.joining(" | "));
      comparison
          .ratio(results, sizes)
          .ifPresent(
              ratio ->
                  row(
                      "%s | %,d | %s | %s | %.2f times | %.1f | %s",
                      comparison.label(),
                      comparison.orders(sizes),
                      comparison.unit(),
                      cells,
                      ratio,
                      comparison.target(),
                      met(ratio >= comparison.target())));
    }
  }

  private void targets() {
    heading("Other targets", "What | Measured | Ratio | Target | Met");
    results
        .timing(StartTime.NAME)
        .ifPresent(
            timing ->
                row(
                    "`tables` | %.0f ms of wall time; the AWS CLI %.0f ms | %.2f times | under 1 | %s",
                    timing.millis(),
                    timing.yardstickMillis(),
                    timing.ratio(),
                    met(timing.ratio() < 1)));
    results
        .timing(MigrationCost.NAME)
        .ifPresent(
            timing ->
                row(
                    "A migration of one update, %,d orders | %.1f s of CPU; the command %.1f s | %.2f times | at most 1.1 | %s",
                    sizes.tiny(),
                    timing.millis() / 1000,
                    timing.yardstickMillis() / 1000,
                    timing.ratio(),
                    met(timing.ratio() <= 1.1)));
    besideAPlainExport("Export in five parts", AnalyticsCost.FIVE_PARTS, 1.2);
    besideAPlainExport(
        "Export in 100 parts", AnalyticsCost.HUNDRED_PARTS, Double.POSITIVE_INFINITY);
    besideAPlainExport("`describe --all`", AnalyticsCost.DESCRIBE, 1);
    besideAStartWithoutIceberg("`tables`", IcebergWeight.COMMAND);
    besideAStartWithoutIceberg("Cold start of a sweep", IcebergWeight.FUNCTION);
    if (results.timing(IcebergWeight.COMMAND).isPresent()) {
      double megabytes = Uncheck.get(IcebergWeight::zippedBytes) / 1e6;
      row(
          "Iceberg's jars in the Lambda asset | %.1f MB | | at most 10 MB | %s",
          megabytes, met(megabytes <= 10));
    }
    results
        .timing(WriterLatency.NAME)
        .ifPresent(
            timing ->
                row(
                    "Writer, 10 messages, 20 ms added | %.0f ms; one BatchWriteItem %.0f ms | %.1f round trips | at most 4 | %s",
                    timing.millis(),
                    timing.yardstickMillis(),
                    timing.ratio(),
                    met(timing.ratio() <= 4)));
    for (String function : ColdStarts.FUNCTIONS) {
      results
          .timing(function)
          .ifPresent(
              timing ->
                  row(
                      "Cold start of `%s` | %.0f ms; a bare handler %.0f ms | %.2f times | at most 1.3 | %s",
                      function,
                      timing.millis(),
                      timing.yardstickMillis(),
                      timing.ratio(),
                      met(timing.ratio() <= 1.3)));
    }
    results
        .find(Job.ours(Work.TRUNCATE), sizes.tiny())
        .ifPresent(
            truncate ->
                results
                    .find(Job.ours(Work.LOAD), sizes.tiny())
                    .ifPresent(
                        load -> {
                          // Deleting an item costs what writing it does.
                          double rewriting = Prices.ofUnits(0, 2 * load.writeUnits()).doubleValue();
                          double ratio = rewriting / truncate.dollars();
                          row(
                              "%s, %,d orders | $%.4f; deleting and rewriting $%.4f | %.0f times cheaper | at least 20 | %s",
                              Work.TRUNCATE.label,
                              truncate.orders(),
                              truncate.dollars(),
                              rewriting,
                              ratio,
                              met(ratio >= 20));
                        }));
  }

  /** Where the ratio has no limit, the target is only that it works, which a figure shows. */
  private void besideAPlainExport(String label, String name, double limit) {
    results
        .timing(name)
        .ifPresent(
            timing ->
                row(
                    "%s, %,d orders | %.1f s of CPU; a plain export to Parquet %.1f s | %.2f times | %s | %s",
                    label,
                    sizes.small(),
                    timing.millis() / 1000,
                    timing.yardstickMillis() / 1000,
                    timing.ratio(),
                    Double.isFinite(limit) ? "at most " + limit : "works under the 256 MB heap",
                    met(timing.ratio() <= limit)));
  }

  private void besideAStartWithoutIceberg(String label, String name) {
    results
        .timing(name)
        .ifPresent(
            timing ->
                row(
                    "%s, with Iceberg's jars | %.0f ms of wall time; without them %.0f ms | %.2f times | no slower, to within 3%% | %s",
                    label,
                    timing.millis(),
                    timing.yardstickMillis(),
                    timing.ratio(),
                    met(timing.ratio() <= 1.03)));
  }

  private void growth() {
    heading(
        "Growth",
        String.format(
            Locale.ROOT,
            "Job | CPU for %,d orders | For %,d | Ratio | Target | Met",
            sizes.small(),
            sizes.large()));
    for (Work work : Work.values()) {
      List<Double> seconds =
          Stream.of(sizes.small(), sizes.large())
              .flatMap(orders -> results.find(Job.ours(work), orders).stream())
              .map(Measurement::comparedSeconds)
              .toList();
      if (seconds.size() == 2) {
        double ratio = seconds.get(1) / seconds.get(0);
        row(
            "%s | %.1f s | %.1f s | %.1f times | at most 11 | %s",
            work.label, seconds.get(0), seconds.get(1), ratio, met(ratio <= 11));
      }
    }
  }

  private void jobs() {
    heading(
        "Every job",
        "Job | Orders | CPU s | Wall s | Peak MB | DynamoDB requests | Read units | Write units | Cost | Load average");
    for (Measurement job : results.jobs()) {
      Measurement.Usage usage = job.usage();
      row(
          "%s | %,d | %.1f | %.1f | %d | %,d | %,.0f | %,.0f | $%.4f | %.1f",
          job.job().label(),
          job.orders(),
          usage.cpuSeconds(),
          usage.wallSeconds(),
          usage.peakMegabytes(),
          job.requests().values().stream().mapToLong(Long::longValue).sum(),
          job.readUnits(),
          job.writeUnits(),
          job.dollars(),
          usage.loadAverage());
    }
  }

  private void scale() {
    heading(
        "Scale",
        "Job | Table | `concurrency` | Passes | Tasks | Steps | S3 writes, lists | S3 reads | SQS requests | Time | DynamoDB | Lambda | S3, SQS | State moved | Largest state file");
    for (ScaleRow run : results.scale()) {
      row(
          "%s | %s | %d | %d | %,d | %,d | %,d | %,d | %,d | %s | %s | %s | %s | %s | %s",
          run.job(),
          size(run.tableBytes()),
          run.concurrency(),
          run.passes(),
          run.tasks(),
          run.steps(),
          run.s3Writes(),
          run.s3Reads(),
          run.sqsRequests(),
          time(run.seconds()),
          dollars(run.tableDollars()),
          dollars(run.lambdaDollars()),
          dollars(run.requestDollars()),
          size(run.stateBytes()),
          size(run.largestStateBytes()));
    }
  }

  private static String met(boolean met) {
    return met ? "yes" : "**no**";
  }

  private static String size(long bytes) {
    int power = (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
    return Math.round(bytes / Math.pow(1024, power))
        + " "
        + List.of("bytes", "KB", "MB", "GB", "TB").get(power);
  }

  private static String time(double seconds) {
    return seconds < 120
        ? Math.round(seconds) + " s"
        : seconds < 7200
            ? Math.round(seconds / 60) + " min"
            : String.format(Locale.ROOT, "%.1f h", seconds / 3600);
  }

  private static String dollars(double amount) {
    return String.format(
        Locale.ROOT, amount < 0.1 ? "$%.3f" : amount < 100 ? "$%.2f" : "$%,.0f", amount);
  }

  private void heading(String title, String columns) {
    text.append("\n## ").append(title).append("\n\n");
    row("%s", columns);
    text.append("|---".repeat(columns.split("\\|").length)).append("|\n");
  }

  @FormatMethod
  private void row(String format, Object... values) {
    text.append("| ").append(String.format(Locale.ROOT, format, values)).append(" |\n");
  }
}
