package dev.dynaferry.sandbox.simulation.scene;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.item.Change;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.item.Value;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** What one clean pass of some records does to a table. It shares no logic with the product. */
public final class Model {
  private final Map<String, Item> table = new TreeMap<>();
  private final List<Item> before;
  private final boolean versioned;
  private final List<String> lock;
  private final List<String> rejects = new ArrayList<>();

  /** An item that differs only in the attributes of its {@code lock} is the same. */
  public Model(List<Item> before, boolean versioned, List<String> lock) {
    this.lock = lock;
    this.before = before;
    this.versioned = versioned;
    before.forEach(item -> table.put(Items.idOf(item), item));
  }

  public Collection<Item> items() {
    return table.values();
  }

  /** Puts back those of some earlier items whose version the records have not passed. */
  void keepNewer(List<Item> earlier) {
    earlier.forEach(
        old ->
            table.computeIfPresent(
                Items.idOf(old),
                (id, item) -> versioned && version(item) <= version(old) ? old : item));
  }

  /** The labels of the records that must be rejected. */
  public List<String> rejects() {
    return rejects;
  }

  /** What tells a record's reject from others. A DELETE by email keeps only that. */
  public static String label(Change record) {
    boolean onlyEmail =
        record.operation() == Operation.DELETE && record.item().get(Items.ID) == null;
    return ((Value.Text) requireNonNull(record.item().get(onlyEmail ? Items.EMAIL : Items.TAG)))
        .text();
  }

  public void apply(Change record) {
    Operation operation = requireNonNullElse(record.operation(), Operation.PUT);
    Item item = record.item();
    if (item.get(Items.ID) == null
        && (operation == Operation.UPDATE || operation == Operation.DELETE)) {
      List<Item> matches =
          before.stream()
              .filter(old -> Objects.equals(old.get(Items.EMAIL), record.item().get(Items.EMAIL)))
              .toList();
      if (matches.isEmpty() && operation == Operation.DELETE) {
        return;
      }
      item = matches.size() == 1 ? item.with(matches.get(0).only(List.of(Items.ID))) : item;
    }
    if (item.get(Items.ID) == null
        || item.get(Items.REFUSED) != null
        || !change(operation, item, record.remove())) {
      rejects.add(label(record));
    }
  }

  private boolean change(Operation operation, Item item, List<String> remove) {
    String id = Items.idOf(item);
    Item stored = table.get(id);
    if (stored != null && versioned && version(item) <= version(stored)) {
      return true;
    }
    if (stored == null ? operation == Operation.UPDATE : operation == Operation.INSERT) {
      return stored != null && item.without(lock).equals(stored.without(lock));
    }
    if (operation == Operation.DELETE) {
      table.remove(id);
    } else {
      table.put(
          id,
          stored == null || operation == Operation.PUT ? item : stored.with(item).without(remove));
    }
    return true;
  }

  static int version(Item item) {
    return Integer.parseInt(((Value.Num) requireNonNull(item.get(Items.VERSION))).digits());
  }
}
