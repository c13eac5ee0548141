package dev.dynaferry.sandbox.deployed;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.aws.Aws;
import dev.dynaferry.item.Operation;
import dev.dynaferry.queue.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.sqs.SqsClient;

/**
 * Commands work on a stack with only what docs/permissions.md gives their caller. A call that is
 * denied fails the test even if its command goes on, unless the test expects that denial.
 */
class CallerPermissionsTest extends OnTheTemplate {
  private static final String LOOK = "Look at runs";
  private static final String CHANGE = "Start or change runs";
  private static final String SEE_QUEUES = "See queues";

  @TempDir Path folder;
  private DocumentedCaller caller;

  @Override
  @BeforeEach
  void deploy() {
    super.deploy();
    user.createTable(SOURCE, KEY, items(0, 3, 1));
    caller = new DocumentedCaller(stack, folder).mayAlso("Do anything with a stack");
  }

  @Test
  void oneWhoMayOnlyLookSeesRunsRejectsAndQueues() {
    user.sendBodies("incoming", "group", List.of("no record"));
    stack.sweep("once");
    stack.awaitIdle();
    stack.pause("IncomingWriter");
    user.send("incoming", "group", records(Operation.PUT, items(3, 4, 1)));
    try (SqsClient sqs = stack.aws().client(SqsClient.builder())) {
      sqs.sendMessage(event -> event.queueUrl(output("MissedEvents")).messageBody("{}"));
    }
    caller.mayAlso(LOOK).mayAlso(SEE_QUEUES).mayAlso("See the oldest message's age");
    String run = lastRun("once").run();

    assertThat(caller.types(0, "runs")).contains(run);
    assertThat(caller.types(0, "status " + run)).contains("3 read");
    assertThat(caller.types(0, "status")).contains("1 missed event");
    assertThat(caller.types(0, "status orders")).contains("orders");
    assertThat(caller.types(0, "status incoming")).contains("1 message");
    assertThat(caller.types(0, "rejects incoming")).contains("no record");
  }

  @Test
  void withoutTheQueuesAllButATargetsStatusGoOn() {
    expectedDenials = List.of("sqs:GetQueueAttributes");
    caller.mayAlso(LOOK);

    assertThat(caller.types(0, "runs")).contains("sqs:GetQueueAttributes");
    assertThat(caller.types(0, "status")).contains("sqs:GetQueueAttributes");
    assertThat(caller.types(1, "status incoming")).contains("sqs:GetQueueAttributes");
  }

  @Test
  void oneWhoMayChangeRunsNeedsNoAccessToATable() throws IOException {
    // A forecast and the sample of `send` try the table, and do without it.
    expectedDenials = List.of("dynamodb:DescribeTable");
    Files.writeString(folder.resolve("more.jsonl"), file(Operation.PUT, items(3, 6, 1)));
    Files.writeString(folder.resolve("sent.jsonl"), file(Operation.PUT, items(6, 7, 1)));
    caller.mayAlso(LOOK).mayAlso(CHANGE);

    caller.types(0, "run once");
    caller.types(0, "load more.jsonl --target incoming --canary 1 --yes");
    String load = lastRun("incoming").run();
    caller.types(0, "cancel " + load);
    caller.types(0, "resume " + load);
    caller.types(0, "undo " + load + " --yes");
    caller.types(0, "send incoming sent.jsonl");
    stack.awaitIdle();

    assertHolds(SOURCE, both(items(0, 3, 1), items(6, 7, 1)));
  }

  @Test
  void aRedriveNeedsOnlyItsQueues() {
    Aws.fromEnvironment(stack.aws().environment())
        .queue(output("IncomingDeadLetters"))
        .send(List.of(new Message("group", "one", file(Operation.PUT, items(3, 4, 1)))));

    assertThat(caller.mayAlso("`redrive`").types(0, "redrive incoming --yes"))
        .contains("1 message");
    stack.awaitIdle();
    assertHolds(SOURCE, items(0, 4, 1));
  }

  @Test
  void aCheckReadsTheQuotasAndTriesTheTablesAsItsCaller() {
    expectedDenials = List.of("dynamodb:DescribeTable", "dynamodb:ListTables");
    caller.mayAlso(LOOK).mayAlso(SEE_QUEUES).mayAlso("Compare the config with Lambda's quotas");

    assertThat(caller.types(2, "check")).contains("dynamodb:DescribeTable", "the workers take");
  }

  @Test
  void aPruneIsShownAndThenMadeWithItsOwnRows() {
    fire("orders");
    fire("orders");
    String prune = "prune orders --older-than 0s";
    int files = user.bucket().list("orders/").size();

    caller.mayAlso("Show what would go").types(0, prune + " --dry-run");
    caller.mayAlso("Delete it").types(0, prune + " --yes");

    assertThat(user.bucket().list("orders/")).hasSizeLessThan(files);
  }

  private String output(String name) {
    return requireNonNull(stack.outputs().get(name));
  }
}
