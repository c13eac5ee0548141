package dev.dynaferry.sandbox.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.report.Report;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.stack.StackOptions;
import dev.dynaferry.table.ChangeStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example that follows a table of another account and Region. */
class LiveMigrationExampleTest extends OnTheTemplate {
  private static final String DATASET = "old-orders";
  private static final String OLD = "Orders";
  private static final String NEW = "NewOrders";

  @BeforeEach
  void deployTheExample() {
    deploy(template("examples/live-migration/dynaferry.yaml"), StackOptions.ON_DEMAND);
    user.createTable(OLD, KEY, items(0, 40, 1));
  }

  /** The sweep fires every schedule that starts no run, and so the follower's. */
  private void aMinutePasses() {
    stack.sweep(DATASET);
    stack.awaitIdle();
  }

  private void delete(int id) {
    user.table(OLD).writeBatch(List.of(), List.of(KEY.keyOf(item(id, 1))));
  }

  @Test
  void theNewTableIsFilledFollowedRepairedAndFoundEqual(@TempDir Path work) {
    stack.aws().turnStreamOn(OLD, ChangeStream.View.NEW_IMAGE);
    aMinutePasses();
    assertHolds(NEW, items(0, 40, 1));

    delete(0);
    stack.aws().gateway().streams().of(OLD).split();
    user.put(OLD, both(items(1, 3, 2), items(40, 41, 1)));
    CallLog following = callsOf(this::aMinutePasses);
    assertHolds(NEW, user.items(OLD));
    assertThat(following.itemsWritten(NEW)).isEqualTo(4);
    assertThat(following.calls(call -> call.is(OLD, "Scan"))).isEmpty();

    // What docs/cost.md counts for an idle minute.
    CallLog idle = callsOf(() -> stack.invoke("OldOrdersPlanner", "{\"follow\":true}"));
    assertThat(idle.calls(call -> call.action().equals("PutObject"))).hasSize(2);
    assertThat(idle.calls(call -> call.action().startsWith("ListObjects"))).isEmpty();
    assertThat(idle.calls(call -> call.is(OLD, "GetRecords"))).hasSize(3 * 3);
    assertRuns(DATASET, RunStatus.SUCCEEDED);
    assertThat(logged("lag measured"))
        .last()
        .satisfies(
            line -> {
              assertThat(line.at("/_aws/CloudWatchMetrics/0/Metrics/0/Name").asText())
                  .isEqualTo("FollowLag");
              assertThat(line.get("FollowLag").isNumber()).isTrue();
            });
    assertThat(user.type("check")).contains("its follower is");

    // No stream tells of these, and by their digests alone the first two look unchanged.
    stack.aws().turnStreamOff(OLD);
    user.put(OLD, items(1, 2, 1));
    delete(40);
    delete(5);
    stack.aws().turnStreamOn(OLD, ChangeStream.View.NEW_IMAGE);
    aMinutePasses();
    assertRuns(DATASET, RunStatus.SUCCEEDED, RunStatus.SUCCEEDED);
    assertThat(lastRun(DATASET).get(Report.GAP).orElseThrow()).contains("another stream");
    assertHolds(NEW, user.items(OLD));

    delete(6);
    aMinutePasses();
    assertHolds(NEW, user.items(OLD));
    assertThat(user.bucket().list("_state/old-orders/followed-keys/")).hasSize(1);
    assertThat(
            user.typeHere(
                "diff dynamodb:Orders --source-region eu-west-1 --table NewOrders --work-dir "
                    + work))
        .contains("has the same items as the source");
  }

  @Test
  void withNoStreamOneRunFailsWithTheCommandThatTurnsItOn() {
    aMinutePasses();
    aMinutePasses();

    assertRuns(DATASET, RunStatus.FAILED);
    assertThat(lastRun(DATASET).error())
        .contains(
            "aws dynamodb update-table --region eu-west-1 --profile PROFILE_FOR_111122223333 --endpoint-url "
                + stack.aws().endpoint(),
            "through the role arn:aws:iam::111122223333:role/orders-reader");
  }
}
