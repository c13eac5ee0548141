package dev.dynaferry.sandbox.cli.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.config.deploy.Access;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.gateway.CallLog;
import dev.dynaferry.sandbox.gateway.Fault;
import dev.dynaferry.sandbox.server.Checkout;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.Guard;
import dev.dynaferry.table.KeyCondition;
import dev.dynaferry.table.ScanOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The wiring of {@code migrate}, with the folder of examples/migrations. */
class MigrateCommandTest extends AtTheCommandLine {
  private static final int CUSTOMERS = 30;

  private static final KeySchema KEY =
      new KeySchema(new KeyAttribute("PK", Type.S), new KeyAttribute("SK", Type.S));

  private final String history = newName();
  private final String migrate = "migrate " + table + " --history-table " + history + " ";
  private final AtomicIntegerArray committed = new AtomicIntegerArray(CUSTOMERS);

  @BeforeEach
  void createShop() throws IOException {
    FileUtils.copyDirectory(
        Checkout.root().resolve("examples/migrations").toFile(), folder.toFile());
    List<Item> shop = new ArrayList<>();
    for (int i = 0; i < CUSTOMERS; i++) {
      String common = "{'PK':'CUSTOMER#%s','tenant':'acme','version':1,'visits':0,".formatted(i);
      shop.add(item(common + "'SK':'PROFILE','entity':'CUSTOMER','customerId':'%s'}".formatted(i)));
      shop.add(
          item(
              common
                  + "'SK':'ORDER#7','entity':'ORDER','orderId':'7','placed':'2026-01-09','status':'PAID'}"));
    }
    run("load " + file(shop) + " --partition-key PK:S --sort-key SK:S --table " + table).exits(0);
  }

  @Test
  void theExampleIsAppliedAndUndoneBesideAnApplicationThatLocks() {
    run(migrate + "--baseline 0").exits(0);
    besideTheApplication(() -> run(migrate + "--yes").exits(0));
    assertShop("ORDER#2026-01-09#7", 2 * CUSTOMERS);

    besideTheApplication(
        () -> IntStream.range(0, 3).forEach(i -> run(migrate + "--undo --yes").exits(0)));
    assertShop("ORDER#7", 0);
    assertThat(run(migrate + "--status --json").exits(3).json().findValuesAsText("state"))
        .containsExactly("applied", "pending", "pending", "pending");
  }

  @Test
  void aCanaryIsFinishedFromAnS3WorkFolderAndAPlainUndoReachesTheHistory() throws Exception {
    String work = "--work-dir " + newBucket() + " ";
    run(migrate + "--baseline 1").exits(0);
    assertThat(run(migrate + work + "--to 2").exits(2).err()).contains("--yes");
    assertThat(run(migrate + work + "--to 2 --canary 5 --yes --json").exits(0).text("status"))
        .isEqualTo("paused");
    assertThat(run(migrate + "--to 2 --yes").exits(2).err()).contains("s3://", "lost-run");
    String update =
        run(migrate + work + "--to 2 --yes --json").exits(0).json().at("/runs/0/run").asText();

    run("undo --yes " + work + update).exits(0);
    assertThat(run(migrate + "--status --json").exits(3).json().findValuesAsText("state"))
        .containsExactly("applied", "partial", "pending", "pending");
  }

  @Test
  void theHistoryNeedsJustItsPermissionsAndCheckTriesThem() {
    String check = "check --history-table " + history;
    assertThat(run(check).exits(0).out()).contains("4 files can be read", "dynamodb:CreateTable");
    try (CallLog log = sandbox.gateway().record()) {
      run(migrate + "--baseline 0").exits(0);
      run(migrate + "--to 1 --yes").exits(0);
      assertThat(
              log.calls(call -> call.is(history, call.action())).stream()
                  .map(call -> "dynamodb:" + call.action())
                  .distinct())
          .containsExactlyInAnyOrderElementsOf(Access.HISTORY_ACTIONS);
    }
    List<Item> before = itemsOf(history);
    assertThat(run(check).exits(0).out()).contains("can be read and written");
    assertHolds(history, before);
    for (String action : List.of("Query", "GetItem", "PutItem", "DeleteItem")) {
      assertThat(
              runUnder(Fault.accessDenied(), call -> call.is(history, action), check)
                  .exits(2)
                  .out())
          .contains(history, action);
    }
  }

  private void assertShop(String orderKey, int itemsWithNewValues) {
    List<Item> items = itemsOf(table);
    assertThat(items).hasSize(2 * CUSTOMERS + 2);
    assertThat(items)
        .filteredOn(item -> item.get("tier") != null || item.get("GSI2PK") != null)
        .hasSize(itemsWithNewValues);
    for (int i = 0; i < CUSTOMERS; i++) {
      List<Item> own = itemsOfCustomer(i);
      assertThat(own)
          .extracting(item -> item.get("SK"))
          .containsExactly(new Value.Text(orderKey), new Value.Text("PROFILE"));
      assertThat(own.stream().mapToLong(item -> number(item, "visits")).sum())
          .isEqualTo(committed.get(i));
    }
  }

  private void besideTheApplication(Runnable commands) {
    AtomicBoolean over = new AtomicBoolean();
    AtomicInteger visits = new AtomicInteger();
    CompletableFuture<Void> application =
        CompletableFuture.runAsync(
            () -> {
              for (Random random = new Random(1); !over.get(); ) {
                visits.addAndGet(visit(random) ? 1 : 0);
              }
            });
    try {
      commands.run();
    } finally {
      over.set(true);
      application.join();
    }
    assertThat(visits).hasPositiveValue();
  }

  /** Reads one of a customer's items, and puts all of it back unless its version has changed. */
  private boolean visit(Random random) {
    int customer = random.nextInt(CUSTOMERS);
    List<Item> own = itemsOfCustomer(customer);
    Item read = own.get(random.nextInt(own.size()));
    Item next =
        read.with(
            item(
                "{'visits':%s,'version':%s}"
                    .formatted(number(read, "visits") + 1, number(read, "version") + 1)));
    Condition unchanged = Condition.of(new Guard(read.only(List.of("version")), List.of(), false));
    try {
      boolean applied = aws.open(Connection.OWN, table).put(KEY, next, unchanged).applied();
      committed.addAndGet(customer, applied ? 1 : 0);
      return applied;
    } catch (Failure e) {
      assertThat(e.kind().isContention()).as(e.getMessage()).isTrue();
      return false;
    }
  }

  private List<Item> itemsOfCustomer(int number) {
    return aws.open(Connection.OWN, table)
        .query(
            ScanOptions.CONSISTENT,
            KeyCondition.of(item("{'PK':'CUSTOMER#" + number + "'}")),
            null,
            10)
        .items();
  }

  private static long number(Item item, String name) {
    return Long.parseLong(((Value.Num) item.get(name)).digits());
  }
}
