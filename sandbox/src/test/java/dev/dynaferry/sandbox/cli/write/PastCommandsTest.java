package dev.dynaferry.sandbox.cli.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Lists;
import dev.dynaferry.fake.RecoveryModel;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.Call;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Recovery;
import dev.dynaferry.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** {@code history}, {@code rewind} and {@code export --at}, with the gateway's exports. */
class PastCommandsTest extends AtTheCommandLine {
  private static final Fault DENIED = new Fault.Refused(400, "AccessDeniedException");
  private static final String WINDOW = " --from 50m --to 20m";

  private final String bucket = newBucket();

  /** Half an hour ago, two of three items went from the first edition to the second. */
  private RecoveryModel damage() {
    fill(table, items(0, 3, 1));
    RecoveryModel recovery = sandbox.turnRecoveryOn(table);
    recovery.age(Duration.ofMinutes(30));
    aws.open(Connection.OWN, table).writeBatch(items(0, 2, 2), List.of());
    recovery.age(Duration.ofMinutes(30));
    return recovery;
  }

  @Test
  void showsAndTakesBackAWindowFromAnExportWhosePriceComesFirst() {
    RecoveryModel recovery = damage();
    String window = WINDOW + " --export-to " + bucket;

    Result history = run("history " + table + window + " --json").exits(0);
    Result rewind = run("rewind " + table + window, "y\n", true).exits(0);

    assertThat(history.json().path("history").findValuesAsText("N"))
        .containsExactly("1", "2", "1", "2");
    assertThat(rewind.err())
        .containsSubsequence(
            "(50 min 0 s ago)", "$0.10 for each GB", "net change", "This will change 2 items");
    assertHolds(table, items(0, 3, 1));
    assertThat(recovery.exports()).isEqualTo(2);
    assertThat(aws.open(bucket).list("")).isEmpty();
  }

  @Test
  void eachObstacleSaysTheWayOnAndChangesNothing() {
    RecoveryModel recovery = damage();
    String rewind = "rewind " + table + " --yes" + WINDOW;
    String exporting = rewind + " --export-to " + bucket;

    assertThat(run(rewind).exits(2).err()).contains("--export-to s3://");
    assertThat(run(exporting.replace("20m", "45m")).exits(2).err()).contains("--widen");
    assertThat(run(exporting.replace("50m", "2h")).exits(2).err()).contains("give a --from after");
    assertThat(run(exporting.replace("20m", "2999-01-01")).exits(2).err()).contains("future");
    for (String action : List.of("DescribeContinuousBackups", "ExportTableToPointInTime")) {
      Result denied = runUnder(DENIED, call -> call.is(table, action), exporting);
      assertThat(denied.err()).contains("Allow dynamodb:" + action);
      assertThat(denied.exitCode()).isPositive();
    }
    sandbox.turnStreamOn(table, ChangeStream.View.NEW_AND_OLD_IMAGES);
    assertThat(runUnder(DENIED, call -> call.is(table, "DescribeStream"), exporting).exits(2).err())
        .contains("dynamodb:GetRecords", "/stream/*");

    assertThat(recovery.exports()).isZero();
    assertHolds(table, Lists.join(items(0, 2, 2), items(2, 3, 1)));
  }

  @Test
  void aHistoryThatCannotWaitForItsExportSaysWhereThatGoes() {
    damage();

    assertThat(
            runUnder(
                    DENIED,
                    call -> call.is(table, "DescribeExport"),
                    "history " + table + WINDOW + " --export-to " + bucket)
                .exits(1)
                .err())
        .contains(
            "Allow dynamodb:DescribeExport", "may still be writing the table's items to " + bucket);
  }

  @Test
  void anExportAtATimeEqualsTheTableThenUnderAWriter() {
    fill(table, items(0, 20, 1));
    assertThat(run("export " + table + " --at now --to " + bucket).exits(2).err())
        .contains("update-continuous-backups", "$0.20");
    RecoveryModel recovery = sandbox.turnRecoveryOn(table);
    recovery.age(Duration.ofMinutes(10));
    put("{'id':'k1','edition':2}");
    List<Item> then = itemsOf(table);
    recovery.age(Duration.ofMinutes(10));
    AtomicInteger edition = new AtomicInteger(2);
    Predicate<Call> writeFirst =
        call -> {
          if (call.action().contains("Export")) {
            int next = edition.incrementAndGet();
            aws.open(Connection.OWN, table)
                .writeBatch(items(10, 30, next), items("{'id':'k" + next % 10 + "'}"));
          }
          return false;
        };

    try (var unused = sandbox.gateway().faults().always(Fault.delay(Duration.ZERO), writeFirst)) {
      assertThat(run("export " + table + " --at 5m --to " + bucket).exits(0).err())
          .contains("(5 min 0 s ago)", "$0.10 a GB");
    }

    String copy = newName();
    run("load " + bucket + "/" + table + " --table " + copy).exits(0);
    assertHolds(copy, then);
    assertThat(itemsOf(table)).doesNotContain(item("{'id':'k15','edition':1}"));
    assertThat(aws.open(bucket).folders("")).containsExactly(table);
    assertThat(run("export " + table + " --at 8m --to " + bucket).exits(2).err())
        .contains("--accept older-snapshot");
    assertThat(
            run("export " + table + " --at 8m --only-columns id --to " + newBucket())
                .exits(2)
                .err())
        .contains("--export-to");
  }

  @Test
  void theGatewayKeepsToDynamoDbsRulesForExports() {
    damage();
    Table source = aws.open(Connection.OWN, table);
    String arn = source.describe().orElseThrow().arn();
    Instant to = Instant.now().minusSeconds(60).truncatedTo(ChronoUnit.SECONDS);
    BiFunction<String, Integer, String> start =
        (token, minutes) ->
            source
                .recovery()
                .start(
                    new Recovery.Request(
                        token, arn, bucket, null, to.minusSeconds(60L * minutes), to));

    assertThatThrownBy(() -> start.apply("a", 14)).hasMessageContaining("15 minutes");
    assertThatThrownBy(() -> start.apply("a", 25 * 60)).hasMessageContaining("24 hours");
    assertThatThrownBy(() -> start.apply("a", 120)).hasMessageContaining("InvalidExportTime");
    assertThat(start.apply("a", 20)).isEqualTo(start.apply("a", 20));
    assertThatThrownBy(() -> start.apply("a", 21)).hasMessageContaining("ExportConflict");
  }
}
