package dev.dynaferry.sandbox.cli.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.SystemHost;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedClient;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbTable;
import software.amazon.awssdk.enhanced.dynamodb.Key;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.enhanced.dynamodb.extensions.annotations.DynamoDbVersionAttribute;
import software.amazon.awssdk.enhanced.dynamodb.mapper.annotations.DynamoDbBean;
import software.amazon.awssdk.enhanced.dynamodb.mapper.annotations.DynamoDbPartitionKey;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;

/** The application is AWS's own object mapper, on many threads, with its optimistic lock. */
public class EnhancedClientTest extends AtTheCommandLine {
  private static final int ORDERS = 60;
  private static final int THREADS = 8;

  @DynamoDbBean
  public static final class Order {
    private String id;
    private Long version;
    private int payments;
    private String indexKey;

    @DynamoDbPartitionKey
    public String getId() {
      return id;
    }

    public void setId(String id) {
      this.id = id;
    }

    @DynamoDbVersionAttribute
    public Long getVersion() {
      return version;
    }

    public void setVersion(Long version) {
      this.version = version;
    }

    public int getPayments() {
      return payments;
    }

    public void setPayments(int payments) {
      this.payments = payments;
    }

    public String getIndexKey() {
      return indexKey;
    }

    public void setIndexKey(String indexKey) {
      this.indexKey = indexKey;
    }
  }

  private final AtomicIntegerArray committed = new AtomicIntegerArray(ORDERS);
  private final AtomicInteger stalePuts = new AtomicInteger();
  private DynamoDbTable<Order> orders;

  @Test
  void aBackfillAndItsUndoLoseNothing() throws InterruptedException {
    fill(
        table,
        IntStream.range(0, ORDERS).mapToObj(i -> item("{'id':'k" + i + "','version':1}")).toList());
    String backfill = "update " + table + " --set `indexKey = 'ORDER#' || id` --yes --json";
    assertThat(run(backfill).exits(2).text("error")).contains("--lock-attribute version");

    try (DynamoDbClient client = aws.configure(DynamoDbClient.builder()).build()) {
      orders =
          DynamoDbEnhancedClient.builder()
              .dynamoDbClient(client)
              .build()
              .table(table, TableSchema.fromBean(Order.class));

      Result filled = besideTheApplication(backfill + " --lock-attribute version");
      assertThat(filled.exits(0).count("changed")).isEqualTo(ORDERS);
      assertEveryOrder(1, id -> "ORDER#" + id);

      besideTheApplication("undo --yes " + filled.text("run")).exits(0);
      assertEveryOrder(2, id -> null);
    }
  }

  private void assertEveryOrder(int ourWrites, UnaryOperator<String> indexKey) {
    for (int i = 0; i < ORDERS; i++) {
      Order order = read(i);
      assertThat(order.getIndexKey()).isEqualTo(indexKey.apply(order.getId()));
      assertThat(order.getPayments()).isEqualTo(committed.get(i));
      assertThat(order.getVersion()).isEqualTo(1L + committed.get(i) + ourWrites);
    }
  }

  /**
   * Beside the threads, one request reads each order before the command, and puts it afterwards.
   */
  private Result besideTheApplication(String command) throws InterruptedException {
    List<Order> stale = IntStream.range(0, ORDERS).mapToObj(this::read).toList();
    AtomicBoolean over = new AtomicBoolean();
    CountDownLatch started = new CountDownLatch(THREADS);
    List<Runnable> threads =
        IntStream.range(0, THREADS)
            .<Runnable>mapToObj(
                seed ->
                    () -> {
                      Random random = new Random(seed);
                      started.countDown();
                      while (!over.get()) {
                        pay(read(random.nextInt(ORDERS)));
                      }
                    })
            .toList();
    CompletableFuture<Void> application =
        CompletableFuture.runAsync(() -> SystemHost.INSTANCE.runAll(threads, THREADS));
    Result result;
    try {
      started.await();
      result = run(command);
    } finally {
      over.set(true);
      application.join();
    }
    stalePuts.set(0);
    stale.forEach(this::pay);
    assertThat(stalePuts).hasValue(ORDERS);
    return result;
  }

  private Order read(int number) {
    return orders.getItem(
        request ->
            request.key(Key.builder().partitionValue("k" + number).build()).consistentRead(true));
  }

  private void pay(Order order) {
    order.setPayments(order.getPayments() + 1);
    try {
      orders.putItem(order);
      committed.incrementAndGet(Integer.parseInt(order.getId().substring(1)));
    } catch (ConditionalCheckFailedException e) {
      stalePuts.incrementAndGet();
    }
  }
}
