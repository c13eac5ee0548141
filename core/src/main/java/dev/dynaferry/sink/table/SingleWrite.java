package dev.dynaferry.sink.table;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Operation;
import dev.dynaferry.table.Condition;
import dev.dynaferry.table.Table;
import java.util.List;

/**
 * One conditional call on one item.
 *
 * @param item what to put, or the key and the attributes to set
 */
public record SingleWrite(
    Operation operation, Item item, List<String> remove, Condition condition) {
  public Table.WriteResult send(Table table, KeySchema key) {
    return switch (operation) {
      case PUT, INSERT -> table.put(key, item, condition);
      case UPDATE, UPSERT -> table.update(key, item, remove, condition);
      case DELETE -> table.delete(key, item, condition);
    };
  }
}
