package dev.dynaferry.sandbox.demo;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The model of the Orders table. Each method makes one record, and works out here what it must do
 * to the table.
 */
final class Orders {
  private static final List<String> KEY = List.of("customer", "placed");
  private static final List<String> STATUSES = List.of("NEW", "PAID", "SHIPPED", "RETURNED");
  private static final List<String> CITIES =
      List.of("Lisboa", "München", "東京", "São Paulo", "Αθήνα", "St. John's");

  private final SplittableRandom random = new SplittableRandom(1);
  private final List<Item> items = new ArrayList<>();
  private long clock = 1_700_000_000;

  List<Item> items() {
    return List.copyOf(items);
  }

  /** PUT, INSERT or UPSERT of a new order. */
  String add(Operation operation) {
    Item order = newOrder();
    items.add(order);
    return StackUser.record(operation, order);
  }

  /** Any of the five operations, on any order, and always one that applies. */
  String any(Operation operation) {
    int index = random.nextInt(items.size());
    return switch (operation) {
      case INSERT -> add(operation);
      case PUT -> replace(index);
      case UPDATE -> merge(operation, index);
      case UPSERT -> random.nextBoolean() ? merge(operation, index) : add(operation);
      case DELETE -> delete(index);
    };
  }

  /** UPDATE or UPSERT of two attributes, in plain JSON, which also removes the coupon. */
  String merge(Operation operation, int index) {
    Item changes =
        items
            .get(index)
            .only(KEY)
            .with(Item.of(Map.of("status", text(STATUSES), "updated", Value.Num.of(++clock))));
    items.set(index, items.get(index).without(List.of("coupon")).with(changes));
    SortedMap<String, Value> record = new TreeMap<>(changes.attributes());
    record.put("fme_db_operation", new Value.Text(operation.name()));
    record.put("dynaferry_remove", new Value.ListOf(List.of(new Value.Text("coupon"))));
    return PlainJson.text(new Value.MapOf(record));
  }

  String delete(int index) {
    return StackUser.record(Operation.DELETE, items.remove(index).only(KEY));
  }

  /** Records that can never apply, each for another reason. */
  List<String> bad() {
    return List.of(
        StackUser.record(Operation.INSERT, newOrder().with(items.get(0).only(KEY))),
        StackUser.record(Operation.UPDATE, newOrder()),
        StackUser.record(Operation.PUT, newOrder().without(List.of("placed"))),
        "{\"fme_db_operation\":\"PUT\",\"customer\":\"c-1\",\"placed\":\"yesterday\"}",
        "{\"fme_db_operation\":\"MERGE\",\"customer\":\"c-1\",\"placed\":1}");
  }

  private String replace(int index) {
    items.set(index, newOrder().with(items.get(index).only(KEY)));
    return StackUser.record(Operation.PUT, items.get(index));
  }

  /** Over many orders: all ten types, numbers too long for a double, and one mixed attribute. */
  private Item newOrder() {
    Map<String, Value> order = new HashMap<>();
    order.put("customer", new Value.Text("c-" + random.nextInt(800)));
    order.put("placed", Value.Num.of(++clock));
    order.put("status", text(STATUSES));
    order.put("total", decimal(100_000, 2));
    order.put("gift", new Value.Bool(random.nextInt(10) == 0));
    order.put(
        "address",
        map(
            Map.of(
                "city", text(CITIES), "zip", new Value.Text("0" + random.nextInt(1000, 10_000)))));
    order.put(
        "lines",
        new Value.ListOf(
            Stream.generate(
                    () -> map(Map.of("sku", sku(), "quantity", Value.Num.of(random.nextInt(1, 9)))))
                .limit(random.nextInt(4))
                .toList()));
    switch (random.nextInt(8)) {
      case 0 -> order.put("coupon", Value.NULL);
      case 1 -> order.put("coupon", new Value.Text("SAVE" + random.nextInt(50)));
      case 2 ->
          order.put("rate", new Value.Num(decimal(Long.MAX_VALUE, 18).digits() + "123456789"));
      case 3 -> order.put("tags", new Value.SetOf(Type.SS, List.of(text(STATUSES), text(CITIES))));
      case 4 ->
          order.put("sizes", new Value.SetOf(Type.NS, List.of(Value.Num.of(-1), decimal(500, 1))));
      case 5 -> order.put("signature", bytes(12));
      case 6 -> order.put("scans", new Value.SetOf(Type.BS, List.of(bytes(4), bytes(5))));
      default -> order.put("reference", random.nextBoolean() ? sku() : decimal(1000, 0));
    }
    return Item.of(order);
  }

  private Value text(List<String> choices) {
    return new Value.Text(choices.get(random.nextInt(choices.size())));
  }

  private Value sku() {
    return new Value.Text("sku-" + random.nextInt(2000));
  }

  private Value.Num decimal(long bound, int scale) {
    return new Value.Num(BigDecimal.valueOf(random.nextLong(bound), scale).toPlainString());
  }

  private Value bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return new Value.Binary(bytes);
  }

  private static Value map(Map<String, Value> entries) {
    return new Value.MapOf(new TreeMap<>(entries));
  }
}
