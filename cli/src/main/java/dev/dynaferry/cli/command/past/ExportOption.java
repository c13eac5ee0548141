package dev.dynaferry.cli.command.past;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.cli.command.Session;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.source.past.PointInTime;
import dev.dynaferry.store.Stores;
import dev.dynaferry.table.Recovery;
import java.time.Instant;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where DynamoDB may write its own exports, and what they cost. */
public final class ExportOption {
  private static final double LEAST_GB_OF_AN_INCREMENT = 0.01;

  @Option(
      names = "--export-to",
      paramLabel = "s3://BUCKET",
      description =
          "Where DynamoDB may export the table, under _staging/, until the files are read. Default: an S3 work folder, or the stack's bucket.")
  @Nullable String exportTo;

  public boolean isGiven() {
    return exportTo != null;
  }

  /** Null if neither the flag nor any of the {@code defaults} names a bucket. */
  @Nullable String root(Session session, String... defaults) {
    if (exportTo != null && session.isDeployed()) {
      throw Failure.badInput(
          "Cannot use --export-to with --stack: its functions write only to the stack's bucket");
    }
    if (exportTo != null && !exportTo.startsWith("s3://")) {
      throw Failure.badInput(
          "Cannot use --export-to %s: DynamoDB exports only to S3. Give s3://BUCKET, with any prefix",
          exportTo);
    }
    return Stream.concat(
            Stream.ofNullable(exportTo),
            Stream.concat(Stream.of(session.backend().root().locate("")), Stream.of(defaults)))
        .filter(Stores::isUrl)
        .findFirst()
        .orElse(null);
  }

  /** Reads {@code --at}, and says what it stands for. */
  public PointInTime pointInTime(String at, Session session, String... defaultRoots) {
    Instant now = SystemHost.INSTANCE.now();
    PointInTime time =
        PointInTime.of(Moment.parse("--at", at, now).time(), root(session, defaultRoots), now);
    session.console().tell("As of " + Moment.echo(time.at(), now) + ".");
    return time;
  }

  /** What some incremental exports cost. Nothing tells their size beforehand. */
  static String priceOfIncrements(int exports, String root) {
    return String.format(
        Locale.ROOT,
        "%s by DynamoDB, under %s. The list price is $%.2f for each GB of changes, and at least $%.3f. That takes some minutes, and none of the table's capacity.",
        Words.count(exports, "incremental export"),
        root,
        Recovery.DOLLARS_TO_EXPORT_A_GB,
        exports * LEAST_GB_OF_AN_INCREMENT * Recovery.DOLLARS_TO_EXPORT_A_GB);
  }
}
